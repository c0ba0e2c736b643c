"""What an autoencoder is made of: an encoder, a Gaussian latent and a decoder."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional

from latentext.training.batches import equal_length_batches
from latentext.vae import cross_entropy
from latentext.vae.cross_entropy import Softmax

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

    def freeze_below_top(self, layers: int) -> None:
        """Freeze all that comes before those layers. A model without layers is left alone."""
        stacks = (module for module in self.modules() if isinstance(module, nn.ModuleList))
        if top := set(max(stacks, key=len, default=nn.ModuleList())[-layers:].parameters()):
            for weight in takewhile(lambda weight: weight not in top, self.parameters()):
                weight.requires_grad_(False)

    def forward(self, texts: Sequence[str], batch_size: int | None = None) -> Tensor:
        groups = equal_length_batches(self.lengths(texts), batch_size or ENCODER_BATCH)
        features = torch.cat([self.encode_equal_lengths([texts[row] for row in rows]) for rows in groups])
        order = torch.tensor([row for rows in groups for row in rows], device=features.device)
        return features.float()[order.argsort()]


class Decoding(Protocol):
    """Sentences in the middle of being generated."""

    def next_logits(self, tokens: Tensor) -> Tensor:
        """Feed one token per sentence; return the logits of the one after it."""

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
    faster_head: Callable[[Tensor], Tensor] | None = None
    """A speed-up may put its own output layer here."""
    narrow: Callable[[Softmax], Softmax] | None = None
    """And here its choice of a part of the vocabulary, for each step of training."""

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

    @abstractmethod
    def latent_maps(self) -> list[nn.Module]:
        """The modules that z goes through. They run once for each sentence, not for each token."""

    def fixed_layers(self) -> list[nn.Module]:
        """The lowest layers, as far as training cannot affect what they compute."""
        return []

    def decoding_order(self, latents: Tensor) -> list[int]:
        """The rows in the order in which to batch them."""
        return list(range(len(latents)))

    def logits(self, hidden: Tensor) -> Tensor:
        return self.faster_head(hidden) if self.faster_head else cross_entropy.logits(hidden, *self.head())

    def training_losses(
        self, latents: Tensor, sentences: Sequence[list[int]]
    ) -> tuple[Tensor, Tensor | float]:
        """The summed cross-entropy, and any further loss."""
        hidden, softmax = self.teacher_force(latents, sentences)
        weight, bias, targets, _ = self.narrow(softmax) if self.narrow else softmax
        logits = cross_entropy.logits(hidden, weight, bias)
        return functional.cross_entropy(logits, targets, reduction="sum"), 0.0

    def sentence_losses(self, latents: Tensor, sentences: Sequence[list[int]]) -> Tensor:
        hidden, softmax = self.teacher_force(latents, sentences)
        return cross_entropy.sentence_losses(lambda rows: self.logits(hidden[rows]), softmax, sentences)

    def teacher_force(self, latents: Tensor, sentences: Sequence[list[int]]) -> tuple[Tensor, Softmax]:
        """The state before each token and before each sentence's end, and what it should predict."""
        hidden = self.hidden_states(latents, [[self.start_token, *tokens] for tokens in sentences])
        targets = [token for tokens in sentences for token in (*tokens, self.end_token)]
        return hidden, Softmax(*self.head(), torch.tensor(targets, device=hidden.device))
