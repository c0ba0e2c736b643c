"""Llama's decoder, with as much of transformers' interface as `PretrainedDecoder` uses."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from latentext.runtime.products import CpuLinear
from latentext.vae.injection import Context
from latentext.vae.lean.weights import Norm, embedding


class Config(SimpleNamespace):
    def to_dict(self) -> dict[str, Any]:
        return vars(self)

    def get_text_config(self) -> "Config":
        return self


class Layer(nn.Module):
    """Matrices that multiply the same input are stacked."""

    def __init__(self, index: int, config: Config, weights: Mapping[str, Tensor]) -> None:
        super().__init__()

        def own(name: str) -> Tensor:
            return weights[f"model.layers.{index}.{name}.weight"]

        def stacked(part: str, *names: str) -> nn.Linear:
            matrices = [own(f"{part}.{name}_proj") for name in names]
            return CpuLinear(torch.cat(matrices) if names[1:] else matrices[0])

        self.index, self.head_size = index, config.head_dim
        self.heads = [config.num_attention_heads, config.num_key_value_heads]
        self.attention_norm = Norm(own("input_layernorm"), config.rms_norm_eps)
        self.attention_in, self.attention_out = stacked("self_attn", *"qkv"), stacked("self_attn", "o")
        self.mlp_norm = Norm(own("post_attention_layernorm"), config.rms_norm_eps)
        self.mlp_in, self.mlp_out = stacked("mlp", "gate", "up"), stacked("mlp", "down")

    def forward(self, hidden: Tensor, *, turn: tuple[Tensor, Tensor], context: Context, **_: Any) -> Tensor:
        states = self.attention_in(self.attention_norm(hidden)).float().unflatten(2, (-1, self.head_size))
        placed, value = states.split([sum(self.heads), self.heads[1]], dim=2)
        placed = torch.addcmul(placed * turn[0], placed.roll(self.head_size // 2, dims=3), turn[1])
        query, key = placed.transpose(1, 2).split(self.heads, dim=1)
        attended = context.attend(
            self.index, query, key, value.transpose(1, 2), scale=self.head_size**-0.5, dropout=0.0
        )
        hidden = hidden + self.attention_out(attended.flatten(2))
        gate, up = self.mlp_in(self.mlp_norm(hidden)).chunk(2, dim=2)
        return hidden + self.mlp_out(functional.silu(gate) * up)


class Llama(nn.Module):
    device = torch.device("cpu")

    def __init__(self, config: Config, weights: Mapping[str, Tensor], dtype: torch.dtype) -> None:
        """`config.frequencies` are the stock model's rotary ones."""
        super().__init__()
        self.config, self.frequencies = config, torch.tensor(config.frequencies).repeat(2)
        self.signs = torch.tensor([-1.0, 1.0]).repeat_interleave(config.head_dim // 2)
        self.embeddings = embedding(weights["model.embed_tokens.weight"].to(dtype))
        self.layers = nn.ModuleList(
            Layer(index, config, weights) for index in range(config.num_hidden_layers)
        )
        self.norm = Norm(weights["model.norm.weight"], config.rms_norm_eps)
        tied = config.tie_word_embeddings
        self.head = self.embeddings if tied else CpuLinear(weights["lm_head.weight"].to(dtype))

    def get_input_embeddings(self) -> nn.Module:
        return self.embeddings

    def get_output_embeddings(self) -> nn.Module:
        return self.head

    def get_decoder(self) -> nn.Module:
        return self

    def forward(self, inputs_embeds: Tensor, position_ids: Tensor, **for_layers: Any) -> SimpleNamespace:
        angles = position_ids[..., None, None] * self.frequencies  # [rows, tokens, 1, head size]
        hidden, turn = inputs_embeds, (angles.cos(), angles.sin() * self.signs)
        for layer in self.layers:
            hidden = layer(hidden, turn=turn, **for_layers)
        return SimpleNamespace(last_hidden_state=self.norm(hidden))
