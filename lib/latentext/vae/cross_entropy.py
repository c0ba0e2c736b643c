"""Cross-entropy from hidden states, a few rows of logits at a time."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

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
    return torch.stack([part.sum() for part in token_losses(logits_of, softmax, sentences)])


def token_losses(
    logits_of: Callable[[slice], Tensor], softmax: Softmax, sentences: Sequence[list[int]]
) -> list[Tensor]:
    """Of each sentence's tokens and its end. `logits_of` takes positions among all of those."""
    targets = softmax.targets
    losses = torch.empty(len(targets), device=targets.device)
    for rows in _chunks(len(targets), len(softmax.weight)):
        losses[rows] = functional.cross_entropy(logits_of(rows), targets[rows], reduction="none")
    return list(losses.split([len(tokens) + 1 for tokens in sentences]))


def total_loss(hidden: Tensor, weight: Tensor, bias: Tensor | None, targets: Tensor) -> Tensor:
    """[tokens, hidden] and [vocabulary, hidden] in. Gradients are taken at once, so no logits are kept."""
    return _TotalLoss.apply(hidden, weight, bias, targets)


def logits(hidden: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    scores = functional.linear(hidden, weight).float()
    return scores if bias is None else scores.add_(bias)


def _chunks(length: int, vocabulary_size: int) -> list[slice]:
    """As few as `LOGITS_AT_ONCE` allows, of even size."""
    count = -(-length * vocabulary_size // LOGITS_AT_ONCE)
    size = -(-length // count)
    return [slice(start, start + size) for start in range(0, length, size)]


class _TotalLoss(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, hidden: Tensor, weight: Tensor, bias: Tensor | None, targets: Tensor) -> Tensor:
        device = hidden.device.type
        dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else weight.dtype
        hidden_gradient = torch.empty_like(hidden)
        weight_gradient = torch.zeros_like(weight) if ctx.needs_input_grad[1] else None
        bias_gradient = torch.zeros_like(bias) if bias is not None and ctx.needs_input_grad[2] else None
        hidden, weight = hidden.to(dtype), weight.to(dtype)
        total = hidden.new_zeros((), dtype=torch.float32)
        for rows in _chunks(len(hidden), len(weight)):
            right = (torch.arange(len(targets[rows]), device=targets.device), targets[rows])
            log_probabilities = logits(hidden[rows], weight, bias).log_softmax(dim=1)
            total -= log_probabilities[right].sum()
            error = log_probabilities.exp_()  # becomes d loss / d logits
            error[right] -= 1
            if bias_gradient is not None:
                bias_gradient += error.sum(dim=0)
            error = error.to(dtype)
            hidden_gradient[rows] = error @ weight
            if weight_gradient is not None:
                weight_gradient += error.T @ hidden[rows]
        ctx.gradients = [hidden_gradient, weight_gradient, bias_gradient]
        return total

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        gradients, ctx.gradients = ctx.gradients, None
        return *(None if gradient is None else gradient.mul_(outer[0]) for gradient in gradients), None
