"""The workflow's record of each pretrained model: which exact one it is, or why it could not be had."""

import hashlib
import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from latentext.errors import LatentextError
from latentext.storage.backbones import Backbone, fetch
from latentext.storage.files import file_facts, read_record, record_if_any, write_record
from latentext.storage.pickled_weights import file_names, needed_pickles

TINY = "tiny:"


def write_backbone_record(name: str, record: Path, optional: bool = False, attempt: int = 0) -> str:
    """Fetch the model, and return a line for the log."""
    try:
        backbone = _build_tiny(name, record) if name.startswith(TINY) else fetch(name)
    except LatentextError as error:
        if not optional:
            raise
        write_record(record, {"name": name, "missing": str(error), "attempt": attempt})
        return f"going on without it: {error}"
    files = _local_files(name, record)
    relative = (
        {"relative_path": os.path.relpath(backbone.path, record.parent.resolve())} if backbone.path else {}
    )
    write_record(record, asdict(backbone) | relative | {"attempt": attempt, "files": files})
    return f"{name}: {backbone.revision or backbone.path}"


def why_missing(record: Path) -> str | None:
    return read_record(record).get("missing")


def folder_digest(name: str, record: Path) -> str:
    """Changes when the content of a model in a local folder does."""
    hashes = {file: facts["sha256"] for file, facts in _local_files(name, record).items()}
    return hashlib.sha256(json.dumps(hashes).encode()).hexdigest()[:16]


def local_side_files(name: str) -> list[str]:
    """What loading a model in a local folder reads besides the files that its record lists."""
    folder = Path(name).expanduser()
    patterns = ("*/**/*.json", "**/*.txt", "**/*.model") if folder.is_dir() else ()
    found = (file for pattern in patterns for file in folder.glob(pattern))
    return sorted(str(file) for file in found if "/." not in f"/{file.relative_to(folder)}")


def attempt_number(name: str, record: Path) -> int:
    """Rises when a model that was missing has since arrived on this machine, and at no other time."""
    earlier = record_if_any(record)
    if "missing" in earlier:
        try:
            fetch(name, offline=True)
        except LatentextError:
            return earlier["attempt"]
        return earlier["attempt"] + 1
    return earlier.get("attempt", 0)


def _local_files(name: str, record: Path) -> dict[str, dict[str, Any]]:
    folder, known = Path(name).expanduser(), record_if_any(record).get("files", {})
    if not folder.is_dir():
        return {}
    paths = [*folder.glob("*.json"), *folder.rglob("*.safetensors")]
    paths += [folder / file for file in needed_pickles(file_names(folder))]
    names = sorted(path.relative_to(folder).as_posix() for path in paths)
    return {file: file_facts(folder / file, known.get(file, {})) for file in names}


def _build_tiny(name: str, record: Path) -> Backbone:
    from latentext.storage.tiny_backbones import build_tiny

    folder = record.with_name(f"{record.stem.replace('%3A', '-')}-files")
    build_tiny(name.removeprefix(TINY), folder)
    return Backbone(name, path=str(folder.resolve()))
