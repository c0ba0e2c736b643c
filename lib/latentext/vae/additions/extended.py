"""LlaMaVAE with a style prefix, with z in the top layers only, and with shifts and adapters."""

from collections.abc import Sequence
from functools import cached_property, partial

import torch
from torch import Tensor, nn

from latentext.vae.additions.steering import Steering, make_steerable
from latentext.vae.injection import Context, KeysAndValues, PrefixRecorder
from latentext.vae.language_model import LanguageModel
from latentext.vae.llamavae import FrozenDecoder, LlamaVae
from latentext.vae.settings import LlamaVaeSettings


class ExtendedDecoder(FrozenDecoder):
    def __init__(
        self, pretrained: LanguageModel, settings: LlamaVaeSettings, style_prefix: Sequence[str]
    ) -> None:
        depth = pretrained.config.num_hidden_layers
        injected, steering = min(settings.injected_layers or depth, depth), None
        if settings.residual_scale or settings.adapter_size:
            sizes = settings.meaning_size, pretrained.config.hidden_size, injected
            steering = Steering(*sizes, settings.residual_scale, settings.adapter_size)
        super().__init__(pretrained, settings, first_injected=depth - injected)
        self.steering = steering
        if steering is not None:
            make_steerable(self.stock_layers()[-injected:])
        self._fixed_count = 0 if settings.tune_embeddings else depth - injected

        self.prefix_tokens = [
            token for tokens in self.tokenize(style_prefix) for token in (self.start_token, *tokens)
        ]
        if style_prefix and self.opening_token is not None:
            self.prefix_tokens.insert(0, self.opening_token)
        self.first_position += len(self.prefix_tokens)
        self.max_tokens -= len(self.prefix_tokens)

    def fixed_layers(self) -> list[nn.Module]:
        return list(self.stock_layers())[: self._fixed_count]

    def latent_maps(self) -> list[nn.Module]:
        shift = self.steering and self.steering.shift
        return [self.memory, shift] if shift else [self.memory]

    def offsets(self, latents: Tensor) -> Tensor | None:
        return None if self.steering is None else self.steering.shifts(latents)

    def run(self, tokens: Tensor, positions: Tensor, context: Context, offsets: Tensor | None) -> Tensor:
        if self.steering is None:
            return super().run(tokens, positions, context, offsets)
        return self.run_stock(
            self.embed(tokens), positions, context, steer=partial(self.steering, shifts=offsets)
        )

    @cached_property
    def prefix_states(self) -> dict[int, KeysAndValues]:
        """The prefix sees no memory and no trained weight, so it is computed once for all sentences."""
        if not self.prefix_tokens:
            return {}
        tokens, recorder = torch.tensor([self.prefix_tokens], device=self.model.device), PrefixRecorder()
        positions = 1 + torch.arange(tokens.shape[1], device=tokens.device)[None]
        with torch.no_grad():
            self.run_stock(self.embed(tokens), positions, recorder)
        states = {}
        for layer, (keys, values) in recorder.layers.items():
            # A model's first token draws most of its attention. Hidden, it leaves that to the memory slot,
            # which pays where the slot is z's only way in.
            first = int(layer in self.injected_layers and self.steering is None)
            states[layer] = keys[:, :, first:], values[:, :, first:]
        return states


class ExtendedLlamaVae(LlamaVae):
    def build_decoder(self) -> ExtendedDecoder:
        return ExtendedDecoder(self.load_pretrained_decoder(), self.settings, self.blueprint.style_prefix)
