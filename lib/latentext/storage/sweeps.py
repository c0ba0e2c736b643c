"""A list in place of a value turns one config entry into several. Their names say which value each has."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import product
from math import prod
from typing import Any

from latentext.storage.schema import merged

LISTS = {"adam_betas", "betas", "tables", "variants"}
"""The keys of entries that take a list anyway. Only a list of lists sweeps them."""
MOST_ENTRIES = 1000
LONGEST_NAME = 180
# As in `aae+training.learning_rate~0.001`. The workflow adds its own endings after that.
_PART = re.compile(r"\+([\w.]+)~([^+]*?)(?=\+|-beta\d|-seed\d|-(?:start|encoder|untrained)(?:\+|$)|$)")


def with_sweeps(entries: Any) -> Any:
    """Several lists in one entry give every combination."""
    if not isinstance(entries, dict):
        return entries
    found = {}
    for name, entry in entries.items():
        lists = dict(_swept_lists(entry))
        if prod(map(len, lists.values())) > MOST_ENTRIES:
            raise ValueError(f"'{name}' sweeps over more than {MOST_ENTRIES:,} combinations; list fewer")
        if empty := [key for key, values in lists.items() if not values]:
            raise ValueError(f"{name}.{empty[0]} is an empty list; give a value, or several to sweep")
        for values in product(*lists.values()):
            chosen = dict(zip(lists, values, strict=True))
            full = name + "".join(f"+{key}~{_as_name(value)}" for key, value in chosen.items())
            if full in found:
                raise ValueError(f"'{name}' sweeps over the same value twice; list each once")
            if len(full) > LONGEST_NAME:
                raise ValueError(f"'{full}' is too long for a file name; sweep fewer settings at once")
            found[full] = reduce(merged, (_nested(*each) for each in chosen.items()), entry)
    return found


def swept_values(name: str) -> dict[str, str]:
    """By key, in the name of an entry or of a run."""
    return {key: value.replace("--", "/") for key, value in _PART.findall(name)}


def unswept(name: str) -> str:
    """The name as the config has it."""
    return _PART.sub("", name)


def _swept_lists(entry: Any, prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for key, value in entry.items() if isinstance(entry, dict) else ():
        if isinstance(value, dict) and key != "options":  # those are the user's own, lists included
            yield from _swept_lists(value, f"{prefix}{key}.")
        elif isinstance(value, list) and (key not in LISTS or isinstance([*value, 0][0], list)):
            yield f"{prefix}{key}", value


def _nested(key: str, value: Any) -> Any:
    return reduce(lambda inner, name: {name: inner}, reversed(key.split(".")), value)


def _as_name(value: Any) -> str:
    text = "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    return re.sub(r"[^\w.-]+", "_", text.replace("/", "--").replace("e+", "e")).strip("_")
