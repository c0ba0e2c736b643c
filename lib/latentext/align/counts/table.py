"""The table of translation probabilities, and the cells through which EM reads and counts them.

A sentence pair's cells are a [target words, 1 + source words] block, with NULL in column 0. They are
filled one target type at a time, from a dense copy of that type's row of the table. So no cell needs
a hash or a search, and each row belongs to one thread.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import digamma

from latentext.align.kernels import PARTS, in_parts, kernel
from latentext.data.readers.parallel import FIRST_WORD, NULL, ParallelText

FLOOR = np.float32(1e-9)
"""The least probability, and that of words never seen together."""
CHUNK_CELLS = 2**25


@dataclass(frozen=True)
class Chunk:
    """As many consecutive pairs as have their cells in memory at once."""

    text: ParallelText
    first: int
    last: int

    @cached_property
    def source_offsets(self) -> np.ndarray:
        return self.text.source.offsets[self.first : self.last + 1]

    @cached_property
    def target_offsets(self) -> np.ndarray:
        return self.text.target.offsets[self.first : self.last + 1]

    @cached_property
    def blocks(self) -> np.ndarray:
        """Where each pair's cells start, and then their number."""
        sizes = (np.diff(self.source_offsets) + 1) * np.diff(self.target_offsets)
        return np.concatenate([[0], sizes.cumsum()])

    @property
    def layout(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.source_offsets, self.target_offsets, self.blocks

    @cached_property
    def occurrences(self) -> tuple[np.ndarray, np.ndarray]:
        return _by_type(self.text.target.tokens, self.text.target.types, *self.layout)

    def swapped(self) -> "Chunk":
        return Chunk(self.text.swapped(), self.first, self.last)


def chunks(text: ParallelText, cells: int = CHUNK_CELLS) -> Iterator[Chunk]:
    groups = np.cumsum((text.source.lengths + 1) * (text.target.lengths + 1)) // cells
    edges = [*np.flatnonzero(np.diff(groups, prepend=-1)).tolist(), len(groups)]
    for first, last in zip(edges, edges[1:], strict=False):  # noqa: RUF007
        yield Chunk(text, first, last)


@dataclass
class TranslationTable:
    """p(target | source), as compressed rows by target word."""

    starts: np.ndarray  # [target types + 1] int64
    sources: np.ndarray  # [entries] uint32
    probabilities: np.ndarray  # [entries] float32

    @classmethod
    def uniform(cls, text: ParallelText, threads: int) -> "TranslationTable":
        """Over the words that occur together."""
        shared = (text.source.tokens, text.source.types, *Chunk(text, 0, len(text.source)).occurrences)
        sizes, sources = np.zeros(text.target.types, np.int64), np.empty(0, np.uint32)
        in_parts(lambda part: _companions(*shared, sizes, sources, part), threads)
        starts = np.concatenate([[0], sizes.cumsum()])
        sources = np.empty(starts[-1], np.uint32)
        in_parts(lambda part: _companions(*shared, starts, sources, part), threads)
        return cls(starts, sources, np.full(len(sources), 1 / text.target.types, np.float32))

    @classmethod
    def empty(cls) -> "TranslationTable":
        """For vocabularies without words."""
        return cls(np.zeros(FIRST_WORD + 1, np.int64), np.empty(0, np.uint32), np.empty(0, np.float32))

    def targets(self, entries: np.ndarray) -> np.ndarray:
        return self.starts.searchsorted(entries, side="right") - 1

    def chunk_cells(self) -> int:
        """Each chunk copies most rows once, which must stay cheap beside its cells."""
        return max(CHUNK_CELLS, 2 * len(self.sources))

    def cells(self, chunk: Chunk, threads: int) -> np.ndarray:
        cells, source = np.empty(chunk.blocks[-1], np.float32), chunk.text.source
        shared = (self.starts, self.sources, self.probabilities, source.tokens, source.types)
        occurrences = chunk.occurrences
        in_parts(lambda part: _gather(*shared, *occurrences, cells, part), threads)
        return cells

    def count(self, chunk: Chunk, cells: np.ndarray, counts: np.ndarray, threads: int) -> None:
        """Add the cells, now posteriors, to `counts`, which has an element for each entry."""
        shared = (self.starts, self.sources, counts, chunk.text.source.tokens, chunk.text.source.types)
        occurrences = chunk.occurrences
        in_parts(lambda part: _scatter(*shared, *occurrences, cells, part), threads)

    def estimate(
        self, counts: np.ndarray, smoothing: float, dirichlet: float | None, floor: float = float(FLOOR)
    ) -> None:
        """Relative frequencies with `smoothing` added for every target word, or variational Bayes."""
        if dirichlet:
            counts += np.float32(dirichlet)
        totals = _totals(self.sources, counts)
        if dirichlet:
            _exp_digamma(counts)
            totals = np.exp(digamma(np.maximum(totals, dirichlet)))
        else:
            counts += np.float32(smoothing)
            totals += smoothing * (len(self.starts) - 1)
        _divide(self.sources, counts, np.maximum(totals, 1e-300), floor, self.probabilities)

    def pruned(self) -> "TranslationTable":
        """Without the entries at the floor, which gives the same cells."""
        kept = np.flatnonzero(self.probabilities > FLOOR)
        return TranslationTable(
            np.searchsorted(kept, self.starts), self.sources[kept], self.probabilities[kept]
        )


@kernel
def _by_type(
    tokens: np.ndarray, types: int, source_offsets: np.ndarray, target_offsets: np.ndarray, blocks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each target word's source span and first cell, sorted by type, and where each type starts."""
    starts = np.zeros(types + 1, np.int64)
    for token in tokens[target_offsets[0] : target_offsets[-1]]:
        starts[token + 1] += 1
    starts = starts.cumsum()
    filled, places = starts.copy(), np.empty((starts[-1], 3), np.int64)
    for pair in range(len(blocks) - 1):
        begin, end, cell = source_offsets[pair], source_offsets[pair + 1], blocks[pair]
        for token in tokens[target_offsets[pair] : target_offsets[pair + 1]]:
            place = filled[token]
            places[place, 0], places[place, 1], places[place, 2] = begin, end, cell
            filled[token] += 1
            cell += end - begin + 1
    return starts, places


@kernel
def _companions(
    tokens: np.ndarray,
    types: int,
    firsts: np.ndarray,
    places: np.ndarray,
    rows: np.ndarray,
    sources: np.ndarray,
    part: int,
) -> None:
    """Without room in `sources`, write each row's size to `rows`; with it, fill the rows that start there."""
    last_seen, found = np.full(types, -1, np.int32), np.empty(types + 1, np.uint32)
    for target in range(part, len(firsts) - 1, PARTS):
        if firsts[target] == firsts[target + 1]:
            continue
        found[0], size = NULL, 1
        for place in range(firsts[target], firsts[target + 1]):
            for source in tokens[places[place, 0] : places[place, 1]]:
                found[size] = source
                size += last_seen[source] != target
                last_seen[source] = target
        if len(sources):
            for entry in range(size):
                sources[rows[target] + entry] = found[entry]
        else:
            rows[target] = size


@kernel
def _gather(
    starts: np.ndarray,
    sources: np.ndarray,
    probabilities: np.ndarray,
    tokens: np.ndarray,
    types: int,
    firsts: np.ndarray,
    places: np.ndarray,
    cells: np.ndarray,
    part: int,
) -> None:
    dense, words = np.full(types, FLOOR, np.float32), tokens.view(np.uint32)
    for target in range(part, len(firsts) - 1, PARTS):
        if firsts[target] == firsts[target + 1]:
            continue
        row, values = sources[starts[target] : starts[target + 1]], probabilities[starts[target] :]
        for entry in range(len(row)):
            dense[row[entry]] = values[entry]
        for place in range(firsts[target], firsts[target + 1]):
            sentence, out = words[places[place, 0] : places[place, 1]], cells[places[place, 2] :]
            out[0] = dense[NULL]
            for i in range(len(sentence)):
                out[i + 1] = dense[sentence[i]]
        for source in row:
            dense[source] = FLOOR


@kernel
def _scatter(
    starts: np.ndarray,
    sources: np.ndarray,
    counts: np.ndarray,
    tokens: np.ndarray,
    types: int,
    firsts: np.ndarray,
    places: np.ndarray,
    cells: np.ndarray,
    part: int,
) -> None:
    dense, words = np.zeros(types, np.float64), tokens.view(np.uint32)
    for target in range(part, len(firsts) - 1, PARTS):
        if firsts[target] == firsts[target + 1]:
            continue
        for place in range(firsts[target], firsts[target + 1]):
            sentence, given = words[places[place, 0] : places[place, 1]], cells[places[place, 2] :]
            dense[NULL] += given[0]
            for i in range(len(sentence)):
                dense[sentence[i]] += given[i + 1]
        row, sums = sources[starts[target] : starts[target + 1]], counts[starts[target] :]
        for entry in range(len(row)):
            sums[entry] += dense[row[entry]]
            dense[row[entry]] = 0


@kernel
def _totals(sources: np.ndarray, counts: np.ndarray) -> np.ndarray:
    totals = np.zeros(sources.max() + 1, np.float64)
    for entry in range(len(sources)):
        totals[sources[entry]] += counts[entry]
    return totals


@kernel
def _exp_digamma(values: np.ndarray) -> None:
    """In place: four steps of the recurrence, then the asymptotic series. Good to 1e-6."""
    for entry in range(len(values)):
        x = np.float64(values[entry])
        shift = 1 / x + 1 / (x + 1) + 1 / (x + 2) + 1 / (x + 3)
        y = x + 3.5
        values[entry] = 0 if shift > 60 else (y + 1 / (24 * y) - 37 / (5760 * y**3)) * np.exp(-shift)


@kernel
def _divide(
    sources: np.ndarray, counts: np.ndarray, totals: np.ndarray, floor: float, out: np.ndarray
) -> None:
    for entry in range(len(sources)):
        out[entry] = max(counts[entry] / totals[sources[entry]], floor)
