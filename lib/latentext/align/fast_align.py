"""fast_align's model with fast_align's own options, updates and files (Dyer, Chahuneau and Smith, 2013).

Here "source" is the side that is conditioned on, so the caller swaps the two for the reverse direction.
"""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from latentext.align.counts.table import FLOOR, TranslationTable, chunks
from latentext.align.kernels import PARTS, in_parts, kernel
from latentext.align.links import UNLINKED
from latentext.align.settings import FastAlignOptions
from latentext.data.readers.lines import read_lines
from latentext.data.readers.parallel import FIRST_WORD, NULL, ParallelText, split_words
from latentext.errors import LatentextError
from latentext.runtime.progress import progress

NULL_WORD = "<eps>"
SMALLEST = 1e-30
"""fast_align has no floor under its probabilities; this one keeps them inside float32."""


class Trained(NamedTuple):
    table: TranslationTable
    tension: float
    length_ratio: float
    chosen: np.ndarray  # [target words]
    scores: list[float]
    """Each pair's log-probability."""


def train(text: ParallelText, options: FastAlignOptions, threads: int) -> Trained:
    """The last iteration only decodes."""
    table, tension = TranslationTable.uniform(text, threads), options.diagonal_tension
    table.probabilities[:] = FLOOR
    chosen, likelihoods = np.full(len(text.target.tokens), UNLINKED, np.int32), np.zeros(len(text.source))
    lengths = np.stack([text.source.lengths, text.target.lengths], axis=1)
    filled = lengths[lengths[:, 0] > 0]
    for iteration in progress(range(options.iterations), "training", unit=" iterations"):
        last, distance = iteration == options.iterations - 1, 0.0
        counts = np.zeros(len(table.sources), np.float32)
        prior = (options.favor_diagonal, tension, options.p0, not options.no_null_word)
        for chunk in chunks(text, table.chunk_cells()):
            cells = table.cells(chunk, threads)
            shared = (cells, *chunk.layout, *prior, chosen, likelihoods[chunk.first :])
            distance += sum(in_parts(lambda part: _posteriors(*shared, part), threads))  # noqa: B023
            if not last:
                table.count(chunk, cells, counts, threads)
        if not last:
            table.estimate(counts, 0, options.alpha if options.variational_bayes else None, SMALLEST)
            if options.favor_diagonal and options.optimize_tension and iteration:
                tension = _next_tension(tension, distance / len(chosen), filled)
    ratio = float(np.mean(filled[:, 1] / filled[:, 0]))
    scores = [
        likelihood + _log_length_probability(m, n, ratio)
        for likelihood, (m, n) in zip(likelihoods.tolist(), lengths.tolist(), strict=True)
    ]
    return Trained(table, tension, ratio, chosen, scores)


def _log_length_probability(m: int, n: int, ratio: float) -> float:
    """Poisson. A pair that cannot be aligned must not pass a filter."""
    mean = 0.05 + m * ratio
    return n * math.log(mean) - math.lgamma(n + 1) - mean if m and n else -math.inf


@kernel
def _posteriors(
    cells: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    blocks: np.ndarray,
    diagonal: bool,
    tension: float,
    null: float,
    use_null: bool,
    chosen: np.ndarray,
    likelihoods: np.ndarray,
    part: int,
) -> float:
    """Returns the links' summed distance from the diagonal, with target words counted from 0."""
    distance = 0.0
    for pair in range(part, len(blocks) - 1, PARTS):
        m, n = sources[pair + 1] - sources[pair], targets[pair + 1] - targets[pair]
        rising, joint, likelihoods[pair] = np.empty(m + 1), np.empty(m + 1), 0
        for i in range(1, m + 1):
            rising[i] = np.exp(tension * i / m) if diagonal else 1
        for j in range(n):
            start, place, total = blocks[pair] + j * (m + 1), np.exp(tension * (j + 1) / n * diagonal), 0.0
            for i in range(1, m + 1):
                joint[i] = min(rising[i] / place, place / rising[i])
                total += joint[i]
            scale = (1 - null) / total if diagonal else 1 / (m + use_null)
            total = joint[0] = cells[start] * use_null * (null if diagonal else scale)
            best = 0
            for i in range(1, m + 1):
                joint[i] *= scale * cells[start + i]
                total += joint[i]
                if joint[i] > joint[best]:
                    best = i
            for i in range(m + 1):
                posterior = joint[i] / total
                cells[start + i] = posterior if posterior > SMALLEST else 0
                distance += posterior * abs(i / m - j / n) if i else 0
            chosen[targets[pair] + j] = best - 1
            likelihoods[pair] += np.log(total)
    return distance


