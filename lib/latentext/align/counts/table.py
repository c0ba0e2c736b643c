"""The table of translation probabilities, and the cells through which EM reads and counts them.

A sentence pair's cells are a [target words, 1 + source words] block, with NULL in column 0. They are
filled one target type at a time, from a dense copy of that type's row of the table. So no cell needs
a hash or a search, and each row belongs to one thread.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from latentext.align.kernels import PARTS, in_parts, kernel
from latentext.data.readers.parallel import FIRST_WORD, NULL, ParallelText, Side

FLOOR = np.float32(1e-9)
"""The least probability, and that of words never seen together."""
CHUNK_CELLS = 2**20
LEAST_COUNT = 1e-13
"""Less keeps no pair of words in an incomplete table, however rare they are."""
Entries = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Target types, source types and values."""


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
        """Where each target type starts, and in that order each target word's source span and first cell."""
        tokens, offsets = self.text.target.tokens, self.target_offsets
        firsts = _firsts(tokens[offsets[0] : offsets[-1]], self.text.target.types)
        places = np.empty((firsts[-1], 3), np.int64)
        _place_by_type(tokens, *self.layout, firsts.copy(), places)
        return firsts, places

    def swapped(self) -> "Chunk":
        return Chunk(self.text.swapped(), self.first, self.last)


def chunks(text: ParallelText, cells: int = CHUNK_CELLS) -> Iterator[Chunk]:
    groups = np.cumsum((text.source.lengths + 1) * (text.target.lengths + 1)) // cells
    edges = [*np.flatnonzero(np.diff(groups, prepend=-1)).tolist(), len(groups)]
    for first, last in pairwise(edges):
        yield Chunk(text, first, last)


@dataclass
class TranslationTable:
    """p(target | source), as compressed rows by target word."""

    starts: np.ndarray  # [target types + 1] int64
    sources: np.ndarray  # [entries] uint32
    probabilities: np.ndarray  # [entries] float32
    incomplete: bool = False
    """Whether words that occur together in the training text may lack an entry."""

    @classmethod
    def uniform(cls, text: ParallelText, threads: int) -> "TranslationTable":
        """Over the words that occur together."""
        starts, sources = companions(text, pairs_by_type(text.target), threads)
        return cls(starts, sources, np.full(len(sources), 1 / text.target.types, np.float32))

    @classmethod
    def empty(cls) -> "TranslationTable":
        """For vocabularies without words."""
        return cls(np.zeros(FIRST_WORD + 1, np.int64), np.empty(0, np.uint32), np.empty(0, np.float32))

    @classmethod
    def of_entries(cls, parts: list[Entries], types: int) -> "TranslationTable":
        """An incomplete table. The values of an entry that is given more than once are added."""
        targets, sources, values = map(np.concatenate, zip(*parts, strict=True))
        keys, which = np.unique(targets.astype(np.int64) << 32 | sources, return_inverse=True)
        starts = keys.searchsorted(np.arange(types + 1) << 32)
        return cls(starts, keys.astype(np.uint32), np.bincount(which, values).astype(np.float32), True)

    def targets(self, entries: np.ndarray) -> np.ndarray:
        return self.starts.searchsorted(entries, side="right") - 1

    def chunk_cells(self) -> int:
        """Each chunk copies most rows once, which must stay cheap beside its cells."""
        return max(CHUNK_CELLS, 2 * len(self.sources))

    def cells(self, chunk: Chunk, threads: int) -> np.ndarray:
        cells, source = np.empty(chunk.blocks[-1], np.float32), chunk.text.source
        shared = (self.starts, self.sources, self.probabilities, source.tokens, *chunk.occurrences, cells)
        in_parts(lambda part: _gather(*shared, np.full(source.types, FLOOR), part), threads)
        return cells

    def count(self, chunk: Chunk, cells: np.ndarray, counts: np.ndarray, threads: int) -> list[Entries]:
        """Add the cells, now posteriors, to `counts`, which has an element for each entry.

        An incomplete table returns the counts that need a new entry, and spoils the cells.
        """
        source, target = chunk.text
        least = self._least_counts(counts, source.types) if self.incomplete else np.zeros(0)
        shared = (self.starts, self.sources, counts, source.tokens, *chunk.occurrences, cells, least)
        in_parts(lambda part: _scatter(*shared, np.zeros(source.types), part), threads)
        if not self.incomplete:
            return []
        left = np.flatnonzero(cells > 0)
        pairs = chunk.blocks.searchsorted(left, side="right") - 1
        j, i = np.divmod(left - chunk.blocks[pairs], np.diff(chunk.source_offsets)[pairs] + 1)
        sources = np.where(i > 0, source.tokens[chunk.source_offsets[pairs] + i - 1], NULL)
        kept = cells[left] > self._least_counts(counts, source.types)[sources]  # now with this chunk's
        return [(target.tokens[chunk.target_offsets[pairs] + j][kept], sources[kept], cells[left][kept])]

    def admit(self, counts: np.ndarray, newcomers: list[Entries], types: int) -> np.ndarray:
        """Make room for what `count` returned, and drop the entries that died out. Returns all counts."""
        alive = np.flatnonzero(counts >= self._least_counts(counts, types)[self.sources])
        own = self.targets(alive), self.sources[alive], counts[alive]
        grown = self.of_entries([own, *newcomers], len(self.starts) - 1)
        self.starts, self.sources = grown.starts, grown.sources
        self.probabilities = np.empty_like(grown.probabilities)
        return grown.probabilities

    def _least_counts(self, counts: np.ndarray, types: int) -> np.ndarray:
        """For each source type, the count below which a probability will be at the floor anyway."""
        return np.maximum(FLOOR * source_totals(self.sources, counts, types), LEAST_COUNT)

    def estimate(
        self, counts: np.ndarray, smoothing: float, dirichlet: float | None, floor: float = float(FLOOR)
    ) -> None:
        """Relative frequencies with `smoothing` added for every target word, or variational Bayes."""
        if dirichlet:
            counts += np.float32(dirichlet)
        totals = source_totals(self.sources, counts, int(self.sources.max()) + 1)
        if dirichlet:
            from scipy.special import digamma  # late, because it is slow to import

            np.exp(digamma(counts, out=counts), out=counts)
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


