"""Where a span of the source, or a place between two of its words, lies in the translation."""

from collections.abc import Sequence

import numpy as np

from latentext.align.uses.edges import Edges
from latentext.align.uses.linked import Linked
from latentext.data.readers.segmenting import Span

# Chosen on the validation parts of the markup and entity sets.
WORD_COST, RIVAL_COST = 0.2, 0.5


def carry_spans(
    linked: Linked, spans: Sequence[Span], within: Span, brackets: bool = False
) -> list[Span | None]:
    """A range of target words for each range of source words, or None if nothing is linked to it.

    The surest is placed first. Spans that are apart in the source stay apart. With `brackets`, a range
    takes in those that the translator put around it.
    """
    gains = [_gains(linked, span, within) for span in spans]
    placed: list[Span | None] = [None] * len(spans)
    evidence = [linked.confidences[slice(*span)].sum(axis=0) for span in spans]
    runs = {
        row: _best_run(gains[row], evidence[row]) for row, (start, end) in enumerate(spans) if start < end
    }
    while runs:
        row = max(runs, key=lambda row: runs[row][0] / (spans[row][1] - spans[row][0]))
        _, (start, end) = runs.pop(row)
        if start == end:
            continue
        edges = Edges(linked, spans[row], np.isfinite(gains[row]))
        placed[row] = start, end = edges.mended(start, end, brackets)
        for other, (_, run) in runs.items():
            if spans[other][1] <= spans[row][0] or spans[row][1] <= spans[other][0]:
                gains[other][start:end] = -np.inf
                if run[0] < end and start < run[1]:
                    runs[other] = _best_run(gains[other], evidence[other])
    return placed


def _gains(linked: Linked, span: Span, within: Span) -> np.ndarray:
    """What each target word adds to a range: its links into the span, less those to other words."""
    inside = linked.confidences[slice(*span)].sum(axis=0)
    outside = (linked.confidences.sum(axis=0) - inside).clip(max=1)
    gains = np.full(len(inside), -np.inf)
    gains[slice(*within)] = (inside - RIVAL_COST * outside - WORD_COST)[slice(*within)]
    return gains


def _best_run(gains: np.ndarray, evidence: np.ndarray) -> tuple[float, Span]:
    """The consecutive words with the highest sum of gains, of those that end in a word with evidence."""
    best, total, start = (-np.inf, (0, 0)), 0.0, 0
    for place, gain in enumerate(gains.tolist()):
        total, start = (total + gain, start) if total > 0 else (gain, place)
        if total > best[0] and evidence[place]:
            best = total, (start, place + 1)
    return best


def carry_place(linked: Linked, place: int, choices: Sequence[int], holes: Sequence[int] = ()) -> int:
    """Of `choices`, the place between target words whose neighbours best translate those of `place`.

    `holes` are places where the translation seems to lack a word.
    """
    sources, targets = np.nonzero(linked.confidences)
    weights = linked.confidences[sources, targets] * 0.5 ** np.abs(sources + 0.5 - place)

    def fit(choice: int) -> float:
        same_side = (sources < place) == (targets < choice)
        return (weights * 0.5 ** np.abs(targets + 0.5 - choice))[same_side].sum() + (choice in holes)

    return max(choices, key=fit)