def _next_tension(tension: float, observed: float, lengths: np.ndarray) -> float:
    """Eight steps towards the tension at which the expected distance is the observed one.

    fast_align normalises the expectation with the two lengths exchanged. So do we, to give its results.
    """
    sizes, pairs = np.unique(lengths, axis=0, return_counts=True)
    m, n, weights = (each.repeat(sizes[:, 1]) for each in (*sizes.T, pairs))
    j = np.concatenate([np.arange(1, size + 1) for size in sizes[:, 1]])
    for _ in range(8):
        _, distances = _sums(tension, j, n, m)
        totals, _ = _sums(tension, j, m, n)
        expected = np.average(distances / totals, weights=weights)
        tension = float(np.clip(tension + 20 * (expected - observed), 0.1, 14))
    return tension


def _sums(tension: float, j: np.ndarray, n: np.ndarray, m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of w = exp(-tension d) and of w d, over the distances d = |i/m - j/n| of m positions."""
    ratio, before = np.exp(-tension / m), j * m // n
    after = np.where(before > m, 2**32, m - before)  # past the end, the series has no last term
    weights, distances = np.zeros((2, len(j)))
    for nearest, count in ((j / n - before / m, before), ((before + 1) / m - j / n, after)):
        series = (1 - ratio**count) / (1 - ratio)
        steps = (ratio * series - count * ratio**count) / (1 - ratio)
        weights += np.exp(-tension * nearest) * series
        distances += np.exp(-tension * nearest) * (nearest * series + steps / m)
    return weights, distances


def table_lines(table: TranslationTable, text: ParallelText, options: FastAlignOptions) -> Iterator[str]:
    """Source word, target word and log-probability, for entries within the beam of their source's best."""
    logs, best = np.log(table.probabilities, dtype=np.float64), np.full(text.source.types, -np.inf)
    np.maximum.at(best, table.sources, logs)
    kept = logs >= -options.beam_threshold * best[table.sources]
    if options.no_null_word:
        kept &= table.sources != NULL
    entries = np.flatnonzero(kept)
    entries = entries[table.sources[entries].argsort(kind="stable")]
    for source, target, log in zip(
        table.sources[entries], table.targets(entries), logs[entries], strict=True
    ):
        name = NULL_WORD if source == NULL else text.source.vocabulary[source - FIRST_WORD]
        yield f"{name}\t{text.target.vocabulary[target - FIRST_WORD]}\t{log:g}\n"


class ForcedAligner:
    """Aligns one pair at a time with a table from a file, so that it can answer over a pipe."""

    def __init__(self, path: Path, options: FastAlignOptions) -> None:
        self.options = options
        self.table: dict[str, dict[str, float]] = {}
        for number, line in read_lines(path, parallel=True):
            if not (fields := split_words(line)):
                continue
            try:
                source, target, log = fields
                if not float(log) < 1e-3:
                    raise ValueError
            except ValueError:
                raise LatentextError(
                    f"{path}, line {number}: this is not 'SOURCE TARGET LOG-PROBABILITY'; name a file from -p"
                ) from None
            self.table.setdefault(source, {})[target] = math.exp(max(float(log), -500))
        if not self.table:
            raise LatentextError(f"{path} is empty; name a file from -p")

    def align(self, source: Sequence[str], target: Sequence[str]) -> tuple[list[int], float]:
        """Each target word's choice, and the pair's log-probability."""
        options, m, n = self.options, len(source), len(target)
        rows = [self.table.get(word, {}) for word in (NULL_WORD, *source)]
        cells = np.array([[row.get(word, float(FLOOR)) for row in rows] for word in target])
        if options.favor_diagonal:
            distances = np.abs(np.arange(1, m + 1) / m - np.arange(1, n + 1)[:, None] / n)
            weights = np.exp(-options.diagonal_tension * distances)
            cells[:, 1:] *= (1 - options.p0) * weights / weights.sum(axis=1, keepdims=True)
            cells[:, 0] *= options.p0
        else:
            cells /= m + (not options.no_null_word)
        cells[:, 0] *= not options.no_null_word
        length = _log_length_probability(m, n, options.mean_srclen_multiplier)
        return (cells.argmax(axis=1) - 1).tolist(), float(np.log(cells.sum(axis=1)).sum()) + length
