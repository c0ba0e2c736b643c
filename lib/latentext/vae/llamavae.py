"""LlaMaVAE (Zhang et al., 2023): a sentence encoder, a Gaussian z, and a frozen language model.

The model comes first, then how z is injected and decoded, then the loss. They follow §3 of the paper, whose
equations have no numbers. The settings are in settings.py, and our own additions in additions/.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import torch
from torch import Tensor, nn

from latentext.vae.families import key_shape
from latentext.vae.injection import (
    Context,
    GrowingCache,
    KeysAndValues,
    PackedSentences,
    causal_attention,
    joined,
)
from latentext.vae.language_model import CachedDecoding, LanguageModel, PretrainedDecoder, Projection
from latentext.vae.network import Loss, Network, Pass, without_dropout
from latentext.vae.parts import Decoding, Encoder
from latentext.vae.pretrained import frozen_language_model, sentence_encoder
from latentext.vae.settings import LlamaVaeSettings, PretrainedVaeSettings


class LlamaVae(Network):
    settings: LlamaVaeSettings
    decoder: "FrozenDecoder"

    def build_encoder(self) -> Encoder:
        encoder = sentence_encoder(self.blueprint.backbones["encoder"], self.settings, self.device)
        return encoder.requires_grad_(self.settings.train_encoder)

    def build_decoder(self) -> "FrozenDecoder":
        return FrozenDecoder(self.load_pretrained_decoder(), self.settings)

    def load_pretrained_decoder(self) -> LanguageModel:
        return frozen_language_model(
            self.blueprint.backbones["decoder"], self.settings, self.device, self.dtype
        )

    def enter_epoch(self, epoch: int) -> None:
        """The language model's embeddings and head train in the first epoch, and its layers never."""
        for weight in self.decoder.embedding_weights():
            weight.requires_grad_(self.settings.tune_embeddings and epoch == 0)

    def forward(self, texts: list[str], targets: list[list[int]], features: Tensor | None = None) -> Pass:
        if features is None:  # a frozen encoder's are computed only once
            features = self.encoder(texts)  # [sentences, features]
        posterior = self.posterior(texts, features)  # q(z | x) = N(μ, Σ), by two linear maps
        latents = posterior.sample()  # z: [sentences, latent]
        # -log p(x | z): the cross-entropy (parts.py) of the output layer on `hidden_states`, below
        return Pass(posterior, latents, *self.decoder.training_losses(latents, targets))

    def loss(self, result: Pass, done: float) -> Loss:
        return negative_elbo(result, self.settings, done)


class MemoryDecoder(PretrainedDecoder):
    """A language model that reads z as one more key and value in each layer. It is Optimus's "memory"."""

    def __init__(
        self, pretrained: LanguageModel, settings: PretrainedVaeSettings, bias: bool, first_injected: int = 0
    ) -> None:
        super().__init__(pretrained, settings)
        self.injected_layers = range(first_injected, pretrained.config.num_hidden_layers)
        self.memory_shape = (len(self.injected_layers), *key_shape(pretrained.config))
        size = math.prod(self.memory_shape)
        self.memory = Projection(settings.meaning_size, size, settings.latent_scale, bias)  # W

    def latent_maps(self) -> list[nn.Module]:
        return [self.memory]

    def inject(self, latents: Tensor) -> dict[int, Tensor]:
        """h = W(z), cut into a slot for each layer: [sentences, key heads, head size]."""
        slots = self.memory(latents).unflatten(1, self.memory_shape).unbind(1)
        return dict(zip(self.injected_layers, slots, strict=True))

    def offsets(self, latents: Tensor) -> Tensor | None:
        """[sentences, ...]: what z adds to each token's state. The paper's LlaMaVAE adds nothing."""
        return None

    def hidden_states(self, latents: Tensor, inputs: Sequence[list[int]]) -> Tensor:
        """Decode whole sentences: [sentences, latent] in, [tokens, hidden] out."""
        packed = MemoryAttention(self.inject(latents), self.prefix_states, inputs, latents.device)
        offsets = self.offsets(latents)
        if offsets is not None:
            offsets = offsets.index_select(0, packed.sentence_of_token)[None]
        return self.run(packed.tokens, self.first_position + packed.positions, packed, offsets)[0]

    def start(self, latents: Tensor) -> Decoding:
        """Decode a token at a time, with the slots at the front of the cache."""
        cache = GrowingCache(self.inject(latents), self.prefix_states)
        return CachedDecoding(self, cache, self.offsets(latents))

    def run(self, tokens: Tensor, positions: Tensor, context: Context, offsets: Tensor | None) -> Tensor:
        """The language model's own forward pass, in which each layer calls `context.attend`."""
        return self.run_stock(self.embed(tokens), positions, context)


class MemoryAttention(PackedSentences):
    def __init__(
        self,
        slots: Mapping[int, Tensor],
        prefix: Mapping[int, KeysAndValues],
        inputs: Sequence[list[int]],
        device: torch.device,
    ) -> None:
        super().__init__(inputs, device)
        self.slots, self.prefix = slots, prefix

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, **options: Any) -> Tensor:
        """MultiHead(Q, [W(z); K], [W(z); V]), on [sentences, heads, tokens, head size]."""
        slot = self.slots[layer].unsqueeze(2) if layer in self.slots else None
        prefix_key, prefix_value = self.prefix.get(layer, (None, None))  # the paper has no prefix
        key = joined(slot, prefix_key, own=self.to_grid(key))
        value = joined(slot, prefix_value, own=self.to_grid(value))
        return self.from_grid(causal_attention(self.to_grid(query), key, value, **options))


class FrozenDecoder(MemoryDecoder):
    def __init__(
        self, pretrained: LanguageModel, settings: LlamaVaeSettings, first_injected: int = 0
    ) -> None:
        pretrained.model.requires_grad_(False)
        super().__init__(pretrained, settings, bias=True, first_injected=first_injected)

    def train(self, mode: bool = True) -> Self:
        """The frozen model's dropout stays off."""
        super().train(mode)
        without_dropout(self.model, mode)
        return self


def negative_elbo(result: Pass, settings: PretrainedVaeSettings, done: float) -> Loss:
    """-L_VAE = -log p(x | z) + β max[λ, KL(q(z | x) || p(z))]"""
    beta = cyclical_beta(done, settings.beta, settings.beta_cycles, settings.beta_hold, settings.beta_ramp)
    kl = thresholded_kl(result.posterior.kl(), settings.kl_threshold, settings.kl_threshold_on)
    return result.reconstruction + result.further_loss + (beta * kl).sum(), {"beta": beta}


def thresholded_kl(kl: Tensor, threshold: float, on: Literal["dimension", "total"]) -> Tensor:
    """max[λ, KL]: [sentences, latent] in, [sentences] out."""
    return kl.clamp(min=threshold).sum(dim=1) if on == "dimension" else kl.sum(dim=1).clamp(min=threshold)


def cyclical_beta(done: float, ceiling: float, cycles: int, hold: float, ramp: float) -> float:
    """Each cycle holds beta at zero, raises it linearly, then holds it at the ceiling."""
    phase = done * cycles % 1
    if phase < hold:
        return 0.0
    return ceiling * min((phase - hold) / ramp, 1.0) if ramp else ceiling
