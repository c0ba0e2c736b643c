"""Products with 8-bit weights, by torch's own operators."""

import warnings

import torch
from torch import Tensor, nn

from latentext.training.devices import int8_instructions

LARGEST = 127
ROWS_AT_ONCE = 256
"""So that a matrix is rounded within the processor's cache."""
_LEAST_STEP = torch.tensor(1e-14)


class Int8Matrix(nn.Module):
    """Stands for a linear layer with this [outputs, inputs] weight. It passes no gradient.

    Each row of the input has its own step, so no sentence depends on the others in its batch.
    """

    def __init__(
        self, weight: Tensor, bias: Tensor | None = None, input_scales: Tensor | None = None
    ) -> None:
        """The inputs are divided by `input_scales` before rounding, and the weights multiplied."""
        super().__init__()
        parts = weight.detach().split(ROWS_AT_ONCE)
        rounded = (_rounded(part if input_scales is None else part * input_scales) for part in parts)
        integers, steps = map(torch.cat, zip(*rounded, strict=True))
        self.bias, self.input_scales = None if bias is None else bias.detach().float(), input_scales
        self.multiply = (_ByVnni if int8_instructions() == "vnni" else _ByAvx2)(integers, steps)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2).float()
        if self.input_scales is not None:
            rows = rows / self.input_scales
        steps = torch.add(_LEAST_STEP, rows.abs().amax(dim=1, keepdim=True), alpha=1 / LARGEST)
        outputs = self.multiply(rows / steps)
        if self.bias is None:
            outputs.mul_(steps)
        else:
            torch.addcmul(self.bias, outputs, steps, out=outputs)
        return outputs.view(*inputs.shape[:-1], outputs.shape[1])


def _rounded(weight: Tensor) -> tuple[Tensor, Tensor]:
    """AVX2 adds two neighbouring products in 16 bits, so the sum of two neighbours has to fit too."""
    weight = weight.float()
    even = weight.shape[1] // 2 * 2
    pairs = (weight[:, 0:even:2] + weight[:, 1:even:2]).abs_().amax(dim=1)
    steps = weight.abs().amax(dim=1).maximum(pairs).clamp_(min=1e-12).div_(LARGEST)
    return (weight / steps[:, None]).round_().to(torch.int8), steps


class _ByVnni:
    def __init__(self, integers: Tensor, steps: Tensor) -> None:
        self.integers, self.steps = integers.T, steps

    def __call__(self, rows: Tensor) -> Tensor:
        products = torch._int_mm(rows.round_().to(torch.int8), self.integers)
        return products.view(torch.float32).copy_(products).mul_(self.steps)  # in the same memory


class _ByAvx2:
    """There `_int_mm` is a plain loop, and only FBGEMM is fast. torch has deprecated the way to it."""

    def __init__(self, integers: Tensor, steps: Tensor) -> None:
        with warnings.catch_warnings(action="ignore"):
            zeros = torch.zeros(len(steps), dtype=torch.long)
            weight = torch._make_per_channel_quantized_tensor(integers, steps.double(), zeros, 0)
            self.packed = torch.ops.quantized.linear_prepack(weight, None)

    def __call__(self, rows: Tensor) -> Tensor:
        product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
        return product(rows, 1.0, LARGEST + 1, self.packed)
