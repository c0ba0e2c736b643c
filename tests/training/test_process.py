"""The products that replace torch's own, against float64."""

import subprocess
import sys

import pytest
import torch

# In a process of its own, because the kernels stay.
CHECK = """
import torch
from latentext.training.cpu_tuning import multiply_by_onednn

multiply_by_onednn()
torch.manual_seed(0)

def layouts(rows, columns):
    wide = torch.randn(rows, 2 * columns)
    repeated = wide[:1, :columns].expand(rows, -1)
    return [wide[:, :columns].clone(), torch.randn(columns, rows).T, wide[:, ::2], repeated]

def results(*tensors):
    bias, left, right = leaves = [each.detach().requires_grad_() for each in tensors]
    outputs = [left @ right, bias.addmm(left, right), bias.addmm(left, right, beta=0.5, alpha=2)]
    return [*outputs, *torch.autograd.grad(sum(each.sum() for each in outputs), leaves)]

with torch.profiler.profile() as profile:
    for rows in (0, 3, 301):
        for left in layouts(rows, 130) if rows else [torch.empty(0, 130)]:
            for right in layouts(130, 257):
                tensors = torch.randn(2 * 257)[::2], left, right
                for ours, exact in zip(results(*tensors), results(*(each.double() for each in tensors))):
                    torch.testing.assert_close(ours.double(), exact, rtol=1e-4, atol=2e-3)
assert any("_linear_pointwise" in event.name for event in profile.events())
"""


@pytest.mark.slow
@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs a torch with oneDNN")
def test_products_by_onednn_and_their_gradients_are_right_for_any_layout():
    done = subprocess.run([sys.executable, "-c", CHECK], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
