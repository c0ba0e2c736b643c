"""Perplexity from sentences' losses. It needs no torch, so that tables are quick."""

import math

import numpy as np


def perplexity(losses: np.ndarray) -> float | None:
    """Per token, over any selection of the rows of `Fluency.losses`."""
    nats, tokens = np.reshape(losses, (-1, 2)).sum(axis=0)
    return math.exp(nats / tokens) if tokens else None