def _firsts(tokens: np.ndarray, types: int) -> np.ndarray:
    return np.concatenate([[0], np.bincount(tokens, minlength=types).cumsum()])


def pairs_by_type(side: Side) -> tuple[np.ndarray, np.ndarray]:
    """Where each type starts, and in that order each word's pair."""
    firsts, pairs = _firsts(side.tokens, side.types), np.empty(len(side.tokens), np.int32)
    _pair_by_type(side.tokens, side.offsets, firsts.copy(), pairs)
    return firsts, pairs


def companions(
    text: ParallelText, occurrences: tuple[np.ndarray, np.ndarray], threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each target type, NULL and the source types that it occurs with, as compressed rows."""

    def visit(rows: np.ndarray, sources: np.ndarray, part: int) -> None:
        last_seen = np.full(text.source.types, -1, np.int32)
        found = np.empty(text.source.types + 1, np.uint32)
        _companions(
            text.source.tokens, text.source.offsets, *occurrences, last_seen, found, rows, sources, part
        )

    sizes = np.zeros(text.target.types, np.int64)
    in_parts(partial(visit, sizes, np.empty(0, np.uint32)), threads)
    starts = np.concatenate([[0], sizes.cumsum()])
    sources = np.empty(starts[-1], np.uint32)
    in_parts(partial(visit, starts, sources), threads)
    return starts, sources


def source_totals(sources: np.ndarray, counts: np.ndarray, types: int) -> np.ndarray:
    totals = np.zeros(types)
    _add_up(sources, counts, totals)
    return totals


@kernel
def _pair_by_type(tokens: np.ndarray, offsets: np.ndarray, filled: np.ndarray, pairs: np.ndarray) -> None:
    for pair in range(len(offsets) - 1):
        for word in range(offsets[pair], offsets[pair + 1]):
            pairs[filled[tokens[word]]] = pair
            filled[tokens[word]] += 1


@kernel
def _place_by_type(
    tokens: np.ndarray,
    source_offsets: np.ndarray,
    target_offsets: np.ndarray,
    blocks: np.ndarray,
    filled: np.ndarray,
    places: np.ndarray,
) -> None:
    for pair in range(len(blocks) - 1):
        begin, end, cell = source_offsets[pair], source_offsets[pair + 1], blocks[pair]
        for token in tokens[target_offsets[pair] : target_offsets[pair + 1]]:
            place = filled[token]
            places[place, 0], places[place, 1], places[place, 2] = begin, end, cell
            filled[token] += 1
            cell += end - begin + 1


@kernel
def _companions(
    tokens: np.ndarray,
    offsets: np.ndarray,
    firsts: np.ndarray,
    pairs: np.ndarray,
    last_seen: np.ndarray,
    found: np.ndarray,
    rows: np.ndarray,
    sources: np.ndarray,
    part: int,
) -> None:
    """Without room in `sources`, write each row's size to `rows`; with it, fill the rows that start there."""
    for target in range(part, len(firsts) - 1, PARTS):
        if firsts[target] == firsts[target + 1]:
            continue
        found[0], size = NULL, 1
        for place in range(firsts[target], firsts[target + 1]):
            for source in tokens[offsets[pairs[place]] : offsets[pairs[place] + 1]]:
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
    firsts: np.ndarray,
    places: np.ndarray,
    cells: np.ndarray,
    dense: np.ndarray,
    part: int,
) -> None:
    for target in range(part, len(firsts) - 1, PARTS):
        if firsts[target] == firsts[target + 1]:
            continue
        row, values = sources[starts[target] : starts[target + 1]], probabilities[starts[target] :]
        for entry in range(len(row)):
            dense[row[entry]] = values[entry]
        for place in range(firsts[target], firsts[target + 1]):
            sentence, out = tokens[places[place, 0] : places[place, 1]], cells[places[place, 2] :]
            out[0] = dense[NULL]
            for i in range(len(sentence)):
                out[i + 1] = dense[np.uint32(sentence[i])]
        for source in row:
            dense[source] = FLOOR


