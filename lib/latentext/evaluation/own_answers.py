"""Checks what a function of the user's gives."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from latentext.errors import LatentextError


def one_each(answer: Any, questions: Sequence[Any], dimensions: int, source: str) -> np.ndarray:
    """What the user's function gave, as a number (1 dimension) or a vector (2) for each sentence."""
    try:
        values = np.asarray(answer, dtype=float)
    except (TypeError, ValueError, RuntimeError):
        values = np.empty(())
    if values.ndim != dimensions or len(values) != len(questions) or not np.isfinite(values).all():
        wanted = "number" if dimensions == 1 else "vector"
        raise LatentextError(
            f"{source} must give one finite {wanted} for each of {len(questions):,} sentences"
        )
    return values
