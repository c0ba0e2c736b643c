"""Word and sentence representations to compare with."""
