"""Training on a part of the vocabulary at each step."""

import math
from collections.abc import Iterable

import torch
from torch import Tensor

from latentext.vae.cross_entropy import Softmax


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

    def narrow(self, whole: Softmax) -> Softmax:
        tokens, correction, targets = self.draw(whole.targets)
        weight = whole.weight[tokens]
        return Softmax(
            weight, correction if whole.bias is None else whole.bias[tokens] + correction, targets, tokens
        )
