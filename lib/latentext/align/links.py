"""From posteriors to each word's choice, and from choices to links."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from latentext.align.kernels import PARTS, kernel
from latentext.align.settings import Direction
from latentext.align.symmetrize import combine, pack, unpack
from latentext.data.readers.links import Link
from latentext.data.readers.parallel import ParallelText, Side

UNLINKED = -1
PAIRS_AT_ONCE = 5000


class Choices(NamedTuple):
    """Each word's position on the other side, or UNLINKED. A direction that was not decoded is None."""

    forward: np.ndarray | None  # [target words]
    reverse: np.ndarray | None  # [source words]
    forward_posteriors: np.ndarray | None = None
    """Of each word's likeliest link, whether or not it was made."""
    reverse_posteriors: np.ndarray | None = None


class Links(NamedTuple):
    """Source-target in every direction, and sorted."""

    offsets: np.ndarray  # [pairs + 1]
    sources: np.ndarray  # [links]
    targets: np.ndarray
    confidences: np.ndarray
    scores: np.ndarray  # [pairs]

    def by_pair(self) -> list[list[Link]]:
        links = list(zip(self.sources.tolist(), self.targets.tolist(), strict=True))
        return [links[start:end] for start, end in pairwise(self.offsets.tolist())]

    def confidences_by_pair(self) -> list[list[float]]:
        confidences = self.confidences.round(4).tolist()
        return [confidences[start:end] for start, end in pairwise(self.offsets.tolist())]


def links_of(text: ParallelText, choices: Choices, direction: Direction, rows: range | None = None) -> Links:
    """Of the pairs in `rows`, or of all.

    A link's confidence is its mean posterior in the directions that chose it. A side's score is the sum of
    its words' best posteriors over one more than their number, since few words are little evidence. A pair
    has that of its worse side.
    """
    rows = range(len(text.source)) if rows is None else rows
    decoded = {}
    if choices.forward is not None:
        decoded["forward"] = _one_way(text.target, choices.forward, choices.forward_posteriors, rows, True)
    if choices.reverse is not None:
        decoded["reverse"] = _one_way(text.source, choices.reverse, choices.reverse_posteriors, rows, False)
    if direction == "forward" or direction == "reverse":
        ways, links = [decoded[direction]], decoded[direction].links
    else:
        ways = [decoded["forward"], decoded["reverse"]]
        links = combine(ways[0].links, ways[1].links, direction)
    sums, counts = np.zeros((2, len(links)))
    for way in ways:
        _, here, there = np.intersect1d(links, way.links, assume_unique=True, return_indices=True)
        sums[here] += way.posteriors[there]
        counts[here] += 1
    pairs, sources, targets = unpack(links)
    scores = np.min([way.scores for way in decoded.values()], axis=0)
    return Links(pairs.searchsorted(np.arange(len(rows) + 1)), sources, targets, sums / counts, scores)


def batches_of_pairs(text: ParallelText) -> Iterator[range]:
    rows = range(len(text.source))
    return (rows[start : start + PAIRS_AT_ONCE] for start in rows[::PAIRS_AT_ONCE])


class _OneWay(NamedTuple):
    links: np.ndarray  # packed and sorted
    posteriors: np.ndarray
    scores: np.ndarray


def _one_way(
    side: Side, chosen: np.ndarray, posteriors: np.ndarray | None, rows: range, forward: bool
) -> _OneWay:
    offsets = side.offsets[rows.start : rows.stop + 1]
    words, lengths = slice(offsets[0], offsets[-1]), np.diff(offsets)
    pairs = np.arange(len(rows)).repeat(lengths)
    own, other = np.arange(offsets[0], offsets[-1]) - offsets[pairs], chosen[words]
    best = np.full(len(own), np.nan) if posteriors is None else posteriors[words].clip(max=1)
    linked = other != UNLINKED
    links = (pack(pairs, other, own) if forward else pack(pairs, own, other))[linked]
    order = links.argsort(kind="stable")
    return _OneWay(links[order], best[linked][order], np.bincount(pairs, best, len(rows)) / (lengths + 1))


@kernel
def likeliest(
    cells: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    blocks: np.ndarray,
    threshold: float,
    chosen: np.ndarray,
    posteriors: np.ndarray,
    part: int,
) -> None:
    """Write each target word's best source word, if it reaches `threshold`, or else beats NULL at 0.

    Of equal words, the one nearest the diagonal wins.
    """
    for pair in range(part, len(blocks) - 1, PARTS):
        m, n = sources[pair + 1] - sources[pair], targets[pair + 1] - targets[pair]
        for j in range(n if m else 0):
            null, best, place = blocks[pair] + j * (m + 1), 1, (j + 1) * m
            for i in range(2, m + 1):
                here, most = cells[null + i], cells[null + best]
                if here >= most and (here > most or abs(i * n - place) < abs(best * n - place)):
                    best = i
            needed = np.float32(threshold) if threshold else cells[null]
            chosen[targets[pair] + j] = best - 1 if cells[null + best] >= needed else UNLINKED
            if len(posteriors):
                posteriors[targets[pair] + j] = cells[null + best]
