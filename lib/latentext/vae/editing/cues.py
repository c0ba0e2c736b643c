"""Which words hold a sentence on the wrong side of an attribute.

The encoder tells how far the sentence moves without each word. The decoder tells which words a moved meaning
objects to, and so finds a place also where a word has to be added and none dropped.
"""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from latentext.vae.editing.attribute import Attribute
from latentext.vae.editing.source import Word, source_words, spelt
from latentext.vae.inference import TrainedAutoencoder

DECODERS_SHARE = 0.05
"""What a nat of the decoder's objection is worth, in steps of the direction."""
LARGEST_OBJECTION = 6.0
WEAKEST_CUE = 0.45
"""As a share of the sentence's strongest."""


def words_with_cues(
    model: TrainedAutoencoder,
    texts: Sequence[str],
    meanings: Tensor,
    positions: np.ndarray,
    attribute: Attribute,
) -> list[list[Word]]:
    """`meanings` is [3, sentences, size]: moved toward the attribute, moved away, and unmoved.

    `positions` are the probe's readings of the sentences.
    """
    decoder = model.network.decoder
    sentences = decoder.tokenize(texts)
    toward, away, usual = (decoder.token_losses(each, sentences) for each in meanings)
    sources = [
        source_words(decoder, tokens, (-own).tolist()) for tokens, own in zip(sentences, usual, strict=True)
    ]
    shortened = [
        spelt(decoder, words[:at] + words[at + 1 : -1]) for words in sources for at in range(len(words) - 1)
    ]
    readings = iter(attribute.readings(model.encode(shortened)))
    found = []
    for words, position, *losses in zip(sources, positions, toward, away, strict=True):
        objections = (losses[0] - losses[1]).cpu().numpy()
        strengths = [
            max(next(readings) - position, 0)
            + DECODERS_SHARE * objections[word.span].sum().clip(0, LARGEST_OBJECTION)
            for word in words[:-1]
        ]
        cues = np.array([*strengths, 0]) / max([*strengths, 1e-9])
        found.append(
            [
                word._replace(cue=float(cue * (cue > WEAKEST_CUE)))
                for word, cue in zip(words, cues, strict=True)
            ]
        )
    return found
