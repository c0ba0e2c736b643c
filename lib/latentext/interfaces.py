"""What evaluations need from a model. Each evaluation is written once, against one of these."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np


class Posterior(NamedTuple):
    mean: np.ndarray  # [sentences, latent]
    log_variance: np.ndarray  # [sentences, latent]


class Likelihood(NamedTuple):
    loss: np.ndarray  # [sentences] cross-entropy in nats, summed over tokens
    tokens: np.ndarray  # [sentences] tokens predicted, the end token included


class SentenceEncoder(Protocol):
    def encode(self, texts: Sequence[str], /) -> np.ndarray:
        """One float32 row per text."""


class Autoencoder(SentenceEncoder, Protocol):
    def fits(self, texts: Sequence[str], /) -> list[bool]:
        """Whether each text is short enough to be both encoded and generated."""

    def posterior(self, texts: Sequence[str], /) -> Posterior: ...

    def decode(self, latents: np.ndarray, /) -> list[str]: ...

    def score(self, texts: Sequence[str], latents: np.ndarray, /) -> Likelihood: ...


class WordStates(NamedTuple):
    mean: np.ndarray  # [words, size]
    log_variance: np.ndarray | None = None  # [words, size], if the words are densities


class TokenEncoder(Protocol):
    def encode_words(self, sentences: Sequence[Sequence[str]], /) -> list[WordStates]:
        """A vector or a Gaussian for each word of each sentence."""


@runtime_checkable
class Layered(Protocol):
    """A token encoder whose layers can be probed one by one."""

    layer: int | str
    """The one that is scored, or "mix"."""

    def sentence_layers(self, sentences: Sequence[Sequence[str]], every: bool, /) -> np.ndarray:
        """[sentences, layers, size]: every layer, or else those that `layer` needs."""


@runtime_checkable
class ReadsCandidates(Protocol):
    """A token encoder that need not read the sentence again for each substitute."""

    def knows(self, word: str, /) -> bool:
        """Whether it can tell the word from others."""

    def encode_candidates(
        self, words: Sequence[str], position: int, candidates: Sequence[str], /
    ) -> WordStates:
        """The word at `position`, and then each candidate in its place."""


@runtime_checkable
class RanksSubstitutes(Protocol):
    """A token encoder with a measure of its own for lexical substitution."""

    def substitute_scores(
        self, words: Sequence[str], position: int, candidates: Sequence[str], /
    ) -> dict[str, np.ndarray]:
        """For each measure's name, a score for each candidate. Higher is better."""
