"""What every protocol starts from, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from latentext.data.tasks import Example
from latentext.metrics.bootstrap import Interval


class KnownVectors:
    """A sentence encoder for sentences that have been encoded already."""

    def __init__(self, texts: Sequence[str], vectors: np.ndarray) -> None:
        self.rows, self.vectors = {text: row for row, text in enumerate(texts)}, vectors

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return self.vectors[[self.rows[text] for text in texts]]

    def adapted(self, examples: Sequence[Example]) -> "KnownVectors":
        """The encoder to use when these are the training examples."""
        return self


@dataclass(frozen=True)
class Scores:
    protocol: str
    values: dict[str, Any]
    """Table columns. A score that is undefined is None, and `notes` says why."""
    notes: list[str] = field(default_factory=list)


def sides(examples: Sequence[Example], encoder: KnownVectors) -> list[np.ndarray]:
    """The vectors of the examples' first sentences and, for pairs, of their second."""
    return [encoder.encode(texts) for texts in zip(*(example.texts for example in examples), strict=True)]


def example_features(examples: Sequence[Example], encoder: KnownVectors) -> np.ndarray:
    first, *second = sides(examples, encoder)
    return np.hstack([np.abs(first - second[0]), first * second[0]]) if second else first


def percent(value: float | None) -> float | None:
    return None if value is None or np.isnan(value) else 100 * float(value)


def with_bounds(name: str, value: float | None, bounds: Interval) -> dict[str, Any]:
    return {name: percent(value), **bounds.columns(name, 100)}
