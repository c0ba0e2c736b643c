"""How close each test sentence comes to a training sentence."""

from collections.abc import Sequence

import numpy as np

NEAR_DUPLICATE = 0.7
"""Of `largest_overlap`. A sentence of six different words reaches it if it differs in one."""
PAIRS_AT_ONCE = 2**24


def retrieve(queries: np.ndarray, stored: np.ndarray) -> np.ndarray:
    """For each query, the stored row with the largest product."""
    parts = np.array_split(queries, 1 + len(queries) * len(stored) // PAIRS_AT_ONCE)
    return np.concatenate([(part @ stored.T).argmax(axis=1) for part in parts])


def largest_overlap(sentences: Sequence[str], others: Sequence[str]) -> np.ndarray:
    """Each sentence's largest Jaccard index with one of `others`, over their sets of lower-cased words."""
    from sklearn.feature_extraction.text import CountVectorizer

    words = CountVectorizer(binary=True, token_pattern=r"\S+").fit_transform([*sentences, *others])
    sizes, count = words.getnnz(axis=1), len(sentences)
    stored, largest = words[count:].T.tocsr(), []
    for rows in np.array_split(np.arange(count), 1 + count * len(others) // PAIRS_AT_ONCE):
        shared = (words[rows] @ stored).toarray()
        largest.append((shared / np.maximum(sizes[rows, None] + sizes[count:] - shared, 1)).max(axis=1))
    return np.concatenate(largest)
