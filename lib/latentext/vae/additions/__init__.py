"""What we add to LlaMaVAE. None of it is in the paper, and none is used unless a setting asks for it."""
