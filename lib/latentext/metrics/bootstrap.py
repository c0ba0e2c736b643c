"""Seeded 95% percentile intervals over examples, and a paired test. Undefined results are NaN."""

import base64
import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 1000


class Interval(tuple[float, float]):
    """Its two ends, and the resamples' values.

    Equal seeds draw the same examples, so two models' `draws` give a paired bootstrap.
    """

    draws: np.ndarray

    def __new__(cls, draws: Any) -> Self:
        values = np.asarray(draws, float)
        defined = values[np.isfinite(values)]
        low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (math.nan, math.nan)
        bounds = super().__new__(cls, (float(low), float(high)))
        bounds.draws = values
        return bounds

    def columns(self, name: str, factor: float = 1) -> dict[str, Any]:
        """For a table's row or a record."""
        if math.isnan(self[0]):
            return dict.fromkeys([f"{name}_low", f"{name}_high", f"{name}_draws"])
        ends = {f"{name}_low": factor * self[0], f"{name}_high": factor * self[1]}
        return ends | {f"{name}_draws": packed(factor * self.draws)}


_NONE = Interval([])


def packed(draws: np.ndarray) -> str:
    """Little-endian float32, in base64."""
    return base64.b64encode(draws.astype("<f4").tobytes()).decode()


def unpacked(text: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text), "<f4").astype(float)


def interval(statistic: Callable[[np.ndarray], float | None], n: int, seed: int) -> Interval:
    """`statistic` maps indices below `n` to a number; resamples that give None or NaN are left out."""
    generator = np.random.default_rng(seed)
    return Interval([statistic(generator.integers(n, size=n)) for _ in range(RESAMPLES if n else 0)])


def mean_interval(values: ArrayLike, seed: int) -> Interval:
    scores = np.asarray(values, float)
    return (
        interval(lambda indices: scores[indices].mean(), len(scores), seed) if _all_defined(scores) else _NONE
    )


def ratio_interval(numerators: ArrayLike, denominators: ArrayLike, seed: int) -> Interval:
    """For a ratio of sums, such as loss per token from each sentence's loss and length."""
    above, below = np.array([numerators, denominators], float)

    def ratio(indices: np.ndarray) -> float | None:
        total = below[indices].sum()
        return above[indices].sum() / total if total else None

    return interval(ratio, len(above), seed) if _all_defined(above + below) else _NONE


def paired_p_value(first: ArrayLike, second: ArrayLike, seed: int) -> float:
    """Two-sided, for equal means on the same examples, by swapping each pair at random."""
    differences = np.subtract(*np.array([first, second], float))
    if not _all_defined(differences):
        return math.nan
    generator = np.random.default_rng(seed)
    observed = abs(differences.sum()) - 1e-12 * np.abs(differences).sum()  # ties count, despite rounding
    flips = (generator.choice([-1.0, 1.0], len(differences)) for _ in range(RESAMPLES))
    return (1 + sum(bool(abs(signs @ differences) >= observed) for signs in flips)) / (1 + RESAMPLES)


def _all_defined(values: np.ndarray) -> bool:
    return len(values) > 0 and bool(np.isfinite(values).all())
