"""The slides' other word representations. docs/extending.md shows how to add one."""
