"""Paths, traversals and disentanglement."""
