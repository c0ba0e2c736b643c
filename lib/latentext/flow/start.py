"""How a flow's weights start: normalised to the words, or as a linear map."""

import math

import torch
from torch import Tensor

from latentext.flow.network import InvertibleNetwork, repeated

SMALLEST_SINGULAR_VALUE = 1e-3
"""As a share of the largest. A linear start is kept this far from singular."""


@torch.no_grad()
def normalise(network: InvertibleNetwork, words: Tensor) -> None:
    """ActNorm's initialisation. The couplings start as the identity, so the first block does it all."""
    _, permutation, norm = network.blocks.module_list[:3]
    columns = repeated(words, network.size)[:, permutation.perm]
    deviations = columns.std(dim=0)
    deviations = deviations.clamp(min=1e-3 * float(deviations.mean()) or 1.0)
    norm.scale.copy_(-deviations.log())
    norm.bias.copy_(-columns.mean(dim=0) / deviations)


@torch.no_grad()
def scale_outputs(network: InvertibleNetwork, factor: float, reverse: bool) -> None:
    """Around the words' mean in reverse, and around zero forwards."""
    if reverse:
        norm = network.blocks.module_list[2]
        norm.scale -= math.log(factor)
        norm.bias /= factor
    else:
        network.blocks.module_list[-1].scale += math.log(factor)


@torch.no_grad()
def start_as(network: InvertibleNetwork, weight: Tensor, bias: Tensor, reverse: bool) -> None:
    """Make `latents_of`, or in reverse `words_of`, equal `x @ weight + bias`."""
    matrix = _invertible(weight.double(), network.size)
    offset = repeated(bias[None].double(), network.size)[0]
    if reverse:
        matrix = matrix.inverse()
        offset = -offset @ matrix
    # Untrained blocks only permute.
    undone = network.blocks(torch.eye(network.size), jac=False)[0].T.double()
    network.matrix.copy_(matrix @ undone)
    network.offset.copy_(offset @ undone)


def _invertible(weight: Tensor, size: int) -> Tensor:
    """A regular [size, size] matrix that acts as `weight` between `repeated` and `averaged`.

    One side of `weight` has the full size, so the directions that are added never reach the result.
    """
    bases, copies = [], []
    for own in weight.shape:
        spread = repeated(torch.eye(own, dtype=weight.dtype), size).T  # [size, own]
        copies.append(spread.sum(dim=0).sqrt())
        spare = torch.linalg.qr(spread, mode="complete").Q[:, own:]
        bases.append((spread / copies[-1], spare))
    left, values, right = torch.linalg.svd(weight / copies[0][:, None] * copies[1])
    largest = float(values[0]) or 1.0
    scales = torch.full((size,), largest, dtype=weight.dtype)
    scales[: len(values)] = values.clamp(min=SMALLEST_SINGULAR_VALUE * largest)
    (inputs, spare_inputs), (outputs, spare_outputs) = bases
    return (
        torch.cat([inputs @ left, spare_inputs], 1)
        * scales
        @ torch.cat([outputs @ right.T, spare_outputs], 1).T
    )
