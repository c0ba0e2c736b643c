"""Finds every sentence that nearly repeats another."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import regex

from latentext.metrics.words import is_unspaced, split_words

NEAR_DUPLICATE = 0.7
"""The Jaccard index of two sets of lower-cased words, without punctuation. Two sentences of six words reach
it if they differ in one."""
WORDS_PER_SIGNATURE = 24
"""More would set too many of its 64 bits for it to tell sentences apart."""
_PUNCTUATION = regex.compile(r"\p{P}+")


def _compared_words(text: str) -> list[str]:
    """Characters count in pairs, since any two long Thai sentences have nearly the same letters."""
    words = _PUNCTUATION.sub("", text.lower()).strip() or text
    if not is_unspaced(text):
        return words.split() or [""]
    characters = split_words(words, unspaced=True)
    return list(map("".join, pairwise(characters))) or characters


class NearDuplicates:
    """Each word sets one bit of its sentence's signature. Two signatures differ in no more bits than their
    sentences do in words, which rules out nearly every pair without comparing it."""

    def __init__(self, sentences: Sequence[str]) -> None:
        from sklearn.feature_extraction.text import CountVectorizer

        counter = CountVectorizer(analyzer=_compared_words, binary=True, dtype=np.int32)
        self.words = counter.fit_transform(sentences)
        self.sizes = self.words.getnnz(axis=1)
        parts = 1 + int(self.sizes.mean()) // WORDS_PER_SIGNATURE
        # Which word sets which bit changes the speed alone.
        places = (np.random.default_rng(0).permutation(self.words.shape[1]) % (64 * parts)).astype(np.uint16)
        owners, places = np.divmod(places[self.words.indices], 64)
        bits, starts = np.uint64(1) << places, self.words.indptr[:-1]
        self.signatures = [np.bitwise_or.reduceat(bits * (owners == part), starts) for part in range(parts)]

    def of(self, row: int) -> np.ndarray:
        """The other rows that nearly repeat this one."""
        differing = sum(np.bitwise_count(each ^ each[row]).astype(np.uint16) for each in self.signatures)
        largest_union = round(self.sizes[row] / NEAR_DUPLICATE)
        rows = np.flatnonzero(differing <= largest_union - int(self.sizes[row]))
        rows = rows[rows != row]
        if not len(rows):
            return rows
        candidates = self.words[rows]
        own = self.words.indices[self.words.indptr[row] : self.words.indptr[row + 1]]
        shared = np.add.reduceat(np.isin(candidates.indices, own), candidates.indptr[:-1], dtype=int)
        return rows[shared / (self.sizes[rows] + self.sizes[row] - shared) >= NEAR_DUPLICATE]


def nearly_repeated(held_out: Sequence[str], others: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each of the two lists, which of its sentences have a near-duplicate in the other."""
    count = len(held_out)
    found = np.zeros(count + len(others), bool)
    if held_out and others:
        index = NearDuplicates([*held_out, *others])
        for row in range(count):
            near = index.of(row)
            found[near := near[near >= count]] = True
            found[row] = len(near) > 0
    return found[:count], found[count:]


def linked_groups(sentences: Sequence[str]) -> np.ndarray:
    """For each sentence, the first row that a chain of near-duplicates links it to."""
    index, groups = NearDuplicates(sentences), np.full(len(sentences), -1)
    for first in range(len(sentences)):
        if groups[first] < 0:
            groups[first], waiting = first, [first]
            while waiting:
                near = index.of(waiting.pop())
                groups[near := near[groups[near] < 0]] = first
                waiting += near.tolist()
    return groups
