"""The processes that share one training, through accelerate. Alone, a process does not import it."""

import os
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

if TYPE_CHECKING:
    from accelerate import PartialState


def process_count() -> int:
    return int(os.environ.get("WORLD_SIZE", 1)) if "LOCAL_RANK" in os.environ else 1


def process_rank() -> int:
    return int(os.environ["RANK"]) if process_count() > 1 else 0


@cache
def join_processes(on_cpu: bool) -> "PartialState":
    from accelerate import PartialState

    threads = torch.get_num_threads()
    state = PartialState(cpu=on_cpu)
    torch.set_num_threads(threads)  # accelerate would claim a share of every core
    return state


def gather(value: Any) -> list[Any]:
    """Each process's value, by rank."""
    if process_count() == 1:
        return [value]
    from accelerate.utils import gather_object

    return gather_object([value])


def sum_gradients(weights: Sequence[Tensor]) -> None:
    """A weight that no process has a gradient for keeps none, so that the optimiser leaves it alone."""
    if process_count() == 1:
        return
    from accelerate.utils import reduce

    for weight, *used in zip(weights, *gather([weight.grad is not None for weight in weights]), strict=True):
        if any(used):
            weight.grad = reduce(torch.zeros_like(weight) if weight.grad is None else weight.grad, "sum")
