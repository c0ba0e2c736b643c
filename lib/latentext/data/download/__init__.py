"""Getting a dataset onto this machine."""
