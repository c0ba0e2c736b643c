"""Tables 8 and 9."""
