"""Our attention, plugged into stock Hugging Face models.

A model whose attention function is `attend_in_context` hands each layer's queries, keys and values to
the `context` given to its forward call. The one for training is `llamavae.MemoryAttention`.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import torch
from torch import Tensor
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


def causal_attention(query: Tensor, key: Tensor, value: Tensor, scale: float, dropout: float) -> Tensor:
    """Causal, with the queries at the last positions.

    Query heads that share a key head are stacked as extra rows, so keys are never repeated.
    """
    (sentences, heads, length, size), slots, seen = query.shape, key.shape[2], None
    if length > 1:
        seen = query.new_ones(length, slots, dtype=torch.bool).tril(slots - length)
        seen = seen.repeat(heads // key.shape[1], 1)
    stacked = query.reshape(sentences, key.shape[1], -1, size)
    with torch.autocast(query.device.type, enabled=False):
        output = functional.scaled_dot_product_attention(stacked, key, value, seen, dropout, scale=scale)
    return output.reshape(sentences, heads, length, size).transpose(1, 2)


class PrefixRecorder:
    """Causal attention that keeps each layer's keys and values. All rows may follow one `earlier` text."""

    def __init__(self, earlier: "PrefixRecorder | None" = None) -> None:
        self.layers: dict[int, KeysAndValues] = {}
        self.prefix: Mapping[int, KeysAndValues] = earlier.layers if earlier else {}
        self.start: int = earlier.length if earlier else 0
        self.length: int = self.start

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, **options: Any) -> Tensor:
        self.layers[layer], self.length = (key, value), self.start + key.shape[2]
        prefix_key, prefix_value = self.prefix.get(layer, (None, None))
        return causal_attention(
            query, joined(prefix_key, own=key), joined(prefix_value, own=value), **options
        )

    def branches(self, rows: list[int], places: list[int]) -> "GrowingCache":
        """For going on with these rows, each after so many of its own tokens."""
        cache, lengths = GrowingCache({}, self.prefix), torch.tensor(places)
        for layer, (key, value) in self.layers.items():
            cache.layers[layer] = torch.stack([key, value])[:, :, :, : lengths.max()][:, rows]
            cache.lengths[layer] = int(lengths.max())
        cache.unseen = (torch.arange(int(lengths.max())) >= lengths[:, None]).to(key.device)
        return cache


def joined(*before: Tensor | None, own: Tensor) -> Tensor:
    parts = [part.to(own.dtype).expand(len(own), -1, -1, -1) for part in before if part is not None]
    return torch.cat([*parts, own], dim=2)


class PackedSentences:
    """Whole sentences laid end to end in one row, so that no weight is ever multiplied by padding.

    Only the attention scores are computed on a [sentences, longest] grid. The causal mask hides its
    spare cells, which all lie after the last real token.
    """

    def __init__(self, inputs: Sequence[list[int]], device: torch.device) -> None:
        self.inputs = inputs
        lengths = [len(tokens) for tokens in inputs]
        self.grid_shape = (len(lengths), max(lengths))
        real = torch.arange(max(lengths), device=device) < torch.tensor(lengths, device=device)[:, None]
        self.sentence_of_token, offset_of_token = real.nonzero(as_tuple=True)
        self.cell_of_token = self.sentence_of_token * max(lengths) + offset_of_token
        self.token_of_cell = real.flatten().cumsum(0) - 1
        self.tokens = torch.tensor([[token for tokens in inputs for token in tokens]], device=device)
        self.positions = offset_of_token[None]  # each token's, within its sentence

    def to_grid(self, states: Tensor) -> Tensor:
        """[1, heads, tokens, size] -> [sentences, heads, longest, size]"""
        cells = states[0].transpose(0, 1).index_select(0, self.token_of_cell)
        return cells.unflatten(0, self.grid_shape).transpose(1, 2)

    def from_grid(self, output: Tensor) -> Tensor:
        """[sentences, longest, heads, size] -> [1, tokens, heads, size]"""
        return output.flatten(0, 1).index_select(0, self.cell_of_token)[None]


class GrowingCache:
    """One new token per sentence at a time. It is written in place, so no gradient passes.

    The prefix is kept once for all sentences, since reading the cache takes longer than computing with it.
    """

    def __init__(self, slots: Mapping[int, Tensor], prefix: Mapping[int, KeysAndValues]) -> None:
        self.slots, self.prefix = slots, prefix
        self.layers: dict[int, Tensor] = {}  # each [keys or values, sentences, key heads, room, head size]
        self.lengths: dict[int, int] = {}
        self.unseen: Tensor | None = None  # [sentences, first slots]: those that a sentence does not have

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, **options: Any) -> Tensor:
        keys, values = self._extended(layer, key, value)
        with torch.autocast(query.device.type, enabled=False):
            # [sentences, key heads, group, size]
            grouped = query.reshape(*key.shape[:2], -1, key.shape[3]) * options["scale"]
            scores = grouped @ keys.mT
            if self.unseen is not None:
                scores[..., : self.unseen.shape[1]].masked_fill_(self.unseen[:, None, None], -torch.inf)
            if not self.prefix:
                output = scores.softmax(dim=3) @ values
            else:
                prefix_keys, prefix_values = self.prefix[layer]
                shared = _times_shared(grouped, prefix_keys.mT)
                own, shared = (
                    torch.cat([scores, shared], dim=3).softmax(dim=3).tensor_split([keys.shape[2]], dim=3)
                )
                output = (own @ values).add_(_times_shared(shared, prefix_values))
        return output.view(len(query), 1, query.shape[1], -1)

    def _extended(self, layer: int, key: Tensor, value: Tensor) -> Tensor:
        if layer not in self.layers:
            self.layers[layer] = key.new_empty(2, *key.shape[:2], SPARE_SLOTS, key.shape[3])
            self.lengths[layer] = int(layer in self.slots)
            if self.lengths[layer]:
                self.layers[layer][:, :, :, 0] = self.slots[layer]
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
        self.unseen = None if self.unseen is None else self.unseen[rows]


def _times_shared(rows: Tensor, matrices: Tensor) -> Tensor:
    """[sentences, key heads, group, n] by [1, key heads, n, m], without a copy of that for each sentence."""
    product = torch.bmm(rows.transpose(0, 1).flatten(1, 2), matrices[0].to(rows.dtype))
    return product.unflatten(1, (len(rows), -1)).transpose(0, 1)
