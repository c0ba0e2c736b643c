"""Holds sentences out so that no near-duplicates lie on two sides."""

import zlib
from collections.abc import Sequence
from itertools import compress

import numpy as np

from latentext.metrics.near_duplicates import NearDuplicates

SMALL_GROUP = 10
"""A larger group would weigh too much in a score, so it is held out only if small ones are lacking."""
FEWEST_TRIED = 8000
MOST_MISSES = 500
"""Sentences in a row that lead no group, before the search for groups ends."""
MOST_REFUSED = 20
"""The same for single sentences that would cost too many others."""
MOST_DROPPED = 0.25
_REST, _DROPPED = -1, -2


def hold_out(sentences: Sequence[str], sizes: Sequence[int]) -> list[list[str]]:
    """A part of each size, and then the rest. `sentences` are in random order, and stay so.

    A group of sentences that near-duplicates link goes to one part whole. If groups cannot fill the parts,
    single sentences do, and their near-duplicates are dropped. If that would drop over `MOST_DROPPED` of
    all, the parts get smaller. Sentences that cannot be kept apart at all are split as they come.
    """
    index, wanted = NearDuplicates(sentences), np.array(sizes)
    ranks = np.array([zlib.crc32(text.encode(errors="replace")) for text in sentences])
    fewest = np.minimum(wanted, 2)
    while True:
        sides = _sides(index, ranks, wanted)
        if (filled := np.sum(sides >= 0)) == wanted.sum():
            break
        if (wanted == fewest).all():
            sides = np.repeat([*range(len(sizes)), _REST], [*sizes, len(sentences) - sum(sizes)])
            break
        wanted = np.maximum((0.9 * wanted * filled / wanted.sum()).astype(int), fewest)
    return [list(compress(sentences, sides == side)) for side in (*range(len(sizes)), _REST)]


def _sides(index: NearDuplicates, ranks: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each sentence's part, `_REST` or `_DROPPED`."""
    sides, rooms = np.full(len(ranks), _REST), sizes.copy()
    tried = range(min(len(ranks), max(FEWEST_TRIED, 4 * sizes.sum())))

    def place(group: list[int]) -> None:
        if (fits := rooms >= len(group)).any() and sides[group[0]] == _REST:
            sides[group] = part = fits.argmax()
            rooms[part] -= len(group)

    large, crowded, misses = [], np.zeros(len(ranks), bool), 0
    for row in tried:
        if not rooms.any() or misses == MOST_MISSES:
            break
        group = _group_led_by(row, index, ranks, sizes.max(), crowded)
        misses = 0 if group else misses + 1
        if len(group) > SMALL_GROUP:
            large.append(group)
        elif group:
            place(group)
    for group in large:
        place(group)

    spare, refused = min(int(MOST_DROPPED * len(ranks)), len(ranks) - sizes.sum() - 1), 0
    for row in tried:
        if rooms.any() and refused < MOST_REFUSED and sides[row] == _REST:
            near, refused = index.of(row), refused + 1
            if len(lost := near[sides[near] == _REST]) <= spare:
                sides[lost], spare, refused = _DROPPED, spare - len(lost), 0
                place([row])
    return sides


def _group_led_by(
    row: int, index: NearDuplicates, ranks: np.ndarray, most: int, crowded: np.ndarray
) -> list[int]:
    """Empty if the group has a member of a lower rank, or over `most`, which `crowded` then remembers.

    With one leader each, a large group is no likelier to be drawn than a small one, and the search of a giant
    one ends after a few steps.
    """
    group, searched = np.array([row]), 0
    while searched < len(group):
        if crowded[group].any() or len(group) > most:
            crowded[group] = True
            return []
        if ranks[group].min() < ranks[row]:
            return []
        near = index.of(group[searched])
        group, searched = np.concatenate([group, near[~np.isin(near, group)]]), searched + 1
    return group.tolist()
