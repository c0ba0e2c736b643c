"""Rewriting sentences with any autoencoder: towards an attribute, or in other words."""
