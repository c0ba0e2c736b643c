"""The decoder's lower layers see neither z nor a trained weight, so one pass serves every epoch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from latentext.runtime.progress import progress
from latentext.vae.llamavae import MemoryAttention
from latentext.vae.network import Network

if TYPE_CHECKING:
    from latentext.vae.additions.extended import ExtendedDecoder

SENTENCES_AT_ONCE = 48
STATE_BYTES = 2**31

States = dict[tuple[int, ...], Tensor]  # a sentence's input tokens -> [tokens, hidden]


@contextmanager
def remembered_lower_layers(network: Network, sentences: Sequence[str], rows: np.ndarray) -> Iterator[bool]:
    """If the run repeats sentences and their states fit in memory. Yields whether they are remembered."""
    inputs = _worth_remembering(network, sentences, rows)
    if not inputs:
        yield False
        return
    decoder = cast("ExtendedDecoder", network.decoder)  # no other has fixed layers
    states, fixed = _lower_states(network, decoder, inputs), decoder.fixed_layers()
    recalling = {
        index: partial(_recall, states, layer, index == len(fixed) - 1) for index, layer in enumerate(fixed)
    }
    with _standing_in(decoder.stock_layers(), recalling):
        yield True


def _worth_remembering(network: Network, sentences: Sequence[str], rows: np.ndarray) -> list[list[int]]:
    decoder, distinct = network.decoder, np.unique(rows)
    if len(distinct) == len(rows) or not decoder.fixed_layers():
        return []
    room = STATE_BYTES // (4 * decoder.head()[0].shape[1])  # in tokens
    tokenized = decoder.tokenize([sentences[row] for row in distinct[:room]])
    inputs = [[decoder.start_token, *tokens] for tokens in sorted(tokenized, key=len)]
    return inputs if sum(map(len, inputs)) < room else []


@torch.no_grad()
def _lower_states(network: Network, decoder: "ExtendedDecoder", inputs: list[list[int]]) -> States:
    """All at the start and in a fixed order, so that a resumed run has the same states to the last bit."""
    states: States = {}

    def record(hidden: Tensor, *_: Any, context: MemoryAttention, **__: Any) -> Tensor:
        parts = hidden[0].cpu().split(list(map(len, context.inputs)))
        states.update(zip(map(tuple, context.inputs), parts, strict=True))
        return hidden

    first, *others = decoder.injected_layers
    with network.precision():
        prefix = decoder.prefix_states  # while the upper layers are still in place
        with _standing_in(decoder.stock_layers(), {first: record} | dict.fromkeys(others, _skip)):
            for start in progress(range(0, len(inputs), SENTENCES_AT_ONCE), "lower layers", unit="batch"):
                part = inputs[start : start + SENTENCES_AT_ONCE]
                packed = MemoryAttention({}, prefix, part, network.device)
                decoder.run(packed.tokens, decoder.first_position + packed.positions, packed, None)
    return states


def _skip(hidden: Tensor, *_: Any, **__: Any) -> Tensor:
    return hidden


def _recall(
    states: States, layer: nn.Module, last: bool, hidden: Tensor, *more: Any, **options: Any
) -> Tensor:
    keys = list(map(tuple, options["context"].inputs))
    if not all(key in states for key in keys):  # as in validation
        return layer(hidden, *more, **options)
    return torch.cat([states[key] for key in keys])[None].to(hidden.device) if last else hidden


class _StandIn(nn.Module):
    def __init__(self, function: Callable[..., Tensor]) -> None:
        super().__init__()
        self.forward = function


@contextmanager
def _standing_in(layers: nn.ModuleList, functions: Mapping[int, Callable[..., Tensor]]) -> Iterator[None]:
    """The stock model calls these functions in place of the layers with their numbers."""
    originals = {index: layers[index] for index in functions}
    try:
        for index, function in functions.items():
            layers[index] = _StandIn(function)
        yield
    finally:
        for index, layer in originals.items():
            layers[index] = layer
