"""An attribute of sentences, as two lists of examples place it in one model's latent space."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from latentext.errors import LatentextError
from latentext.storage.files import read_record, require_room, write_record

RIDGE = 1.0
"""In units of the mean variance. Few examples get more."""


@dataclass(frozen=True, eq=False)
class Attribute:
    direction: np.ndarray
    """From the mean z of the examples that lack it to the mean of those that have it."""
    probe: np.ndarray
    """Reads a sentence's position along the direction from its meaning, ignoring what varies anyway."""
    centre: np.ndarray | None = None
    """The meaning halfway between the lists. Without it, every sentence is taken to lack the attribute."""
    model: str | None = None
    """The hash of the model's weights."""

    @classmethod
    def between(cls, having: np.ndarray, lacking: np.ndarray, meaning_size: int, model: str | None) -> Self:
        """By linear discriminant analysis of the examples' vectors."""
        direction = having.mean(axis=0) - lacking.mean(axis=0)
        sides = [side[:, :meaning_size].astype(float) for side in (having, lacking)]
        within = np.concatenate([side - side.mean(axis=0) for side in sides])
        covariance = within.T @ within / len(within)
        ridge = (RIDGE + meaning_size / len(within)) * covariance.diagonal().mean() + 1e-9
        weights = np.linalg.solve(covariance + ridge * np.eye(meaning_size), direction[:meaning_size])
        probe = _unit_reading(weights, direction)
        return cls(
            direction, probe, ((sides[0].mean(axis=0) + sides[1].mean(axis=0)) / 2).astype(np.float32), model
        )

    @classmethod
    def along(cls, direction: np.ndarray, meaning_size: int) -> Self:
        return cls(direction, _unit_reading(direction[:meaning_size], direction))

    def readings(self, vectors: np.ndarray) -> np.ndarray:
        """They grow by 1 from the mean of the examples that lack it to the mean of the others."""
        return vectors[..., : len(self.probe)] @ self.probe

    def middles(self, vectors: np.ndarray) -> np.ndarray:
        """For each sentence, the reading at which it changes sides."""
        if self.centre is None:
            return self.readings(vectors) + 0.5
        return np.full(len(vectors), self.readings(self.centre))

    def reversed(self) -> "Attribute":
        return Attribute(-self.direction, -self.probe, self.centre, self.model)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """As JSON, for the `direction` of `edit` and `shift`."""
        self.require_free(file := Path(path).expanduser(), overwrite)
        centre = None if self.centre is None else self.centre.tolist()
        vectors = {"direction": self.direction.tolist(), "probe": self.probe.tolist()}
        write_record(file, {"model": self.model, "centre": centre, **vectors})

    @staticmethod
    def require_free(path: Path, overwrite: bool = False) -> None:
        require_room(path)
        if path.is_dir() or (path.exists() and not overwrite):
            raise LatentextError(f"{path} exists; name another file, or replace a file with overwrite=True")

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        record = read_record(Path(path).expanduser())
        try:
            direction, probe = (np.array(record[key], np.float32) for key in ("direction", "probe"))
            centre = None if record["centre"] is None else np.array(record["centre"], np.float32)
            if np.isfinite(np.concatenate([direction, probe if centre is None else probe + centre])).all():
                return cls(direction, probe, centre, record["model"])
        except (KeyError, TypeError, ValueError):
            pass
        raise LatentextError(f"{path} does not hold a direction; write one with `latentext direction`")


def _unit_reading(weights: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """Scaled so that a move by the direction reads as 1."""
    if not (reading := weights @ direction[: len(weights)]) > 0:
        raise LatentextError("the direction between the two sides is zero; give examples that differ")
    return (weights / reading).astype(np.float32)
