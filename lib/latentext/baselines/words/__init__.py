"""The slides' other word representations. docs/architecture.md shows how to add one."""
