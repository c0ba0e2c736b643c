"""One job, whole: all that its process is told, as one JSON argument."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from latentext.storage.stamps import Hashes, stamp_path

STATE = Path(".snakemake/latentext")
"""For what only concerns runs in this working directory. Deleting it loses nothing."""


class Job(BaseModel):
    rule: str
    script: str
    results: str
    outputs: dict[str, str]
    log: str
    inputs: dict[str, Any]
    settings: dict[str, Any]
    at_default: list[str]
    """The keys inside `settings`, joined by dots, that have their schema's default."""
    options: dict[str, Any]
    shows: tuple[str, ...]
    computation: str
    code: str
    trains: bool
    keeps_superseded: bool
    checkpoints: str
    """The folder of this job's."""
    checkpoint_seconds: float
    curves: str | None = None
    """The folder for live curves."""
    processes: int
    device: str | None
    """None if it runs no model."""

    @property
    def output(self) -> str:
        """The first, by which the job goes."""
        return next(iter(self.outputs.values()))

    @property
    def stamp_file(self) -> Path:
        return stamp_path(self.output)

    def state_file(self, purpose: str) -> Path:
        return STATE / purpose / inside(self.output)

    def name(self, file: str) -> str:
        """As stamps name a file of the results folder."""
        return file.removeprefix(f"{self.results}/")

    def input_hashes(self, hashes: Hashes) -> tuple[dict[str, str | None], dict[str, str | None]]:
        """Of those in the results folder, and of the others."""
        shown = [str(file) for pattern in self.shows for file in sorted(Path(self.results).glob(pattern))]
        files = [*flat_files(self.inputs), *shown]
        made = {
            name: hashes.of_input(self.results, name) for file in files if (name := self.name(file)) != file
        }
        return made, {file: hashes.of(file) for file in files if self.name(file) == file}

    def output_hashes(self, hashes: Hashes) -> dict[str, str | None]:
        return {self.name(file): hashes.of(file) for file in self.outputs.values()}


def flat_files(inputs: Any) -> Iterator[str]:
    if isinstance(inputs, str):
        yield inputs
    elif inputs:
        for each in inputs.values() if isinstance(inputs, dict) else inputs:
            yield from flat_files(each)


def inside(path: str) -> str:
    """A path that stays inside the folder that it is joined to."""
    return re.sub(r"(?<![^/])\.\.(?![^/])", "__", path).lstrip("/")
