"""The slides' tables."""
