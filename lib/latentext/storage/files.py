"""Atomic writes, hashes, and JSON records that carry a format version."""

import errno
import hashlib
import json
import os
import shutil
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from latentext.errors import LatentextError

_CAUSES = {
    errno.ENOSPC: "the disk is full; free some space",
    errno.EDQUOT: "your disk quota is used up; free some space",
    errno.EROFS: "the disk is read-only; choose another place",
    errno.EACCES: "you may not write there; choose another place",
    errno.ENOTDIR: "a part of its path is a file; choose another place",
}


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path, with the same suffix, that replaces `path` if the block succeeds."""
    temporary = path.with_name(f".{os.getpid()}-{threading.get_native_id()}.partial.{path.name}")
    with _plain_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            temporary.replace(path)
        finally:
            if temporary.exists():
                temporary.unlink()


@contextmanager
def _plain_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _CAUSES:
            raise
        raise LatentextError(f"{path} could not be written, because {_CAUSES[error.errno]}") from None


def require_room(path: Path, size: int = 0) -> None:
    """Before long work, check that at least `size` bytes could be written at `path`. Nothing is left."""
    folder = next(place for place in (path, *path.absolute().parents) if place.is_dir())
    with _plain_write_errors(path):
        if any(place.is_file() for place in path.parents):
            raise OSError(errno.ENOTDIR, "")
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(bytes(4096))
            os.fsync(probe.fileno())
        if shutil.disk_usage(folder).free < size:
            raise OSError(errno.ENOSPC, "")


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


def record_text(record: Mapping[str, Any], version: int = 1) -> str:
    versioned = {"format_version": version, **record}
    return json.dumps(versioned, ensure_ascii=False, indent=1, allow_nan=False) + "\n"


def write_record(path: Path, record: Mapping[str, Any], version: int = 1) -> None:
    write_text(path, record_text(record, version))


def read_record(path: Path, version: int = 1) -> dict[str, Any]:
    """Read what `write_record` wrote, in format `version` or an earlier one."""
    try:
        record = json.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise LatentextError(f"{path} is missing; restore it or build it again") from None
    except (ValueError, RecursionError):
        raise LatentextError(f"{path} is truncated or not JSON; restore it or build it again") from None
    found = record.get("format_version") if isinstance(record, dict) else None
    if not isinstance(found, int):
        raise LatentextError(f"{path} has no format_version, so latentext did not write it; check the path")
    if found > version:
        raise LatentextError(
            f"{path} has format {found} and this release reads up to {version}; upgrade latentext"
        )
    return record


def record_if_any(path: Path) -> dict[str, Any]:
    """For a record that can be made again. Empty if it is missing or unreadable."""
    try:
        return read_record(path)
    except LatentextError:
        return {}


def array_bytes(arrays: Mapping[str, Any]) -> bytes:
    """NumPy arrays as safetensors."""
    from safetensors.numpy import save

    return save({name: each if each.flags.c_contiguous else each.copy() for name, each in arrays.items()})


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> str:
    """Returns the file's hash."""
    with atomic_path(path) as temporary:
        temporary.write_bytes(array_bytes(arrays))
    return sha256(path)


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def file_facts(path: Path, known: dict[str, Any]) -> dict[str, Any]:
    """A file's hash, size and time. The hash is taken from `known` while the other two match."""
    status = path.stat()
    stamp = {"bytes": status.st_size, "modified_ns": status.st_mtime_ns}
    return {"sha256": known["sha256"] if stamp.items() <= known.items() else sha256(path), **stamp}
