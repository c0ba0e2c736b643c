"""Layers around weights that are already loaded."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Stored(nn.Linear):
    """The weight stays in its file's type, since a speed-up soon gives it the form that it needs."""

    def __init__(self, weight: Tensor) -> None:
        nn.Module.__init__(self)
        self.out_features, self.in_features = weight.shape
        self.weight = nn.Parameter(weight)
        self.register_parameter("bias", None)

    def forward(self, input: Tensor) -> Tensor:
        return functional.linear(input, self.weight.to(input.dtype))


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
