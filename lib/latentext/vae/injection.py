"""Attention over [W(z); K], [W(z); V], plugged into stock Hugging Face models.

A model whose attention function is `attend_in_context` hands each layer's queries, keys and values to
the `context` given to its forward call. The contexts here hold the memory slots and the key/value cache.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional

SPARE_SLOTS = 12

KeysAndValues = tuple[Tensor, Tensor]  # each [sentences, key heads, slots, head size]


class Context(Protocol):
    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, **options: Any) -> Tensor:
        """[batch, heads, tokens, head size] in; [batch, tokens, heads, head size] out."""


def attend_in_context(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    context: Context,
    scaling: float,
    dropout: float = 0.0,
    softcap: float | None = None,
    s_aux: Tensor | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    if attention_mask is not None or softcap is not None or s_aux is not None:
        raise NotImplementedError("its attention has a mask, a cap or sinks of its own")
    # On sequences this short, the CPU's bfloat16 attention is several times slower than float32.
    dtype = torch.float32 if value.is_cpu else value.dtype
    query, key, value = query.to(dtype), key.to(dtype), value.to(dtype)
    return context.attend(module.layer_idx, query, key, value, scale=scaling, dropout=dropout), None


class Projection(nn.Linear):
    """Carries z into the decoder. It starts at zero, so that training starts from fluent text."""

    def __init__(self, latent_size: int, size: int, scale: float, bias: bool) -> None:
        super().__init__(latent_size, size, bias=bias)
        self.scale = scale

    def reset_parameters(self) -> None:
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input * self.scale)


def _grouped_attention(query: Tensor, key: Tensor, value: Tensor, scale: float, dropout: float) -> Tensor:
    """Causal, with the queries at the last positions.

    Query heads that share a key head are stacked as extra rows, so keys are never repeated.
    Written out, because the fused kernels are built for long sequences and are slower on sentences.
    """
    sentences, heads, length, size = query.shape
    with torch.autocast(query.device.type, enabled=False):
        scores = (query.reshape(sentences, key.shape[1], -1, size) @ key.mT).mul_(scale)
        if length > 1:
            future = scores.new_full((length, key.shape[2]), -torch.inf).triu(key.shape[2] - length + 1)
            scores += future.repeat(heads // key.shape[1], 1)
        output = functional.dropout(scores.softmax(dim=-1), dropout) @ value
    return output.reshape(sentences, heads, length, size).transpose(1, 2)


class Opening(NamedTuple):
    """What precedes each sentence: its memory slot, in the layers that have one, then the shared prefix."""

    sentences: int
    slots: Mapping[int, Tensor]  # by layer, each [sentences, key heads, head size]
    prefix: Mapping[int, KeysAndValues]

    def before(self, layer: int, own: KeysAndValues) -> list[Tensor]:
        """The sentences' own keys and values, each with the opening's in front."""
        slot = [self.slots[layer].unsqueeze(2)] if layer in self.slots else []
        joined = []
        for part, states in enumerate(own):
            shared = [self.prefix[layer][part].expand(self.sentences, -1, -1, -1)] if self.prefix else []
            joined.append(torch.cat([*(each.to(states.dtype) for each in (*slot, *shared)), states], dim=2))
        return joined


class PrefixRecorder:
    """Plain causal attention that keeps each layer's keys and values."""

    def __init__(self) -> None:
        self.layers: dict[int, KeysAndValues] = {}

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, **options: Any) -> Tensor:
        self.layers[layer] = key, value
        return _grouped_attention(query, key, value, **options)


class PackedSentences:
    """Whole sentences laid end to end in one row, so that no weight is ever multiplied by padding.

    Only the attention scores are computed on a [sentences, longest] grid. The causal mask hides its
    spare cells, which all lie after the last real token.
    """

    def __init__(self, opening: Opening, inputs: Sequence[list[int]], device: torch.device) -> None:
        self.opening, self.inputs = opening, inputs
        lengths = [len(tokens) for tokens in inputs]
        self.grid_shape = (len(lengths), max(lengths))
        real = torch.arange(max(lengths), device=device) < torch.tensor(lengths, device=device)[:, None]
        self.sentence_of_token, offset_of_token = real.nonzero(as_tuple=True)
        self.cell_of_token = self.sentence_of_token * max(lengths) + offset_of_token
        self.token_of_cell = real.flatten().cumsum(0) - 1
        self.tokens = torch.tensor([[token for tokens in inputs for token in tokens]], device=device)
        self.positions = offset_of_token[None]  # each token's, within its sentence

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, **options: Any) -> Tensor:
        key, value = self.opening.before(layer, (self._to_grid(key), self._to_grid(value)))
        output = _grouped_attention(self._to_grid(query), key, value, **options)
        return output.flatten(0, 1).index_select(0, self.cell_of_token)[None]

    def _to_grid(self, states: Tensor) -> Tensor:
        """[1, heads, tokens, size] -> [sentences, heads, longest, size]"""
        cells = states[0].transpose(0, 1).index_select(0, self.token_of_cell)
        return cells.unflatten(0, self.grid_shape).transpose(1, 2)


class GrowingCache:
    """One new token per sentence at a time. It is written in place, so no gradient passes.

    The prefix is kept once for all sentences, since reading the cache takes longer than computing with it.
    """

    def __init__(self, opening: Opening) -> None:
        self.opening = opening
        self.layers: dict[int, Tensor] = {}  # each [keys or values, sentences, key heads, room, head size]
        self.lengths: dict[int, int] = {}

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, **options: Any) -> Tensor:
        keys, values = self._extended(layer, key, value)
        with torch.autocast(query.device.type, enabled=False):
            # [sentences, key heads, group, size]
            grouped = query.reshape(*key.shape[:2], -1, key.shape[3]) * options["scale"]
            scores = grouped @ keys.mT
            if not self.opening.prefix:
                output = scores.softmax(dim=3) @ values
            else:
                prefix_keys, prefix_values = self.opening.prefix[layer]
                shared = _times_shared(grouped, prefix_keys.mT)
                own, shared = (
                    torch.cat([scores, shared], dim=3).softmax(dim=3).tensor_split([keys.shape[2]], dim=3)
                )
                output = (own @ values).add_(_times_shared(shared, prefix_values))
        return output.view(len(query), 1, query.shape[1], -1)

    def _extended(self, layer: int, key: Tensor, value: Tensor) -> Tensor:
        if layer not in self.layers:
            self.layers[layer] = key.new_empty(2, *key.shape[:2], SPARE_SLOTS, key.shape[3])
            self.lengths[layer] = int(layer in self.opening.slots)
            if self.lengths[layer]:
                self.layers[layer][:, :, :, 0] = self.opening.slots[layer]
        cached, place = self.layers[layer], self.lengths[layer]
        if place == cached.shape[3]:
            cached = self.layers[layer] = functional.pad(cached, (0, 0, 0, SPARE_SLOTS))
        self.lengths[layer] = place + 1
        torch.stack([key, value], out=cached.narrow(3, place, 1))
        return cached.narrow(3, 0, place + 1)

    def select(self, rows: Tensor) -> None:
        """Go on with these sentences only. A row may repeat."""
        for layer, cached in self.layers.items():
            self.layers[layer] = cached.index_select(1, rows)


def _times_shared(rows: Tensor, matrices: Tensor) -> Tensor:
    """[sentences, key heads, group, n] by [1, key heads, n, m], without a copy of that for each sentence."""
    product = torch.bmm(rows.transpose(0, 1).flatten(1, 2), matrices[0].to(rows.dtype))
    return product.unflatten(1, (len(rows), -1)).transpose(0, 1)
