"""A pretrained multilingual encoder's word similarities, as evidence for links."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np

from latentext.align.hub_words import HubWords, depth_of
from latentext.align.settings import SimilaritySettings
from latentext.data.readers.parallel import ParallelText
from latentext.storage.backbones import Backbone
from latentext.training.devices import choose_device

PAIRS_AT_ONCE = 256
# Chosen on the 37 validation pairs of Hansards, with multilingual BERT.
WEIGHT, NEUTRAL = 50.0, 0.23
USUAL_BACKGROUND = 0.464
"""That model's mean cosine between words of different `UNRELATED` sentences."""
UNRELATED = (
    "the old farmer sold three goats at a market on Friday .",
    "why does your computer restart whenever it rains ?",
    "parliament will vote on new taxes next spring .",
    "she played violin until midnight , then slept .",
    "copper melts more easily than iron",
    "please send us both signed forms before June !",
)


def compared_layer(settings: SimilaritySettings, backbone: Backbone) -> int:
    return settings.layer or max(round(2 / 3 * depth_of(backbone)), 1)


class Similarities:
    def __init__(
        self, settings: SimilaritySettings, backbone: Backbone, device: str, tuned: Mapping[str, np.ndarray]
    ) -> None:
        self.settings = settings
        self.encoder = HubWords(backbone, choose_device(device), [compared_layer(settings, backbone)], tuned)

    def evidence(self, text: ParallelText) -> Callable[[int], np.ndarray]:
        @lru_cache(maxsize=1)
        def block(number: int) -> list[np.ndarray]:
            return self.cosines(text, range(len(text.source))[number * PAIRS_AT_ONCE :][:PAIRS_AT_ONCE])

        def factors(pair: int) -> np.ndarray:
            logs = self._log_factors(block(pair // PAIRS_AT_ONCE)[pair % PAIRS_AT_ONCE])
            # The bounds keep products with the table's floor inside float32.
            return np.exp(logs.clip(-15, 15))

        return factors

    def _log_factors(self, cosines: np.ndarray) -> np.ndarray:
        if self.settings.weight is not None and self.settings.neutral is not None:
            return self.settings.weight * (cosines - self.settings.neutral)
        # Encoders differ in how alike they find any two words, so each is put on one scale.
        cosines = 1 - (1 - cosines) * (1 - USUAL_BACKGROUND) / max(1 - self.background, 1e-3)
        # A link counts for less when its words have better partners.
        rivals = (cosines.max(axis=0) + cosines.max(axis=1, keepdims=True)) / 2
        return WEIGHT * (cosines - rivals / 2 - NEUTRAL)

    @cached_property
    def background(self) -> float:
        units = self._units([sentence.split() for sentence in UNRELATED])
        return float(
            np.mean([(one @ other.T).mean() for row, one in enumerate(units) for other in units[:row]])
        )

    def cosines(self, text: ParallelText, rows: range) -> list[np.ndarray]:
        """[target words, source words] for each pair."""
        units = self._units([side.words(row) for row in rows for side in text])
        return [target @ source.T for source, target in zip(units[::2], units[1::2], strict=True)]

    def _units(self, sentences: Sequence[Sequence[str]]) -> list[np.ndarray]:
        return [
            each[:, 0] / np.linalg.norm(each, axis=2).clip(min=1e-9) for each in self.encoder.words(sentences)
        ]
