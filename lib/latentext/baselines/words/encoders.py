"""Trained networks and Hugging Face models, as token encoders."""

from collections.abc import Sequence

import numpy as np
import torch

from latentext.align.hub_words import HubWords
from latentext.baselines.words.settings import PretrainedSettings
from latentext.data.readers.parallel import UNKNOWN, word_numbers
from latentext.errors import LatentextError
from latentext.interfaces import WordStates
from latentext.representations.base import WordNetwork
from latentext.storage.backbones import Backbone
from latentext.training.batches import equal_length_batches

SENTENCES_AT_ONCE = 128


def _one_vector(layers: np.ndarray) -> WordStates:
    """Substitution has no labels to learn a mix from, so the layers' directions count equally."""
    if layers.shape[1] > 1:
        layers = layers / np.linalg.norm(layers, axis=2, keepdims=True).clip(min=1e-9)
    return WordStates(layers.mean(axis=1))


def _means(sentences: Sequence[np.ndarray]) -> np.ndarray:
    return np.stack([words.sum(axis=0) / max(len(words), 1) for words in sentences])


class NetworkEncoder:
    def __init__(self, network: WordNetwork, vocabulary: Sequence[str], device: torch.device) -> None:
        self.network, self.numbers, self.device = network.to(device).eval(), word_numbers(vocabulary), device
        self.layer = network.settings.scored_layer()
        with torch.no_grad():
            self.shape = network.layers(self._tensor(["."])[None]).shape[2:]
        if self.layer != "mix" and not -self.shape[0] <= self.layer < self.shape[0]:
            raise LatentextError(
                f"this representation has layers 0 to {self.shape[0] - 1}; choose one of those"
            )

    def _tensor(self, words: Sequence[str]) -> torch.Tensor:
        numbers = [self.numbers.get(word.lower(), UNKNOWN) for word in words]
        return torch.tensor(numbers, dtype=torch.long, device=self.device)

    @torch.no_grad()
    def _layers(self, sentences: Sequence[Sequence[str]], every: bool) -> list[np.ndarray]:
        found: dict[int, np.ndarray] = {}
        for rows in equal_length_batches([len(words) for words in sentences], SENTENCES_AT_ONCE):
            source = torch.stack([self._tensor(sentences[row]) for row in rows])
            states = (
                self.network.layers(source) if source.numel() else torch.zeros(*source.shape, *self.shape)
            )
            kept = states if every or self.layer == "mix" else states[:, :, [self.layer]]
            found |= dict(zip(rows, kept.cpu().numpy(), strict=True))
        return [found[row] for row in range(len(sentences))]

    def encode_words(self, sentences: Sequence[Sequence[str]]) -> list[WordStates]:
        return list(map(_one_vector, self._layers(sentences, False)))

    def sentence_layers(self, sentences: Sequence[Sequence[str]], every: bool) -> np.ndarray:
        return _means(self._layers(sentences, every))

    @torch.no_grad()
    def substitute_scores(
        self, words: Sequence[str], position: int, candidates: Sequence[str]
    ) -> dict[str, np.ndarray]:
        scores = self.network.substitute_scores(self._tensor(words), position, self._tensor(candidates))
        return {name: values.cpu().numpy() for name, values in scores.items()}


class PretrainedEncoder:
    def __init__(
        self, settings: PretrainedSettings, backbone: Backbone, device: torch.device, every: bool
    ) -> None:
        """Unless `every` layer will be asked for, those above the scored one are not loaded."""
        self.layer, self.pooling = settings.layer, settings.pooling
        self.model = HubWords(
            backbone, device, None if every or settings.layer == "mix" else [settings.layer]
        )
        if (
            isinstance(self.layer, int)
            and every
            and not -len(self.model.layers) <= self.layer < len(self.model.layers)
        ):
            raise LatentextError(
                f"'{backbone.name}' has layers 0 to {self.model.layers[-1]}; choose one of those"
            )

    def _kept(self, layers: np.ndarray, every: bool) -> np.ndarray:
        return (
            layers if every or self.layer == "mix" or layers.shape[1] == 1 else layers[:, [int(self.layer)]]
        )

    def encode_words(self, sentences: Sequence[Sequence[str]]) -> list[WordStates]:
        return [_one_vector(self._kept(layers, False)) for layers in self.model.words(sentences)]

    def sentence_layers(self, sentences: Sequence[Sequence[str]], every: bool) -> np.ndarray:
        if self.pooling == "mean":
            return self._kept(_means(self.model.words(sentences)), every)
        return self._kept(self.model.at_token(sentences, 0 if self.pooling == "first" else -1), every)
