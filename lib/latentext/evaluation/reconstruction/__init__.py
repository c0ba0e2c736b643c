"""Reconstruction of held-out sentences (Table 2)."""
