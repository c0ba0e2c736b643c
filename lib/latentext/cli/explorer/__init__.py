"""A local web page for exploring trained models."""
