"""A writer for each table, and what they share."""
