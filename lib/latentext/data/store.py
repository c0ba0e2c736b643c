"""Where a dataset's files are, and the record that says so."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any, Self

from latentext.data.declaration import Dataset
from latentext.errors import LatentextError
from latentext.storage.files import file_facts, read_record, record_if_any, write_record
from latentext.storage.schema import Settings


class DataSettings(Settings):
    local: str | None = None
    """A folder of datasets, tried before any download. Falls back to `LATENTEXT_DATA`."""
    dir: str = "data"
    """Where downloads are kept."""

    def local_folder(self) -> Path | None:
        folder = self.local or os.environ.get("LATENTEXT_DATA")
        return Path(folder).expanduser().absolute() if folder else None


@dataclass(frozen=True)
class DatasetFiles:
    name: str
    description: str
    licence: str
    credit: str
    origin: str
    """Either "local" or "download"."""
    root: str
    partial: bool
    files: dict[str, dict[str, Any]]
    """For each path under `root`: sha256, bytes, and modified_ns, which saves hashing it again."""

    @classmethod
    def scan(cls, dataset: Dataset, root: Path, origin: str) -> Self:
        files = _describe(dataset, root, {})
        partial = bool(shortfall(dataset, root))
        about = (dataset.name, dataset.description, dataset.licence, dataset.credit)
        return cls(*about, origin, str(root), partial, files)

    @classmethod
    def read(cls, record: Path) -> Self:
        """Open what the workflow's `dataset_file(name)` names."""
        fields = read_record(record)
        del fields["format_version"]
        found = cls(**fields)
        for name, facts in found.files.items():
            path = found.path(name)
            if not path.is_file() or file_facts(path, facts)["sha256"] != facts["sha256"]:
                raise LatentextError(
                    f"{path} is missing or has changed since {record} was written; "
                    f"restore it, or delete {record} to look for '{found.name}' again"
                )
        return found

    def write(self, record: Path) -> None:
        write_record(record, asdict(self))

    @property
    def source(self) -> str:
        """What a table row says about the data."""
        return f"{self.description}, partial copy" if self.partial else self.description

    @property
    def hashes(self) -> dict[str, str]:
        return {name: facts["sha256"] for name, facts in self.files.items()}

    def paths(self, pattern: str) -> list[Path]:
        """The files that match, sorted; none if a partial copy lacks them."""
        return [Path(self.root, name) for name in self.files if matches(name, pattern)]

    def path(self, name: str) -> Path:
        if name not in self.files:
            raise LatentextError(f"dataset '{self.name}' lacks {name}; put that file in {self.root}")
        return Path(self.root, name)


def matches(name: str, pattern: str) -> bool:
    """Like a shell's glob: `*` stops at a slash and skips hidden files, such as macOS's `._*`."""
    parts, wanted = PurePosixPath(name).parts, PurePosixPath(pattern).parts
    return len(parts) == len(wanted) and all(
        fnmatchcase(part, glob) and not part.startswith(".") for part, glob in zip(parts, wanted, strict=True)
    )


def find_files(dataset: Dataset, root: Path) -> list[str]:
    return sorted({name for pattern in dataset.files for name in _glob(root, pattern)})


def shortfall(dataset: Dataset, root: Path) -> str | None:
    """Why the copy at `root` is less than the whole set."""
    for pattern in dataset.files:
        if not _glob(root, pattern):
            return f"no {pattern}"
    size = sum((root / name).stat().st_size for name in find_files(dataset, root))
    if size < dataset.expected_bytes:
        return f"{size:,} bytes where at least {dataset.expected_bytes:,} are expected"
    return None


def how_to_supply(dataset: Dataset) -> str:
    return (
        f"put {', '.join(dataset.files)}{f' (see {dataset.homepage})' if dataset.homepage else ''} "
        f"in FOLDER/{dataset.folder} and set data.local or LATENTEXT_DATA to FOLDER"
    )


def local_digest(dataset: Dataset, settings: DataSettings, record: Path) -> str:
    """A value that changes when the local copy's content does.

    With no local copy in sight it is the recorded one, so unsetting LATENTEXT_DATA reruns nothing.
    """
    recorded = record_if_any(record)
    known = recorded["files"] if recorded.get("origin") == "local" else {}
    local = settings.local_folder()
    files = (_describe(dataset, local / dataset.folder, known) if local else {}) or known
    return content_digest({name: facts["sha256"] for name, facts in files.items()})


def content_digest(hashes: dict[str, str]) -> str:
    """One hash of several files' names and hashes."""
    return hashlib.sha256(json.dumps(hashes, sort_keys=True).encode()).hexdigest()


def _glob(root: Path, pattern: str) -> list[str]:
    names = (path.relative_to(root).as_posix() for path in root.glob(pattern) if path.is_file())
    return [name for name in names if matches(name, pattern)]


def _describe(dataset: Dataset, root: Path, known: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {name: file_facts(root / name, known.get(name, {})) for name in find_files(dataset, root)}
