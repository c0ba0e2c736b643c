"""What `use_int8` puts in place of a stock model's modules.

Around 8-bit products, a decoding step's other calls would take most of the time, so they are compiled.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from latentext.vae.fast import kernels
from latentext.vae.injection import Opening

SPARE_SLOTS = 8
SAME_INPUT_AS = {"k_proj": "q_proj", "v_proj": "q_proj", "up_proj": "gate_proj"}


class Int8Matrix:
    """[outputs, inputs]. It passes no gradient."""

    def __init__(self, weight: Tensor) -> None:
        integers, self.steps = kernels.quantised(_array(weight))
        self.integers = torch.from_numpy(integers).T

    def __call__(self, inputs: Tensor) -> Tensor:
        integers, steps = kernels.quantised(_array(inputs).reshape(-1, inputs.shape[-1]))
        products = torch._int_mm(torch.from_numpy(integers), self.integers).numpy()
        return torch.from_numpy(kernels.rescaled(products, steps, self.steps).reshape(*inputs.shape[:-1], -1))


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().float().contiguous().numpy()


class CompiledCache:
    """`GrowingCache` for a CPU: it writes in place, and attends in one call."""

    def __init__(self, opening: Opening) -> None:
        self.opening = opening
        # Keys and values with room to grow, and their length.
        self.layers: dict[int, tuple[list[np.ndarray], int]] = {}

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor, **options: Any) -> Tensor:
        if layer in self.layers:
            cached, length = self.layers[layer]
            if length == cached[0].shape[2]:
                cached = list(map(_with_room, cached))
            cached[0][:, :, length], cached[1][:, :, length] = key.numpy()[:, :, 0], value.numpy()[:, :, 0]
            length += 1
        else:
            first = self.opening.before(layer, (key, value))
            cached, length = [_with_room(each.numpy()) for each in first], first[0].shape[2]
        self.layers[layer] = cached, length
        keys, values = cached
        output = kernels.attended(_array(query[:, :, 0]), keys, values, length, options["scale"])
        return torch.from_numpy(output[:, None])

    def select(self, rows: Tensor) -> None:
        for cached, _ in self.layers.values():
            cached[:] = [states[rows.numpy()] for states in cached]


def _with_room(states: np.ndarray) -> np.ndarray:
    sentences, heads, length, size = states.shape
    larger = np.empty((sentences, heads, length + SPARE_SLOTS, size), np.float32)
    larger[:, :, :length] = states
    return larger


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


class _CompiledNorm(nn.Module):
    def __init__(self, stock: Any) -> None:
        super().__init__()
        self.factors, self.epsilon = _array(stock.weight), stock.variance_epsilon

    def forward(self, inputs: Tensor) -> Tensor:
        rows = _array(inputs).reshape(-1, inputs.shape[-1])
        return torch.from_numpy(kernels.rms_normed(rows, self.factors, self.epsilon).reshape(inputs.shape))


def compile_norms(layer: nn.Module) -> None:
    """Those that compute what Llama's do. Gemma's has another formula, and GPT-2's is one call already."""
    for name, child in layer.named_children():
        if type(child).__name__.endswith("RMSNorm") and "variance_epsilon" in vars(child):
            compiled = _CompiledNorm(child)
            probe = torch.linspace(-1, 2, len(compiled.factors))[None]
            if torch.allclose(compiled(probe), child(probe), rtol=1e-3, atol=1e-6):
                setattr(layer, name, compiled)
