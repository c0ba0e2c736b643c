"""EmbedAlign with a frozen pretrained encoder as its inference network."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn

from latentext.align.embedalign.aligner import NeuralAligner
from latentext.align.embedalign.network import EmbedAlign
from latentext.align.hub_candidates import candidate_states
from latentext.align.hub_words import HubWords, depth_of
from latentext.align.settings import EmbedAlignSettings
from latentext.data.readers.parallel import Side
from latentext.interfaces import WordStates
from latentext.storage.backbones import Backbone

STATE_LENGTH = 8.0
"""Encoders differ in scale. At this one, the word tables learn at the rates that suit the BiLSTM."""


class FrozenEncoder:
    """Also the token encoder that such a model is before it sees any translation."""

    def __init__(self, settings: EmbedAlignSettings, backbone: Backbone, device: torch.device) -> None:
        layer = settings.encoder_layer or max(depth_of(backbone) // 2, 1)
        self.backbone, self.hub = backbone, HubWords(backbone, device, [layer])

    def states(self, sentences: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """[words, size] for each sentence. It reads lower case, in which the rest was trained."""
        return [_scaled(each) for each in self.hub.words([_lowered(words) for words in sentences])]

    def knows(self, word: str) -> bool:
        with self.hub.turn:
            return self.hub.tokenizer.unk_token_id not in self.hub.subwords(word.lower())

    def encode_words(self, sentences: Sequence[Sequence[str]]) -> list[WordStates]:
        return list(map(WordStates, self.states(sentences)))

    def encode_candidates(self, words: Sequence[str], position: int, candidates: Sequence[str]) -> WordStates:
        return WordStates(
            _scaled(candidate_states(self.hub, _lowered(words), position, _lowered(candidates)))
        )


def _lowered(words: Sequence[str]) -> list[str]:
    return [word.lower() for word in words]


def _scaled(layers: np.ndarray) -> np.ndarray:
    return STATE_LENGTH * nn.functional.normalize(torch.from_numpy(layers[:, 0])).numpy()


@dataclass
class PretrainedAligner(NeuralAligner):
    encoder: FrozenEncoder = field(kw_only=True)

    def read(self, side: Side, rows: np.ndarray) -> Tensor:
        return self._tensor(np.stack(self.encoder.states([side.words(row) for row in rows])))

    def readable(self, side: Side) -> Side:
        """The encoder knows words that the vocabulary lacks."""
        return side

    def knows(self, word: str) -> bool:
        return self.encoder.knows(word)

    @torch.no_grad()
    def encode_candidates(self, words: Sequence[str], position: int, candidates: Sequence[str]) -> WordStates:
        states = self._tensor(self.encoder.encode_candidates(words, position, candidates).mean)
        return WordStates(*(part.cpu().numpy() for part in self.network.word_heads(states)))


def neural_aligner(
    network: EmbedAlign,
    sources: Sequence[str],
    targets: Sequence[Sequence[str]],
    language: int,
    encoder: FrozenEncoder | None,
) -> NeuralAligner:
    if encoder:
        return PretrainedAligner(network, sources, targets, language, encoder=encoder)
    return NeuralAligner(network, sources, targets, language)
