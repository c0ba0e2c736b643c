"""Cross-entropy from hidden states, a few rows of logits at a time."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

LOGITS_AT_ONCE = 2**23


class Sampler:
    """One step's vocabulary: its targets, the commonest tokens, and a draw that stands for the rest."""

    def __init__(self, sentences: Iterable[list[int]], vocabulary_size: int, common: int) -> None:
        seen = torch.tensor([token for tokens in sentences for token in tokens], dtype=torch.long)
        order = seen.bincount(minlength=vocabulary_size).argsort(descending=True, stable=True)
        self.common = torch.zeros(vocabulary_size, dtype=torch.bool).index_fill_(0, order[:common], True)
        self.draws = max(common // 2, 1)

    def draw(self, targets: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The tokens, what their logits need for an unbiased softmax sum, and the targets' columns."""
        certain = self.common.index_fill(0, targets.cpu(), True)
        kept, rest = certain.nonzero()[:, 0], (~certain).nonzero()[:, 0]
        drawn = rest[torch.randperm(len(rest))[: self.draws]]
        correction = torch.zeros(len(kept) + len(drawn), device=targets.device)
        correction[len(kept) :] = math.log(max(len(rest) / self.draws, 1))
        tokens = torch.cat([kept, drawn]).to(targets.device)
        return tokens, correction, torch.searchsorted(tokens[: len(kept)], targets)


def total_loss(hidden: Tensor, weight: Tensor, bias: Tensor | None, targets: Tensor) -> Tensor:
    """[tokens, hidden] and [vocabulary, hidden] in. Gradients are taken at once, so no logits are kept."""
    return _TotalLoss.apply(hidden, weight, bias, targets)


def logits(hidden: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    scores = functional.linear(hidden, weight).float()
    return scores if bias is None else scores.add_(bias)


def chunks(hidden: Tensor, weight: Tensor) -> list[slice]:
    return _even_slices(len(hidden), -(-len(hidden) * len(weight) // LOGITS_AT_ONCE))


def _even_slices(length: int, count: int) -> list[slice]:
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
        for rows in chunks(hidden, weight):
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