@kernel
def _scatter(
    starts: np.ndarray,
    sources: np.ndarray,
    counts: np.ndarray,
    tokens: np.ndarray,
    firsts: np.ndarray,
    places: np.ndarray,
    cells: np.ndarray,
    least: np.ndarray,
    dense: np.ndarray,
    part: int,
) -> None:
    for target in range(part, len(firsts) - 1, PARTS):
        if firsts[target] == firsts[target + 1]:
            continue
        for place in range(firsts[target], firsts[target + 1]):
            sentence, given = tokens[places[place, 0] : places[place, 1]], cells[places[place, 2] :]
            dense[NULL] += given[0]
            for i in range(len(sentence)):
                dense[np.uint32(sentence[i])] += given[i + 1]
        row, sums = sources[starts[target] : starts[target + 1]], counts[starts[target] :]
        for entry in range(len(row)):
            sums[entry] += dense[row[entry]]
            dense[row[entry]] = 0
        if len(least):  # a count without an entry is left in one of its cells, if it is large enough
            for place in range(firsts[target], firsts[target + 1]):
                sentence, left = tokens[places[place, 0] : places[place, 1]], cells[places[place, 2] :]
                for i in range(len(sentence) + 1):
                    source = np.uint32(sentence[i - 1] if i else NULL)
                    left[i], dense[source] = dense[source] * (dense[source] > least[source]), 0


@kernel
def _add_up(sources: np.ndarray, counts: np.ndarray, totals: np.ndarray) -> None:
    for entry in range(len(sources)):
        totals[sources[entry]] += counts[entry]


@kernel
def _divide(
    sources: np.ndarray, counts: np.ndarray, totals: np.ndarray, floor: float, out: np.ndarray
) -> None:
    for entry in range(len(sources)):
        out[entry] = max(counts[entry] / totals[sources[entry]], floor)
