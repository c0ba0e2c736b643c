"""Two sets of links become one, by the heuristics of Koehn and others (2005).

A link is packed into one number, so that sorting orders links by pair, source word and target word.
"""

from collections.abc import Collection, Sequence

import numpy as np

from latentext.align.kernels import kernel
from latentext.align.settings import Symmetrization
from latentext.data.readers.links import Link

BITS = 20
POSITIONS = 2**BITS
FIRST, SECOND, KEPT = 1, 2, 3
"""Which set a link is in. One that is in both is kept from the start."""


def pack(pairs: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return (pairs.astype(np.int64) * POSITIONS + sources) * POSITIONS + targets


def unpack(links: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return links >> 2 * BITS, (links >> BITS) % POSITIONS, links % POSITIONS


def combine(first: np.ndarray, second: np.ndarray, method: Symmetrization) -> np.ndarray:
    links = np.sort(np.concatenate([first, second]))
    links = links[np.diff(links, prepend=-1) > 0]
    if method == "union" or not len(links):
        return links
    marks = np.zeros(len(links), np.uint8)
    marks[links.searchsorted(first)] |= FIRST
    marks[links.searchsorted(second)] |= SECOND
    if method != "intersection":
        pairs, sources, targets = unpack(links)
        starts = np.flatnonzero(np.diff(pairs, prepend=-1, append=-1))
        free = np.ones((2, 1 + max(sources.max(), targets.max())), np.uint8)
        free_at_the_end = {"grow-diag": 3, "grow-diag-final": 1, "grow-diag-final-and": 2}[method]
        _grow(starts, sources, targets, marks, free, free_at_the_end)
    return links[marks == KEPT]


def combine_lists(
    first: Sequence[Collection[Link]], second: Sequence[Collection[Link]], method: Symmetrization
) -> list[list[Link]]:
    def packed(sentences: Sequence[Collection[Link]]) -> np.ndarray:
        rows = [(pair, *link) for pair, links in enumerate(sentences) for link in links]
        return pack(*np.array(rows, np.int64).reshape(-1, 3).T)

    combined: list[list[Link]] = [[] for _ in first]
    for pair, source, target in np.transpose(unpack(combine(packed(first), packed(second), method))).tolist():
        combined[pair].append((source, target))
    return combined


@kernel
def _grow(
    starts: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    marks: np.ndarray,
    free: np.ndarray,
    free_at_the_end: int,
) -> None:
    """Keep neighbours of kept links that have an unlinked word; then any link with so many unlinked words."""
    for pair in range(len(starts) - 1):
        start, end = starts[pair], starts[pair + 1]
        for link in range(start, end):
            if marks[link] == KEPT:
                free[0, sources[link]] = free[1, targets[link]] = 0
        stage = 0  # growing, until nothing changes; then the FIRST links; then the SECOND
        while stage < KEPT:
            grown = False
            for link in range(start, end):
                i, j = sources[link], targets[link]
                unlinked = free[0, i] + free[1, j]
                keep = marks[link] == stage and unlinked >= free_at_the_end
                if unlinked and not stage:
                    other = link
                    while other > start and sources[other - 1] >= i - 1:
                        other -= 1
                    while other < end and sources[other] <= i + 1 and not keep:
                        keep = marks[other] == KEPT and abs(targets[other] - j) <= 1
                        other += 1
                if keep:
                    marks[link], free[0, i], free[1, j], grown = KEPT, 0, 0, True
            if stage or not grown:
                stage += 1
        for link in range(start, end):
            free[0, sources[link]] = free[1, targets[link]] = 1
