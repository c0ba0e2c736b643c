"""A path that can be followed on the machine that has it, but not read: each name in it is a digest."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path, PurePath


def last_name(path: str) -> str:
    """All that a model's folder says of a local file or folder."""
    return PurePath(path).name or "folder"


def concealed(path: str) -> str:
    place = PurePath(path)
    parts = (part if part in (place.anchor, "..") else _digest(part) for part in place.parts)
    return PurePath(*parts).as_posix()


def followed(path: str, start: Path) -> Path | None:
    """The folder that a concealed or a plain path leads to from `start`, if there is one."""
    # A cluster may not let us list the folders above our own.
    known = [*start.parts, *Path.cwd().parts, *Path("~").expanduser().parts]
    place = start
    for part in PurePath(path).parts:
        if re.fullmatch("#[0-9a-f]{16}", part):
            names = list(known)
            with suppress(OSError):
                names += [each.name for each in place.iterdir()]
            part = next((name for name in names if _digest(name) == part), part)
        place /= part
    return place.resolve() if os.path.isdir(place) else None  # noqa: PTH112 - Path.is_dir may raise


def _digest(name: str) -> str:
    return "#" + hashlib.sha256(os.fsencode(name)).hexdigest()[:16]
