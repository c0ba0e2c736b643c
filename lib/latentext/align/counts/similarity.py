"""A pretrained multilingual encoder's word similarities, as evidence for links."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from latentext.align.hub_words import HubWords
from latentext.align.settings import SimilaritySettings
from latentext.data.readers.parallel import ParallelText
from latentext.storage.backbones import Backbone
from latentext.training.devices import choose_device

PAIRS_AT_ONCE = 256


class Similarities:
    def __init__(self, settings: SimilaritySettings, backbone: Backbone, device: str) -> None:
        self.settings, self.encoder = settings, HubWords(backbone, choose_device(device), [settings.layer])

    def evidence(self, text: ParallelText) -> Callable[[int], np.ndarray]:
        @lru_cache(maxsize=1)
        def block(number: int) -> list[np.ndarray]:
            return self.cosines(text, range(len(text.source))[number * PAIRS_AT_ONCE :][:PAIRS_AT_ONCE])

        def factors(pair: int) -> np.ndarray:
            cosines = block(pair // PAIRS_AT_ONCE)[pair % PAIRS_AT_ONCE]
            # The bounds keep products with the table's floor inside float32.
            return np.exp((self.settings.weight * (cosines - self.settings.neutral)).clip(-15, 15))

        return factors

    def cosines(self, text: ParallelText, rows: range) -> list[np.ndarray]:
        """[target words, source words] for each pair."""
        states = self.encoder.words([side.words(row) for row in rows for side in text])
        units = [each[:, 0] / np.linalg.norm(each, axis=2).clip(min=1e-9) for each in states]
        return [target @ source.T for source, target in zip(units[::2], units[1::2], strict=True)]
