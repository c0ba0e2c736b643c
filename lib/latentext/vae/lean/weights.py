"""Layers around weights that are already loaded."""

import torch
from torch import Tensor, nn


def embedding(weight: Tensor) -> nn.Embedding:
    return nn.Embedding.from_pretrained(weight, freeze=False)


class Norm(nn.Module):
    def __init__(self, weight: Tensor, epsilon: float) -> None:
        super().__init__()
        self.weight, self.epsilon = nn.Parameter(weight.float()), epsilon

    def forward(self, hidden: Tensor) -> Tensor:
        return torch.rms_norm(hidden, self.weight.shape, self.weight, self.epsilon)


def group(**modules: nn.Module) -> nn.ModuleDict:
    return nn.ModuleDict(modules)
