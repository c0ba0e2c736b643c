"""IBM1 trained by agreement, for text whose two full tables would fill the memory.

Agreement gives both directions the same counts, so one array serves as both tables. It is updated in
place, a row at a time, and no cell is ever stored. Few pairs of words are left with any probability
afterwards, and only those enter the two tables. Others join when a later model links them.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from latentext.align.counts.table import (
    FLOOR,
    Entries,
    TranslationTable,
    companions,
    pairs_by_type,
    source_totals,
)
from latentext.align.kernels import PARTS, in_parts, kernel
from latentext.data.readers.parallel import NULL, ParallelText

ENTRIES_AT_ONCE = 2**16


def joint_ibm1(
    text: ParallelText, iterations: Iterable[int], threads: int
) -> tuple[dict[str, TranslationTable], list[dict[str, float]]]:
    """Each direction's table, and its loss at each iteration."""
    source, target = text
    occurrences = pairs_by_type(target)
    starts, sources = companions(text, occurrences, threads)
    counts = np.ones(len(sources), np.float32)
    shared = (starts, sources, counts, source.tokens, source.offsets, *occurrences)
    # p(target | source) is a count times its source's scale; p(source | target), times its target's.
    source_scales = np.full(source.types, 1 / target.types)
    target_scales = np.full(target.types, 1 / source.types)
    nulls = [np.full(side.types, 1 / side.types, np.float32) for side in text]
    frequencies = [np.bincount(side.tokens, minlength=side.types) for side in text]
    widths = [np.log(other.lengths + 1) @ side.lengths for side, other in (text, text.swapped())]
    losses, normalisers = [], np.empty(len(source.tokens), np.float32)
    for _ in iterations:
        _reverse_normalisers(
            *shared, target_scales, nulls[0], np.empty(source.types, np.float32), normalisers
        )
        reverse = sum(np.log(part).sum(dtype=np.float64) for part in np.array_split(normalisers, PARTS))
        np.reciprocal(normalisers, out=normalisers)
        target_totals = np.zeros(target.types)
        given = (source_scales, target_scales, nulls[1], normalisers, target_totals)
        forward = sum(in_parts(partial(_update_part, *shared, *given, types=source.types), threads))
        losses.append(
            {
                "forward": (widths[1] - forward) / len(target.tokens),
                "reverse": (widths[0] - reverse) / len(source.tokens),
            }
        )
        totals = source_totals(sources, counts, source.types), target_totals
        source_scales, target_scales = (1 / each.clip(min=1e-300) for each in totals)
        # NULL gets what a word's links lack to 1.
        lacking = [(all_ - linked).clip(min=0) for all_, linked in zip(frequencies, totals, strict=True)]
        nulls = [(each / each.sum()).clip(min=FLOOR).astype(np.float32) for each in lacking]
    del normalisers, occurrences, shared, given

    def table(way: str, null: np.ndarray) -> TranslationTable:
        types = len(null)
        parts: list[Entries] = [(np.arange(types, dtype=np.uint32), np.full(types, NULL, np.uint32), null)]
        for start in range(0, len(counts), ENTRIES_AT_ONCE):
            entries = np.arange(start, min(start + ENTRIES_AT_ONCE, len(counts)))
            rows = (starts.searchsorted(entries, side="right") - 1).astype(np.uint32)
            columns, scales = sources[entries], source_scales
            if way == "reverse":
                rows, columns, scales = columns, rows, target_scales
            values = (counts[entries] * scales[columns]).astype(np.float32)
            kept = values > FLOOR
            parts.append((rows[kept], columns[kept], values[kept]))
        return TranslationTable.of_entries(parts, types)

    return {"forward": table("forward", nulls[1]), "reverse": table("reverse", nulls[0])}, losses


def _update_part(*arguments: Any, types: int) -> float:
    return _update(*arguments, *np.zeros((2, types)))


@kernel
def _reverse_normalisers(
    starts: np.ndarray,
    sources: np.ndarray,
    counts: np.ndarray,
    tokens: np.ndarray,
    offsets: np.ndarray,
    firsts: np.ndarray,
    pairs: np.ndarray,
    target_scales: np.ndarray,
    nulls: np.ndarray,
    dense: np.ndarray,
    normalisers: np.ndarray,
) -> None:
    """For each source word, its probabilities from NULL and from its pair's target words, added up."""
    for place in range(len(tokens)):
        normalisers[place] = nulls[tokens[place]]
    for target in range(len(firsts) - 1):
        for entry in range(starts[target], starts[target + 1]):
            dense[sources[entry]] = max(counts[entry] * target_scales[target], FLOOR)
        for pair in pairs[firsts[target] : firsts[target + 1]]:
            sentence, sums = tokens[offsets[pair] : offsets[pair + 1]], normalisers[offsets[pair] :]
            for i in range(len(sentence)):
                sums[i] += dense[np.uint32(sentence[i])]


@kernel
def _update(
    starts: np.ndarray,
    sources: np.ndarray,
    counts: np.ndarray,
    tokens: np.ndarray,
    offsets: np.ndarray,
    firsts: np.ndarray,
    pairs: np.ndarray,
    source_scales: np.ndarray,
    target_scales: np.ndarray,
    nulls: np.ndarray,
    reverse_factors: np.ndarray,
    target_totals: np.ndarray,
    part: int,
    dense: np.ndarray,
    sums: np.ndarray,
) -> float:
    """A link's new count is the product of its two probabilities over that of its two words' normalisers."""
    likelihood = 0.0
    for target in range(part, len(firsts) - 1, PARTS):
        for entry in range(starts[target], starts[target + 1]):
            dense[sources[entry]] = max(counts[entry] * source_scales[sources[entry]], FLOOR)
        for pair in pairs[firsts[target] : firsts[target + 1]]:
            sentence, factors = tokens[offsets[pair] : offsets[pair + 1]], reverse_factors[offsets[pair] :]
            total = np.float64(nulls[target])
            for i in range(len(sentence)):
                total += dense[np.uint32(sentence[i])]
            likelihood += np.log(total)
            for i in range(len(sentence)):
                sums[np.uint32(sentence[i])] += factors[i] / total
        for entry in range(starts[target], starts[target + 1]):
            source = sources[entry]
            count = dense[source] * max(counts[entry] * target_scales[target], FLOOR) * sums[source]
            counts[entry], sums[source] = count if count > 1e-30 else 0, 0
            target_totals[target] += counts[entry]
    return likelihood
