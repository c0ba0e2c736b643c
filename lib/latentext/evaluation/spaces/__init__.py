"""Sentence vectors on similarity, probing and transfer tasks."""
