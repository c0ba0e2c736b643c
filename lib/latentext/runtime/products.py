"""A model's float32 products on a CPU, by oneDNN. Other models in the process are left alone."""

from collections.abc import Iterator
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

Model = TypeVar("Model", bound=nn.Module)

SMALLEST_PRODUCT = 500_000  # multiplications; below it, oneDNN's set-up costs more than it saves
_AMD_WITH_AVX512 = all(map(torch.cpu.get_capabilities().get, ("avx512_f", "sse4a")))


class CpuLinear(nn.Linear):
    """A linear layer around a weight that is already loaded, in any floating-point type."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        nn.Module.__init__(self)  # nn.Linear would make and fill a weight of its own
        self.out_features, self.in_features = weight.shape
        self.weight = nn.Parameter(weight)
        self.register_parameter("bias", None if bias is None else nn.Parameter(bias))

    def forward(self, input: Tensor) -> Tensor:
        weight = self.weight if torch.is_autocast_enabled("cpu") else self.weight.float()
        return linear(input, weight, self.bias)


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """torch gives float32 products to MKL, which leaves an AMD's AVX-512 unused and takes twice as long."""
    gains = (
        _AMD_WITH_AVX512
        and inputs.is_cpu
        and not torch.is_autocast_enabled("cpu")
        and inputs.numel() * len(weight) >= SMALLEST_PRODUCT
        and not (torch.is_grad_enabled() and (inputs.requires_grad or weight.requires_grad))
    )
    if gains:
        return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return functional.linear(inputs, weight, bias)


def linear_layers(model: nn.Module) -> Iterator[tuple[nn.Module, str, Tensor, Tensor | None]]:
    """Each plain one's parent, name, [outputs, inputs] weight and bias, if it is on a CPU."""
    for parent in model.modules():
        for name, child in list(parent.named_children()):
            layer: Any = child
            kind = type(child).__name__  # which spares the imports; GPT-2 has Conv1D
            if kind in ("Linear", "CpuLinear", "Conv1D") and layer.weight.is_cpu:
                yield parent, name, layer.weight.T if kind == "Conv1D" else layer.weight, layer.bias


def for_inference(model: Model) -> Model:
    """The model, with faster products in float32. It cannot be trained afterwards."""
    for parent, name, weight, bias in linear_layers(model):
        setattr(parent, name, CpuLinear(weight.detach().float().contiguous(), bias).requires_grad_(False))
    return model
