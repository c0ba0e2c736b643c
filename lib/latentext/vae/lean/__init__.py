"""Llama and sentence-T5 in plain torch, for a CPU. They start seconds sooner and make fewer calls."""
