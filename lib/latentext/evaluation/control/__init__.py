"""How well a model rewrites sentences towards an attribute."""
