"""The stored vector that is nearest to each query."""

import numpy as np

PAIRS_AT_ONCE = 2**24


def retrieve(queries: np.ndarray, stored: np.ndarray) -> np.ndarray:
    """For each query, the stored row with the largest product."""
    parts = np.array_split(queries, 1 + len(queries) * len(stored) // PAIRS_AT_ONCE)
    return np.concatenate([(part @ stored.T).argmax(axis=1) for part in parts])
