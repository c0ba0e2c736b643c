"""An attribute of sentences: its examples, and the direction between them in one model's latent space."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import TypeAdapter

from latentext.errors import LatentextError
from latentext.storage.files import read_record, require_room, write_record

if TYPE_CHECKING:
    from latentext.vae.inference import TrainedAutoencoder

FORMAT = 2  # format 1 has no examples
Sentences = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Attribute:
    direction: np.ndarray
    """From the mean z of the examples that lack it to the mean of those that have it."""
    away: Sentences = ()
    toward: Sentences = ()
    model: str | None = None
    """The hash of the model's weights."""

    def reversed(self) -> "Attribute":
        return Attribute(-self.direction, self.toward, self.away, self.model)

    def examples(self, model: "TrainedAutoencoder") -> tuple[Sequence[str], Sequence[str]]:
        """Away and toward. Without its own, they are draws from the prior, moved each way and decoded."""
        if self.away and self.toward:
            return self.away, self.toward
        draws = np.random.default_rng(0).normal(scale=0.5, size=(32, model.latent_size))
        meaning = np.arange(model.latent_size) < model.meaning_size
        away, toward = (model.decode(meaning * (draws + step * self.direction)) for step in (-2, 2))
        return away, toward

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """As JSON, for the `direction` of `edit` and `shift`. The file holds the examples."""
        require_room(file := Path(path).expanduser())
        if file.is_dir() or (file.exists() and not overwrite):
            raise LatentextError(f"{file} exists; name another file, or replace a file with overwrite=True")
        write_record(file, vars(self) | {"direction": self.direction.tolist()}, FORMAT)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        record = read_record(Path(path).expanduser(), FORMAT)
        try:
            away, toward = (
                TypeAdapter(Sentences).validate_python(record.get(key, ())) for key in ("away", "toward")
            )
            if np.isfinite(direction := np.array(record["direction"], np.float32)).all():
                return cls(direction, away, toward, record["model"])
        except (KeyError, TypeError, ValueError):
            pass
        raise LatentextError(f"{path} does not hold a direction; write one with `latentext direction`")
