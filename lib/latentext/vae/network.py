"""What every kind of autoencoder is: an encoder, a Gaussian latent and a decoder."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from latentext.errors import LatentextError
from latentext.vae.description import Blueprint
from latentext.vae.latent import Gaussian, GaussianLayer
from latentext.vae.parts import Decoder, Encoder
from latentext.vae.settings import PretrainedVaeSettings

Loss = tuple[Tensor, dict[str, float]]
"""Summed over the sentences, with figures for the history."""


class Pass(NamedTuple):
    """What a network's `forward` makes of a training batch: its texts, and their tokens as targets."""

    posterior: Gaussian
    latents: Tensor  # one sample of it
    reconstruction: Tensor  # the cross-entropy, summed over all tokens
    further_loss: Tensor | float  # 0 in the papers' models


class Network(nn.Module, ABC):
    def __init__(self, blueprint: Blueprint, device: torch.device, dtype: torch.dtype) -> None:
        """Trained weights are float32; `dtype` is for the frozen decoder and for matrix products."""
        super().__init__()
        self.blueprint, self.device, self.dtype = blueprint, device, dtype
        settings = self.settings = blueprint.settings
        self.encoder = self.build_encoder()
        if isinstance(settings, PretrainedVaeSettings) and settings.trained_encoder_layers:
            self.encoder.freeze_below_top(settings.trained_encoder_layers)
        for weight in self.encoder.parameters():
            if weight.requires_grad:
                weight.data = weight.data.float()
        self.decoder = self.build_decoder()
        if settings.max_tokens > self.decoder.max_tokens:
            raise LatentextError(
                f"decoder '{self.backbone_names()[1]}' has room for {self.decoder.max_tokens} tokens; "
                "lower max_tokens or style_prefix"
            )
        whiten = isinstance(settings, PretrainedVaeSettings) and settings.whiten
        self.latent = GaussianLayer(
            self.encoder.size, settings.meaning_size, settings.initial_log_variance, whiten
        )
        self.frozen_encoder = not any(parameter.requires_grad for parameter in self.encoder.parameters())
        # Noted now, because embeddings that train in the first epoch only are frozen again later.
        self._trained = [name for name, parameter in self.named_parameters() if parameter.requires_grad]
        self._trained += self.fitted_buffers()
        self.to(device)
        self.eval()

    @abstractmethod
    def build_encoder(self) -> Encoder: ...

    @abstractmethod
    def build_decoder(self) -> Decoder: ...

    @abstractmethod
    def loss(self, result: Pass, done: float) -> Loss:
        """`done` is the share of the run that has passed."""

    def initialise(self) -> None:
        """For a start that takes time to compute, and that a stored model has no need of."""

    def fitted_buffers(self) -> list[str]:
        """The names of what is stored although no gradient trains it."""
        return [f"latent.{name}" for name, _ in self.latent.named_buffers()]

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        if isinstance(self.settings, PretrainedVaeSettings) and not self.settings.pretrained_dropout:
            without_dropout(self.encoder, mode)
            without_dropout(self.decoder.get_submodule("model"), mode)
        return self

    def precision(self) -> torch.autocast:
        """Every forward pass runs inside this."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16)

    def posterior(self, texts: Sequence[str], features: Tensor) -> Gaussian:
        """From the encoder's features of the texts."""
        return self.latent(features)

    def enter_epoch(self, epoch: int) -> None:
        """For a model that trains other weights in some epochs."""

    def trained_tensors(self) -> dict[str, Tensor]:
        """What a model folder holds. Shared weights appear once."""
        tensors = dict(self.named_parameters()) | dict(self.named_buffers())
        return {name: tensors[name].data for name in self._trained}

    def backbone_names(self) -> tuple[str, str]:
        return self.blueprint.backbones["encoder"].name, self.blueprint.backbones["decoder"].name

    def fits(self, texts: list[str], encoder_lengths: list[int] | None = None) -> list[bool]:
        """Whether each text is within `max_tokens` and within the encoder's own limit."""
        lengths, limit = encoder_lengths or self.encoder.lengths(texts), self.settings.max_tokens

        def decoder_takes(text: str) -> bool:
            # ASCII has at most a token for each character, and two for spaces that are put before it.
            is_short = text.isascii() and len(text) + 2 <= limit
            return is_short or len(self.decoder.tokenize([text])[0]) <= limit

        return [
            length <= self.encoder.max_tokens and decoder_takes(text)
            for text, length in zip(texts, lengths, strict=True)
        ]


def without_dropout(model: nn.Module, training: bool) -> None:
    """Evaluation mode, except that layers which are computed again on the way back still are."""
    model.eval()
    for layer in model.modules():
        if getattr(layer, "gradient_checkpointing", False):
            layer.training = training  # the modules inside it are not told
