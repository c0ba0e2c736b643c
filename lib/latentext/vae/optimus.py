"""Optimus (Li et al., 2020): BERT, a Gaussian z, and GPT-2, all trained.

It has the memory slots and the loss of llamavae.py, and also adds a map of z to every token's embedding.
"""

from collections.abc import Sequence
from typing import Any, Literal

import torch
from torch import Tensor, nn

from latentext.errors import LatentextError
from latentext.storage.backbones import SAFE_LOADING, Backbone, loading
from latentext.vae.encoders import token_counts
from latentext.vae.injection import Context
from latentext.vae.language_model import LanguageModel, Projection
from latentext.vae.llamavae import MemoryDecoder, negative_elbo
from latentext.vae.network import Loss, Network, Pass
from latentext.vae.parts import Encoder
from latentext.vae.settings import OptimusSettings


class Optimus(Network):
    settings: OptimusSettings

    def build_encoder(self) -> Encoder:
        encoder = BertEncoder(self.blueprint.backbones["encoder"], self.settings.pooling)
        encoder.model.get_input_embeddings().requires_grad_(self.settings.tune_embeddings)
        return encoder

    def build_decoder(self) -> MemoryDecoder:
        from latentext.vae.stock import load_language_model  # late, as transformers takes seconds to import

        pretrained = load_language_model(self.blueprint.backbones["decoder"], torch.float32)
        return OptimusDecoder(pretrained, self.settings, self.dtype)

    def forward(self, texts: list[str], targets: list[list[int]]) -> Pass:
        posterior = self.latent(self.encoder(texts))  # q(z | x), from [sentences, features]
        latents = posterior.sample()  # z: [sentences, latent]
        return Pass(posterior, latents, *self.decoder.training_losses(latents, targets))  # -log p(x | z)

    def loss(self, result: Pass, done: float) -> Loss:
        """-log p(x | z) + β max[λ, KL], with β in cycles."""
        return negative_elbo(result, self.settings, done)


class BertEncoder(Encoder):
    """A BERT-like model, pooled."""

    def __init__(self, backbone: Backbone, pooling: Literal["cls", "mean"]) -> None:
        from transformers import AutoModel, AutoTokenizer

        super().__init__()
        with loading(backbone) as folder:
            self.tokenizer = AutoTokenizer.from_pretrained(folder)
            self.model = AutoModel.from_pretrained(folder, dtype=torch.float32, **SAFE_LOADING)
        config = self.model.config
        if config.is_encoder_decoder or not hasattr(config, "max_position_embeddings"):
            raise LatentextError(
                f"encoder '{backbone.name}' is a {config.model_type} model; Optimus needs one like BERT"
            )
        if pooling == "cls" and _reads_left_to_right(self.model):
            raise LatentextError(
                f"'{backbone.name}' is not an encoder: its first token sees none of the sentence; "
                "name a model like BERT, or set pooling: mean"
            )
        self.pooling = pooling
        self.size = config.hidden_size
        self.max_tokens = min(config.max_position_embeddings, self.tokenizer.model_max_length)

    def lengths(self, texts: Sequence[str]) -> list[int]:
        return token_counts(self.tokenizer, texts)

    def encode_equal_lengths(self, texts: Sequence[str]) -> Tensor:
        tokens = torch.tensor(self.tokenizer(list(texts))["input_ids"], device=self.model.device)
        if not tokens.numel():
            return torch.zeros(len(texts), self.size, device=self.model.device)
        output = self.model(tokens)  # last_hidden_state: [sentences, tokens, features]
        if self.pooling == "mean":
            return output.last_hidden_state.mean(dim=1)
        return output.get("pooler_output", output.last_hidden_state[:, 0])


@torch.no_grad()
def _reads_left_to_right(model: Any) -> bool:
    one, other = model(torch.tensor([[5, 6], [5, 7]])).last_hidden_state[:, 0]
    return torch.allclose(one, other, atol=1e-6)


class OptimusDecoder(MemoryDecoder):
    def __init__(self, pretrained: LanguageModel, settings: OptimusSettings, dtype: torch.dtype) -> None:
        """`dtype` is for the embeddings, if they are frozen."""
        super().__init__(pretrained, settings, bias=False)
        width, scale = pretrained.config.hidden_size, settings.latent_scale * settings.embedding_scale
        self.embedding_offset = Projection(settings.latent_size, width, scale, bias=False)
        if not settings.tune_embeddings:
            for weight in self.embedding_weights():
                weight.data = weight.data.to(dtype)

    def latent_maps(self) -> list[nn.Module]:
        return [self.memory, self.embedding_offset]

    def offsets(self, latents: Tensor) -> Tensor:
        """z's second way in: [sentences, latent] -> [sentences, hidden]"""
        return self.embedding_offset(latents)

    def run(self, tokens: Tensor, positions: Tensor, context: Context, offsets: Tensor | None) -> Tensor:
        """GPT-2 on [rows, tokens, hidden]. Each layer attends over its slot through `context`."""
        assert offsets is not None
        return self.run_stock(self.embed(tokens) + offsets, positions, context)
