"""A pair of sentences with its links, as every use of them reads it."""

import unicodedata
from typing import NamedTuple

import numpy as np

from latentext.data.readers.segmenting import Span, Words

FAINT = 0.02
"""The confidence of the links that are asked for. Even a doubtful link says more than none."""


WordPair = tuple[Words, Words]


class Linked(NamedTuple):
    source: Words
    target: Words
    confidences: np.ndarray  # [source words, target words], 0 without a link


def words_in(words: Words, start: int, end: int) -> Span:
    """Those that the characters from `start` to `end` touch. If there are none, the place between words."""
    first = sum(stop <= start for _, stop in words.spans)
    return first, max(first, sum(begin < end for begin, _ in words.spans) if end > start else 0)


def is_mark(word: str) -> bool:
    return len(word) == 1 and unicodedata.category(word).startswith("P")
