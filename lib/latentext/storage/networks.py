"""Builds a network around stored weights, without trusting the sizes in their description."""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from latentext.errors import LatentextError
from latentext.storage.backbones import BUILDING

Module = TypeVar("Module", bound=nn.Module)

SPARE_NUMBERS = 10_000_000
"""For buffers that are computed and not stored."""
SMALLEST_CHARGE = 40_000
"""For each tensor, so that a billion tiny layers are stopped early too."""


class _Allowance(TorchFunctionMode):
    """Raises before this thread's new tensors would hold more than so many numbers."""

    def __init__(self, numbers: float, refusal: LatentextError) -> None:
        super().__init__()
        self.numbers, self.refusal = numbers, refusal

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func in (torch.empty, torch.zeros, torch.ones, torch.eye) and str(kwargs.get("device")) != "meta":
            shape = args if args and isinstance(args[0], int) else args[0] if args else kwargs.get("size", ())
            self.numbers -= max(math.prod(shape) ** (2 if func is torch.eye else 1), SMALLEST_CHARGE)
            if self.numbers < 0:
                raise self.refusal
        return func(*args, **kwargs)


class PrivateDraws(TorchFunctionMode):
    """This thread's initial weights leave torch's global generator alone.

    Saving and restoring that generator would make other threads repeat the numbers they drew meanwhile.
    """

    DRAWING = frozenset({"uniform_", "normal_", "kaiming_uniform_", "rand", "randn", "randperm"})

    def __init__(self) -> None:
        super().__init__()
        self.generator = torch.Generator()

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func.__name__ in self.DRAWING and kwargs.get("generator") is None:
            tensor = kwargs.get("tensor", args[0] if args else None)
            if not isinstance(tensor, Tensor) or tensor.is_cpu:
                kwargs = kwargs | {"generator": self.generator}
        return func(*args, **kwargs)


def restore_network(
    build: Callable[[], Module],
    arrays: Mapping[str, np.ndarray],
    misfit: LatentextError,
    stored_tensors: Callable[[Module], Mapping[str, Tensor]] = lambda network: network.state_dict(),
    other_numbers: float = 0,
) -> Module:
    """`build` may allocate about what `arrays` can fill, and `other_numbers` for pretrained parts."""
    stored = sum(max(array.size, SMALLEST_CHARGE) for array in arrays.values())
    with BUILDING, PrivateDraws(), _Allowance(2 * stored + other_numbers + SPARE_NUMBERS, misfit):
        network = build()
    tensors = stored_tensors(network)
    if {name: each.shape for name, each in arrays.items()} != {name: t.shape for name, t in tensors.items()}:
        raise misfit
    for name, tensor in tensors.items():
        tensor.copy_(torch.from_numpy(arrays[name]))
    return network


def named_under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """One network's arrays, from a file that holds several."""
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
