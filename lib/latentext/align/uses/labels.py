"""Puts a sentence's labelled spans onto its translation."""

from collections.abc import Sequence

from latentext.align.uses.linked import Linked, words_in
from latentext.align.uses.spans import carry_spans
from latentext.data.readers.labelled import Label

SURE = 0.5
"""The confidence that a span's best link needs. Unlike a tag, a label is better left out than misplaced."""


def carry_labels(linked: Linked, labels: Sequence[Label]) -> list[Label | None]:
    """Both count characters. A span without a sure link gives None."""
    spans = [words_in(linked.source, each.start, each.end) for each in labels]
    carried, places = carry_spans(linked, spans, (0, len(linked.target.words))), linked.target.spans
    return [
        Label(places[found[0]][0], places[found[1] - 1][1], each.label)
        if found and linked.confidences[slice(*span), slice(*found)].max() >= SURE
        else None
        for each, span, found in zip(labels, spans, carried, strict=True)
    ]
