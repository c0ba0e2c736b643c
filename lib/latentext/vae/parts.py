"""What an autoencoder is made of: an encoder, a Gaussian latent and a decoder."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional

from latentext.training.batches import equal_length_batches
from latentext.vae import cross_entropy
from latentext.vae.word_code import WordCode

ENCODER_BATCH = 128


class Encoder(nn.Module, ABC):
    """Sentences in, one feature vector each out."""

    size: int
    max_tokens: int

    @abstractmethod
    def lengths(self, texts: Sequence[str]) -> list[int]:
        """Tokens in each text, untruncated."""

    @abstractmethod
    def encode_equal_lengths(self, texts: Sequence[str]) -> Tensor: ...

    def forward(self, texts: Sequence[str]) -> Tensor:
        groups = equal_length_batches(self.lengths(texts), ENCODER_BATCH)
        features = torch.cat([self.encode_equal_lengths([texts[row] for row in rows]) for rows in groups])
        order = torch.tensor([row for rows in groups for row in rows], device=features.device)
        return features.float()[order.argsort()]


class Decoding(Protocol):
    """Sentences in the middle of being generated."""

    def advance(self, tokens: Tensor) -> Tensor:
        """Feed one token per sentence; return the hidden states that predict the next."""

    def select(self, rows: Tensor) -> None:
        """Go on with these sentences only. A row may repeat."""


class Decoder(nn.Module, ABC):
    """A language model conditioned on z."""

    max_tokens: int
    """The longest sentence that it has positions for."""
    start_token: int
    end_token: int
    stop_tokens: list[int]
    """Generation ends at any of these, the end token among them."""
    banned_tokens: list[int]
    """Never generated."""
    word_code: WordCode | None

    def __init__(self) -> None:
        super().__init__()
        self.word_code = None

    @abstractmethod
    def tokenize(self, texts: Sequence[str]) -> list[list[int]]: ...

    @abstractmethod
    def detokenize(self, tokens: Sequence[int]) -> str: ...

    @abstractmethod
    def hidden_states(self, latents: Tensor, inputs: Sequence[list[int]]) -> Tensor:
        """[tokens, hidden]: every sentence's states, end to end."""

    @abstractmethod
    def start(self, latents: Tensor) -> Decoding: ...

    @abstractmethod
    def head(self) -> tuple[Tensor, Tensor | None]:
        """The output layer's weight and bias."""

    def head_logits(self, hidden: Tensor) -> Tensor:
        return cross_entropy.logits(hidden, *self.head())

    def logits(self, hidden: Tensor, readings: Tensor | None = None) -> Tensor:
        """`readings` are the word code's, for a decoder that has one."""
        logits = self.head_logits(hidden)
        if self.word_code is not None and readings is not None:
            logits += self.word_code.evidence(readings, self.end_token)
        return logits

    def codes(self, latents: Tensor) -> Tensor:
        """The word code's part of z."""
        assert self.word_code is not None
        return latents[:, -self.word_code.size :]

    def training_losses(
        self, latents: Tensor, sentences: Sequence[list[int]], sampler: cross_entropy.Sampler | None = None
    ) -> tuple[Tensor, Tensor | float]:
        """The summed cross-entropy, and the weighted one from meaning alone."""
        hidden, targets = self._teacher_force(latents, sentences)
        code, (weight, bias) = self.word_code, self.head()
        tokens, end = None, self.end_token
        if sampler is not None:
            tokens, correction, targets = sampler.draw(targets)
            weight, bias = weight[tokens], correction if bias is None else bias[tokens] + correction
            end = int(targets[-1])
        if code is None:
            return cross_entropy.total_loss(hidden, weight, bias, targets), 0.0
        plain = cross_entropy.logits(hidden, weight, bias)
        readings = code.readings(code.damaged(self.codes(latents)), sentences)
        both = plain + code.evidence(readings, end, tokens), plain
        whole, meaning = (functional.cross_entropy(logits, targets, reduction="sum") for logits in both)
        return whole, code.settings.meaning_weight * meaning

    def sentence_losses(self, latents: Tensor, sentences: Sequence[list[int]]) -> Tensor:
        hidden, targets = self._teacher_force(latents, sentences)
        readings = self.word_code.readings(self.codes(latents), sentences) if self.word_code else None
        losses = torch.empty(len(targets), device=targets.device)
        for rows in cross_entropy.chunks(hidden, self.head()[0]):
            logits = self.logits(hidden[rows], None if readings is None else readings[rows])
            losses[rows] = functional.cross_entropy(logits, targets[rows], reduction="none")
        return torch.stack([part.sum() for part in losses.split([len(tokens) + 1 for tokens in sentences])])

    def _teacher_force(self, latents: Tensor, sentences: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        hidden = self.hidden_states(latents, [[self.start_token, *tokens] for tokens in sentences])
        targets = [token for tokens in sentences for token in (*tokens, self.end_token)]
        return hidden, torch.tensor(targets, device=hidden.device)
