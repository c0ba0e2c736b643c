"""The rule files, and the adapter through which they reach the library."""
