"""How the count-based aligners compile their loops and share them between threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

Result = TypeVar("Result")

PARTS = 32
"""Work is always cut into this many parts, so that sums do not depend on the number of threads."""

# Callers allocate and sort for the kernels: each NumPy function inside one is slow to compile.
kernel = numba.njit(nogil=True, cache=True, fastmath={"reassoc", "contract", "arcp"}, error_model="numpy")


def in_parts(work: Callable[[int], Result], threads: int) -> list[Result]:
    if threads == 1:
        return [work(part) for part in range(PARTS)]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, range(PARTS)))
