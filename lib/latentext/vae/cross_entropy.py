"""Cross-entropy from hidden states, a few rows of logits at a time."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from latentext.runtime.products import linear

LOGITS_AT_ONCE = 2**23


class Softmax(NamedTuple):
    """An output layer, and the row of it that is right at each position."""

    weight: Tensor
    bias: Tensor | None
    targets: Tensor
    tokens: Tensor | None = None  # the token of each row, if they are not the whole vocabulary


def sentence_losses(
    logits_of: Callable[[slice], Tensor], softmax: Softmax, sentences: Sequence[list[int]]
) -> Tensor:
    """`logits_of` takes positions among all the sentences' tokens and ends."""
    targets = softmax.targets
    losses = torch.empty(len(targets), device=targets.device)
    for rows in _chunks(len(targets), len(softmax.weight)):
        losses[rows] = functional.cross_entropy(logits_of(rows), targets[rows], reduction="none")
    return torch.stack([part.sum() for part in losses.split([len(tokens) + 1 for tokens in sentences])])


def logits(hidden: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    scores = linear(hidden, weight).float()
    return scores if bias is None else scores.add_(bias)


def _chunks(length: int, vocabulary_size: int) -> list[slice]:
    """As few as `LOGITS_AT_ONCE` allows, of even size."""
    count = -(-length * vocabulary_size // LOGITS_AT_ONCE)
    size = -(-length // count)
    return [slice(start, start + size) for start in range(0, length, size)]
