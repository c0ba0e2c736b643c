"""Optimus (Li et al., 2020): BERT, a Gaussian z, and GPT-2, all trained.

- BERT's pooled output gives the mean and variance of z (`latent.GaussianLayer`).
- z reaches GPT-2 twice, by two linear maps without bias: as a memory slot in each layer's attention
  (`injection`), and added to every token's embedding.
- The loss is the cross-entropy plus β max(λ, KL), with β rising in cycles (`objectives.CyclicalElbo`).
"""

import torch
from torch import Tensor, nn

from latentext.vae.encoders import BertEncoder
from latentext.vae.injection import Context, Projection
from latentext.vae.language_model import LanguageModel, MemoryDecoder
from latentext.vae.network import Network
from latentext.vae.settings import OptimusSettings
from latentext.vae.stock import load_language_model


class OptimusDecoder(MemoryDecoder):
    def __init__(self, pretrained: LanguageModel, settings: OptimusSettings, dtype: torch.dtype) -> None:
        """`dtype` is for the embeddings, if they are frozen."""
        super().__init__(pretrained, settings)
        size, scale = settings.latent_size, settings.latent_scale
        self.memory = Projection(size, self.memory_size, scale, bias=False)
        self.embedding_offset = Projection(
            size, pretrained.config.hidden_size, scale * settings.embedding_scale, bias=False
        )
        if not settings.tune_embeddings:
            for weight in self.embedding_weights():
                weight.data = weight.data.to(dtype)

    def latent_maps(self) -> list[nn.Module]:
        return [self.memory, self.embedding_offset]

    def offsets(self, latents: Tensor) -> Tensor:
        return self.embedding_offset(latents)

    def run(self, tokens: Tensor, positions: Tensor, context: Context, offsets: Tensor | None) -> Tensor:
        assert offsets is not None
        return self.run_stock(self.embed(tokens) + offsets, positions, context)


class Optimus(Network):
    settings: OptimusSettings

    def build_encoder(self) -> BertEncoder:
        encoder = BertEncoder(self.blueprint.backbones["encoder"], self.settings.pooling)
        encoder.model.get_input_embeddings().requires_grad_(self.settings.tune_embeddings)
        return encoder

    def build_decoder(self) -> OptimusDecoder:
        pretrained = load_language_model(self.blueprint.backbones["decoder"], torch.float32)
        return OptimusDecoder(pretrained, self.settings, self.dtype)
