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
# Chosen on the validation files of XL-WA, with LaBSE.
CENTRED_WEIGHT, CENTRED_NEUTRAL = 20.0, 0.05


def compared_layer(settings: SimilaritySettings, backbone: Backbone) -> int:
    return settings.layer or max(round((7 if settings.centred else 8) / 12 * depth_of(backbone)), 1)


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
        if self.settings.centred:
            return CENTRED_WEIGHT * (cosines - _rivals(cosines) / 4 - CENTRED_NEUTRAL)
        # Encoders differ in how alike they find any two words, so each is put on one scale.
        cosines = 1 - (1 - cosines) * (1 - USUAL_BACKGROUND) / max(1 - self.background, 1e-3)
        return WEIGHT * (cosines - _rivals(cosines) / 2 - NEUTRAL)

    @cached_property
    def background(self) -> float:
        units = self._units([sentence.split() for sentence in UNRELATED])
        return float(
            np.mean([(one @ other.T).mean() for row, one in enumerate(units) for other in units[:row]])
        )

    def cosines(self, text: ParallelText, rows: range) -> list[np.ndarray]:
        """[target words, source words] for each pair."""
        sentences = [side.words(row) for row in rows for side in text]
        if self.settings.centred:
            read = self.encoder.tokens(sentences)
            return [
                _centred_cosines(*target, *source)
                for source, target in zip(read[::2], read[1::2], strict=True)
            ]
        units = self._units(sentences)
        return [target @ source.T for source, target in zip(units[::2], units[1::2], strict=True)]

    def _units(self, sentences: Sequence[Sequence[str]]) -> list[np.ndarray]:
        return [_unit(each[:, 0]) for each in self.encoder.words(sentences)]


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)


def _rivals(cosines: np.ndarray) -> np.ndarray:
    """A link counts for less when its words have better partners."""
    return (cosines.max(axis=0) + cosines.max(axis=1, keepdims=True)) / 2


def _centred_cosines(
    one: np.ndarray, starts: np.ndarray, other: np.ndarray, others: np.ndarray
) -> np.ndarray:
    """The mean of two words' cosine and that of their closest subwords, which finds a compound's parts."""
    if not (len(starts) and len(others)):
        return np.zeros((len(starts), len(others)), np.float32)
    # The mean holds the language and the topic. It is shrunk, or nothing would be left of a lone word.
    one, other = (
        each - each.sum(axis=0) / (len(each) + 2) for each in (_unit(one[:, 0]), _unit(other[:, 0]))
    )
    words = _unit(np.add.reduceat(one, starts)) @ _unit(np.add.reduceat(other, others)).T
    subwords = np.maximum.reduceat(_unit(one) @ _unit(other).T, starts)
    return (words + np.maximum.reduceat(subwords, others, axis=1)) / 2
