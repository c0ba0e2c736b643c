"""Where a target word looks for its source word: the four count-based models' alignment distributions.

Each turns a chunk's cells from translation probabilities into posteriors, in place. It returns the
statistics that its `estimate` needs, after the log-likelihood in element 0.
"""

from collections.abc import Callable
from typing import ClassVar

import numpy as np

from latentext.align.counts.hmm import MAX_JUMP, short_posteriors
from latentext.align.counts.long_hmm import LONG, long_posteriors
from latentext.align.counts.table import Chunk
from latentext.align.kernels import PARTS, in_parts, kernel

MAX_OFFSET = 100
"""IBM2 gives one weight to all offsets from the diagonal beyond this."""


class Prior:
    posteriors_of_part: ClassVar[Callable[..., None]]
    initial: ClassVar[np.ndarray]

    def __init__(self, null_probability: float, parameters: np.ndarray | None = None) -> None:
        self.null_probability = null_probability
        self.parameters = self.initial.copy() if parameters is None else parameters

    def estimate(self, statistics: np.ndarray) -> None:
        """Smoothed relative frequencies."""
        self.parameters = (statistics[1:] + 0.01) / statistics[1:].sum().clip(min=1)

    def posteriors(self, chunk: Chunk, cells: np.ndarray, threads: int) -> np.ndarray:
        work, shared = type(self).posteriors_of_part, (*chunk.layout, self.parameters, self.null_probability)
        statistics = np.zeros((PARTS, 1 + max(len(self.parameters), 2)))  # the tension needs two
        in_parts(lambda part: work(cells, *shared, statistics[part], part), threads)
        return statistics.sum(axis=0)


@kernel
def _normalise(row: np.ndarray) -> float:
    total = np.float32(0)
    for i in range(len(row)):
        total += row[i]
    for i in range(len(row)):
        row[i] /= total
    return np.log(total)


@kernel
def _uniform(
    cells: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    blocks: np.ndarray,
    _parameters: np.ndarray,
    _null: float,
    statistics: np.ndarray,
    part: int,
) -> None:
    likelihood = 0.0
    for pair in range(part, len(blocks) - 1, PARTS):
        width = sources[pair + 1] - sources[pair] + 1
        for start in range(blocks[pair], blocks[pair + 1], width):
            likelihood += _normalise(cells[start : start + width])
        likelihood -= (targets[pair + 1] - targets[pair]) * np.log(width)
    statistics[0] = likelihood


class Uniform(Prior):
    """IBM1: every position, NULL included, is as likely as any other."""

    posteriors_of_part = _uniform
    initial = np.zeros(1)

    def estimate(self, statistics: np.ndarray) -> None:
        pass


@kernel
def _offsets(
    cells: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    blocks: np.ndarray,
    weights: np.ndarray,
    null: float,
    statistics: np.ndarray,
    part: int,
) -> None:
    for pair in range(part, len(blocks) - 1, PARTS):
        m, n = sources[pair + 1] - sources[pair], targets[pair + 1] - targets[pair]
        for j in range(n):
            row, centre = cells[blocks[pair] + j * (m + 1) :][: m + 1], (j + 1) * m // n
            total = 0.0
            for i in range(1, m + 1):
                weight = weights[min(max(i - centre, -MAX_OFFSET), MAX_OFFSET) + MAX_OFFSET]
                row[i] *= weight
                total += weight
            row[0] *= null / (1 - null) * total
            statistics[0] += _normalise(row) + np.log((1 - null) / total)
            for i in range(1, m + 1):
                statistics[1 + min(max(i - centre, -MAX_OFFSET), MAX_OFFSET) + MAX_OFFSET] += row[i]


class Offsets(Prior):
    """IBM2, with one distribution over i - floor(j m / n) for all lengths."""

    posteriors_of_part = _offsets
    initial = np.ones(2 * MAX_OFFSET + 1)


@kernel
def _diagonal(
    cells: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    blocks: np.ndarray,
    parameters: np.ndarray,
    null: float,
    statistics: np.ndarray,
    part: int,
) -> None:
    tension, likelihood, slope, curvature = parameters[0], 0.0, 0.0, 0.0
    longest = 0
    for pair in range(len(blocks) - 1):
        longest = max(longest, sources[pair + 1] - sources[pair])
    places = np.empty(longest, np.float32)
    rising, falling = np.empty(longest, np.float32), np.empty(longest, np.float32)
    for pair in range(part, len(blocks) - 1, PARTS):
        m, n = sources[pair + 1] - sources[pair], targets[pair + 1] - targets[pair]
        if n == 0:
            continue
        # exp(-tension |a - b|) is the smaller of two ratios of exponentials, so a cell needs no exp.
        power, step = 1.0, np.exp(tension / m)
        for i in range(m):
            power *= step
            places[i], rising[i], falling[i] = (i + 1) / m, power, 1 / power
        power, step = 1.0, np.exp(tension / n)
        for j in range(n):
            power *= step
            start, place = blocks[pair] + j * (m + 1), np.float32((j + 1) / n)
            up, down = np.float32(power), np.float32(1 / power)
            words = cells[start + 1 : start + 1 + m]
            total = mean = square = linked = observed = np.float32(0)
            for i in range(m):
                weight, distance = min(rising[i] * down, falling[i] * up), abs(places[i] - place)
                total += weight
                mean += weight * distance
                square += weight * distance * distance
                words[i] *= weight
                linked += words[i]
                observed += words[i] * distance
            unlinked = cells[start] * null / (1 - null) * total
            scale = np.float32(1 / (linked + unlinked))
            cells[start] = unlinked * scale
            for i in range(m):
                words[i] *= scale
            likelihood += np.log((1 - null) / (total * scale))
            slope += float((linked * mean / total - observed) * scale)
            curvature += float(linked * scale * (square / total - (mean / total) ** 2))
    statistics[0], statistics[1], statistics[2] = likelihood, slope, curvature


class Diagonal(Prior):
    """fast_align's model: the weight of a position falls as exp(-tension |i/m - j/n|)."""

    posteriors_of_part = _diagonal
    initial = np.array([4.0])

    def estimate(self, statistics: np.ndarray) -> None:
        """One Newton step, within fast_align's bounds."""
        self.parameters = np.clip(self.parameters + statistics[1] / max(statistics[2], 1e-9), 0.1, 14)


def _jumps(
    cells: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    blocks: np.ndarray,
    weights: np.ndarray,
    null: float,
    statistics: np.ndarray,
    part: int,
) -> None:
    lengths = sources[part + 1 :: PARTS] - sources[part:-1:PARTS]
    pairs, short = lengths.argsort(kind="stable") * PARTS + part, np.count_nonzero(lengths <= LONG)
    short_posteriors(cells, sources, targets, blocks, weights, null, pairs[:short], statistics)
    for pair in pairs[short:]:
        block = cells[blocks[pair] : blocks[pair + 1]].reshape(-1, sources[pair + 1] - sources[pair] + 1)
        long_posteriors(block, weights, null, statistics)


class Jumps(Prior):
    """The HMM: a distribution over the distance from the last linked position."""

    posteriors_of_part = _jumps
    initial = 0.7 ** np.abs(np.arange(-MAX_JUMP, MAX_JUMP + 1) - 1.0)
