"""A stamp lies beside a job's outputs and says what made them, so that a results folder describes itself."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from latentext.errors import LatentextError
from latentext.storage.files import read_record, record_if_any, sha256, write_record

FORMAT_VERSION = 1
SUFFIX = ".stamp.json"
STORE = "store"
"""The folder, inside a results folder, that keeps whatever was costly to make."""
_RECORDS = ("backbones/", "datasets/", "pairs/")
_WHEREABOUTS = {"path", "relative_path", "root", "origin", "modified_ns", "attempt", "hashes"}
_WORTH_REMEMBERING = 2**20  # bytes; a smaller file is hashed each time


class Stamp(BaseModel):
    """`inputs`, `outputs` and `log` are named from the results folder, so that it can move."""

    rule: str
    settings: dict[str, Any]
    """The seed is among them."""
    inputs: dict[str, str | None]
    own_files: dict[str, str | None]
    """Inputs that no job makes, such as the user's corpus."""
    outputs: dict[str, str | None]
    computation: str
    """Changes when the code gives other outputs for the same inputs and settings."""
    code: str
    """The digest of the source code at the time."""
    version: str
    results: str
    """Where the results folder was at the time. A model's stamp does not say."""
    log: str
    finished: str
    seconds: float | None

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None if it is missing or damaged. One from a later release is refused."""
        try:
            later = json.loads(path.read_bytes())["format_version"] > FORMAT_VERSION
            return cls.model_validate(read_record(path, FORMAT_VERSION))
        except LatentextError:
            if later:
                raise
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            pass
        return None

    @property
    def output(self) -> str:
        """The first, by which the job goes."""
        return next(iter(self.outputs))

    def write(self, path: Path) -> None:
        write_record(path, self.model_dump(), FORMAT_VERSION)


def stamp_path(first_output: str | Path) -> Path:
    return Path(first_output).with_suffix(SUFFIX)


def stamps_in(results: Path) -> Iterator[Stamp]:
    """Its own: neither those in its store, nor those of a preset's folder inside it."""
    for folder, inner, names in os.walk(results):
        inner[:] = sorted(name for name in inner if folder != str(results) or name not in (STORE, "logs"))
        for path in (Path(folder, name) for name in sorted(names) if name.endswith(SUFFIX)):
            if (stamp := Stamp.read(path)) and stamp.outputs and stamp_path(results / stamp.output) == path:
                yield stamp


def stamps_by_output(results: Path) -> dict[str, Stamp]:
    return {name: stamp for stamp in stamps_in(results) for name in stamp.outputs}


class Hashes:
    """Of files as they are now. With a `memory` file, a large file is read only after a change."""

    def __init__(self, memory: Path | None = None) -> None:
        self.memory, self.learnt = memory, False
        self.known: dict[str, list[Any]] = record_if_any(memory).get("files", {}) if memory else {}

    def of(self, file: str | Path) -> str | None:
        """None if there is no such file."""
        if not (path := Path(file)).is_file():
            return None
        status = path.stat()
        if status.st_size < _WORTH_REMEMBERING:
            return sha256(path)
        # Unlike the time of modification, the last two cannot be copied from another file.
        facts = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
        if self.known.get(name := os.fspath(path), [])[1:] != facts:
            self.known[name], self.learnt = [sha256(path), *facts], True
        return self.known[name][0]

    def of_input(self, results: str | Path, name: str) -> str | None:
        """The record of a dataset, text or pretrained model stands for its content, wherever that is."""
        file = Path(results, name)
        if name.startswith(_RECORDS) and file.suffix == ".json" and file.is_file():
            with suppress(ValueError):
                content = json.loads(file.read_bytes(), object_pairs_hook=_without_whereabouts)
                if file.name == "pair.json" and isinstance(content, dict):
                    content.pop("source", None)  # the name of the user's file
                return hashlib.sha256(json.dumps(content).encode()).hexdigest()
        return self.of(file)

    def remember(self) -> None:
        if self.memory and self.learnt:
            existing = {name: facts for name, facts in self.known.items() if Path(name).exists()}
            with suppress(OSError, LatentextError):  # it only saves time
                write_record(self.memory, {"files": existing})


def _without_whereabouts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key: value for key, value in pairs if key not in _WHEREABOUTS}
