"""A writer for each figure."""
