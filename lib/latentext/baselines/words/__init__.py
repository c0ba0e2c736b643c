"""The slides' other word representations. docs/representations.md shows how to add one."""
