"""Aligners and token encoders on the slides' tasks."""
