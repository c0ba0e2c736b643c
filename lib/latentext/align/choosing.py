"""Which aligner suits a text."""

import numpy as np

from latentext.align.counts.aligner import CountAligner
from latentext.data.readers.parallel import ParallelText

WITH_ENCODER, WITHOUT_ENCODER = "joint-hmm-labse", "joint-hmm"
MOST_ENCODED_WORDS = 1_000_000
"""On both sides together. One core reads them in about a quarter of an hour."""
ENOUGH_TO_COUNT = 100
"""Pairs. Counts in fewer are no better than an encoder that does not know the language."""
SAMPLE = 24
UNDERSTOOD = 0.4
"""The mean centred cosine of words with their best partners is about 0.7 in a translation. It is about 0.25
in unrelated sentences, and in a language that the encoder does not know."""


def understands(aligner: CountAligner, text: ParallelText) -> bool:
    """Whether the encoder sees translations in a quarter of a sample. The rest may be a corpus's noise."""
    rows = np.flatnonzero(text.source.lengths)
    if len(rows) < ENOUGH_TO_COUNT or not aligner.similarities:
        return True
    rows = rows[np.linspace(0, len(rows) - 1, SAMPLE).astype(int)]
    sample = ParallelText.of((text.source.words(row), text.target.words(row)) for row in rows)
    cosines = aligner.similarities.cosines(sample, range(SAMPLE))
    closest = [(each.max(axis=0).mean() + each.max(axis=1).mean()) / 2 for each in cosines]
    return bool(np.quantile(closest, 0.75) > UNDERSTOOD)
