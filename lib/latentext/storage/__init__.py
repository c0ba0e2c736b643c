"""Atomic files, stored folders, checked records and pretrained backbones."""
