import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from latentext.errors import LatentextError
from latentext.storage.files import read_record, require_room, write_record

FORMAT = 2  # format 1 has two more vectors, which nothing needs


@dataclass(frozen=True, eq=False)
class Attribute:
    """What `edit` should change, such as the tense: examples, and the `direction` between their vectors."""

    direction: np.ndarray  # from the mean z of the examples that lack it to the mean of those that have it
    away: tuple[str, ...] = ()
    toward: tuple[str, ...] = ()
    model: str | None = None  # the hash of its weights

    def reversed(self) -> "Attribute":
        return Attribute(-self.direction, self.toward, self.away, self.model)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the direction as JSON, for `edit` and `shift`. It may be shared, so it holds no example."""
        require_room(file := Path(path).expanduser())
        if file.is_dir() or (file.exists() and not overwrite):
            raise LatentextError(f"{file} exists; name another file, or replace a file with overwrite=True")
        write_record(file, {"model": self.model, "direction": self.direction.tolist()}, FORMAT)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        record = read_record(Path(path).expanduser(), FORMAT)
        with suppress(KeyError, TypeError, ValueError):
            return cls(np.asarray_chkfinite(record["direction"], np.float32), model=record["model"])
        raise LatentextError(f"{path} does not hold a direction; write one with `latentext direction`")
