"""Products with frozen weights in 8-bit integers, which some CPUs do three times as fast as in float32."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

LARGEST = 127
ROWS_AT_ONCE = 4096
SAME_INPUT_AS = {"k_proj": "q_proj", "v_proj": "q_proj", "up_proj": "gate_proj"}


def quantised(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Each row with a step of its own, so that none depends on the others."""
    step = rows.abs().amax(dim=-1, keepdim=True).clamp_(min=1e-12).div_(LARGEST)
    return (rows / step).round_().to(torch.int8), step


class Int8Matrix:
    """[outputs, inputs]. It passes no gradient."""

    def __init__(self, weight: Tensor) -> None:
        parts = [quantised(rows.float()) for rows in weight.detach().split(ROWS_AT_ONCE)]
        self.integers, self.steps = (torch.cat(each).T for each in zip(*parts, strict=True))

    def __call__(self, inputs: Tensor) -> Tensor:
        integers, steps = quantised(inputs.reshape(-1, inputs.shape[-1]).float())
        products = torch._int_mm(integers, self.integers).float().mul_(steps).mul_(self.steps)
        return products.view(*inputs.shape[:-1], -1)


class _Stack:
    """Matrices that multiply one input, such as a layer's for queries, keys and values, do so together."""

    def __init__(self, weights: list[Tensor]) -> None:
        self.matrix, self.sizes = Int8Matrix(torch.cat(weights)), [len(weight) for weight in weights]
        self.waiting: dict[int, Tensor] = {}

    def product(self, part: int, inputs: Tensor) -> Tensor:
        if part not in self.waiting:
            self.waiting = dict(enumerate(self.matrix(inputs).split_with_sizes(self.sizes, dim=-1)))
        return self.waiting.pop(part)


class _Int8Linear(nn.Module):
    def __init__(self, stack: _Stack, part: int, bias: Tensor | None) -> None:
        super().__init__()
        self.stack, self.part, self.bias = stack, part, bias

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = self.stack.product(self.part, inputs)
        return outputs if self.bias is None else outputs + self.bias


def quantise_layer(layer: nn.Module) -> None:
    """Replace the matrices of a stock decoder layer."""
    for parent in list(layer.modules()):
        groups: dict[str, dict[str, Any]] = {}
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear | Conv1D):
                groups.setdefault(SAME_INPUT_AS.get(name, name), {})[name] = child
        for group in groups.values():
            stack = _Stack(
                [each.weight.T if isinstance(each, Conv1D) else each.weight for each in group.values()]
            )
            for part, (name, child) in enumerate(group.items()):
                setattr(parent, name, _Int8Linear(stack, part, child.bias))
