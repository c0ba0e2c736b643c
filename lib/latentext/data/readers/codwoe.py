"""CODWOE's files: JSON lists of items with an id, and with a gloss, vectors or both."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from latentext.data.dictionary import Entry
from latentext.data.readers.lines import ENCODING_OPTION, read_text
from latentext.data.readers.sentences import clean
from latentext.errors import LatentextError

Item = dict[str, Any]


def read_items(path: Path, encoding: str | None = None) -> list[Item]:
    try:
        items = json.loads(read_text(path, encoding, ENCODING_OPTION), strict=False)
    except json.JSONDecodeError as error:
        raise LatentextError(
            f"{path}, line {error.lineno}: not a JSON list in CODWOE's format ({error.msg}); "
            "get a complete copy, or for a table of words and glosses set vector_files"
        ) from None
    if not (isinstance(items, list) and items and all(isinstance(item, dict) for item in items)):
        raise LatentextError(
            f"{path} is not in CODWOE's format; give a JSON list with an object for each item"
        )
    places: dict[str, int] = {}
    for number, item in enumerate(items, start=1):
        if not isinstance(item.get("id"), str | int):
            raise LatentextError(f"{path}, item {number}: there is no 'id'; give each item one")
        if (first := places.setdefault(str(item["id"]), number)) != number:
            raise LatentextError(
                f"{path}: items {first} and {number} have the id {item['id']!r}; make ids unique"
            )
    return items


def entries_of(items: Sequence[Item], path: Path, split: str = "train") -> list[Entry]:
    entries = []
    for item in items:
        if not isinstance(item.get("gloss"), str) or not clean(item["gloss"]):
            raise LatentextError(f"{path}, id {item['id']!r}: there is no 'gloss'; add it or remove the item")
        word, pos = (None if item.get(key) is None else clean(str(item[key])) for key in ("word", "pos"))
        entries.append(Entry(str(item["id"]), word, pos, clean(item["gloss"]), split))
    return entries


def vectors_of(items: Sequence[Item], kind: str, path: Path, size: int | None = None) -> np.ndarray:
    """[items, size]. Without `size`, the first item's counts."""
    vectors = []
    for item in items:
        where, values = f"{path}, id {item['id']!r}", item.get(kind)
        if values is None:
            has = ", ".join(key for key, value in item.items() if isinstance(value, list)) or "none"
            raise LatentextError(f"{where}: there is no '{kind}' vector; choose vectors that it has ({has})")
        if not isinstance(values, list) or not values or not set(map(type, values)) <= {int, float}:
            raise LatentextError(f"{where}: '{kind}' is not a list of numbers; repair or remove the item")
        size = size or len(values)
        if len(values) != size:
            raise LatentextError(f"{where}: '{kind}' has {len(values)} numbers; give {size}, as elsewhere")
        with np.errstate(over="ignore"):
            vectors.append(np.array(values, np.float32))
        if not np.isfinite(vectors[-1]).all():
            raise LatentextError(f"{where}: '{kind}' holds NaN or infinity; repair or remove the item")
    return np.array(vectors)
