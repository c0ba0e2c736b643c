"""A model's linear layers on a CPU, multiplied by oneDNN. Other models in the process are left alone."""

from collections.abc import Iterator
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

Model = TypeVar("Model", bound=nn.Module)

SMALLEST_PRODUCT = 4_000_000  # multiplications; below it, oneDNN's set-up costs more than it saves
USUAL_ROWS = 256
MOST_PACKED = 500_000_000
"""Weights. Packing keeps two more copies of each."""


def linear_layers(model: nn.Module) -> Iterator[tuple[nn.Module, str, Tensor, Tensor | None]]:
    """Each plain one's parent, name, [outputs, inputs] weight and bias, if it is on a CPU."""
    for parent in model.modules():
        for name, child in list(parent.named_children()):
            layer: Any = child
            kind = type(child).__name__  # which spares the imports; GPT-2 has Conv1D
            if kind in ("Linear", "Stored", "Conv1D") and layer.weight.is_cpu:
                yield parent, name, layer.weight.T if kind == "Conv1D" else layer.weight, layer.bias


def for_inference(model: Model) -> Model:
    """The model, with faster products in float32. It cannot be trained or moved afterwards."""
    for parent, name, weight, bias in linear_layers(model):
        setattr(parent, name, Float32Linear(weight, bias))
    return model


def pack_frozen(model: nn.Module, dtype: torch.dtype) -> None:
    """For training: frozen weights are rounded and laid out once, and not for each product."""
    if sum(weight.numel() for weight in model.parameters()) > MOST_PACKED:
        return
    for parent, name, weight, bias in linear_layers(model):
        if not weight.requires_grad:
            packs = dtype == torch.bfloat16 and torch.backends.mkldnn.is_available()
            setattr(parent, name, (PackedLinear if packs else Float32Linear)(weight, bias))


def float32_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """torch gives float32 products to MKL, which leaves an AMD's AVX-512 unused and takes twice as long."""
    features = torch.cpu.get_capabilities()
    gains = (
        features.get("avx512_f")
        and features.get("sse4a")  # which only AMD has
        and inputs.is_cpu
        and inputs.numel() * len(weight) >= SMALLEST_PRODUCT
        and not (torch.is_grad_enabled() and (inputs.requires_grad or weight.requires_grad))
        and not torch.is_autocast_enabled("cpu")
    )
    return _by_onednn(inputs, weight, bias) if gains else functional.linear(inputs, weight, bias)


def _by_onednn(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


class Float32Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.weight, self.bias = weight.detach().float(), None if bias is None else bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        return float32_linear(inputs, self.weight, self.bias)


class PackedLinear(nn.Module):
    """In bfloat16. A gradient goes back through it, and none to its weight."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.weight, self.bias = (
            weight.detach().bfloat16(),
            None if bias is None else bias.detach().bfloat16(),
        )
        self.packed: dict[bool, Tensor] = {}

    def forward(self, inputs: Tensor) -> Tensor:
        return _PackedProduct.apply(inputs.bfloat16(), self)

    def product(self, inputs: Tensor, back: bool) -> Tensor:
        if back not in self.packed:
            weight = (self.weight.T if back else self.weight).contiguous()
            self.packed[back] = torch.ops.mkldnn._reorder_linear_weight(weight, USUAL_ROWS)
        return _by_onednn(inputs, self.packed[back], None if back else self.bias)


class _PackedProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, layer: PackedLinear) -> Tensor:
        ctx.layer = layer
        return layer.product(inputs, back=False)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return ctx.layer.product(gradients[0], back=True), None
