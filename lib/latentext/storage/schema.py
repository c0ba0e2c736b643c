"""The base of every config section: unknown keys are refused in one clear line."""

import difflib
import re
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from latentext.errors import LatentextError


def suggestion(wrong: str, choices: list[str]) -> str:
    close = difflib.get_close_matches(wrong, choices, n=1)
    return f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(choices)}"


def merged(base: Any, overlay: Any) -> Any:
    """As Snakemake merges config files: mappings key by key, anything else by replacing it."""
    if not (isinstance(base, dict) and isinstance(overlay, dict)):
        return overlay
    return base | {key: merged(base.get(key), value) for key, value in overlay.items()}


def named_entries(entries: Any, at_least_one: bool = False) -> Any:
    """For a section whose keys become file names. An overlay removes an entry by setting it to null."""
    if not isinstance(entries, dict):
        return entries
    kept = {str(name): entry for name, entry in entries.items() if entry is not None}
    for name in kept:
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise ValueError(f"'{name}' becomes a file name; use only letters, digits, '_', '-' and '.'")
    if at_least_one and not kept:
        raise ValueError("nothing is left here; keep or add at least one entry")
    return kept


def with_inheritance(entries: Any, at_least_one: bool = False) -> Any:
    """As `named_entries`, and `like: OTHER` starts an entry from another one's settings."""
    kept = named_entries(entries, at_least_one)
    if not isinstance(kept, dict):
        return kept
    for name, entry in kept.items():
        if isinstance(entry, dict) and entries.get(other := str(entry.get("like")), True) is None:
            raise ValueError(f"'{name}' is like '{other}', which null removes; edit '{other}' itself instead")
    return {name: _inherited(name, kept) for name in kept}


def _inherited(name: str, models: dict[str, Any], visited: tuple[str, ...] = ()) -> Any:
    entry = models[name]
    if not isinstance(entry, dict) or "like" not in entry:
        return entry
    other = str(entry["like"])
    if other not in models:
        raise ValueError(f"'{name}' is like '{other}', which is not there; {suggestion(other, list(models))}")
    if other in (name, *visited):
        raise ValueError(f"'{name}' and '{other}' are like each other; give one its own settings")
    own = {key: value for key, value in entry.items() if key != "like"}
    return merged(_inherited(other, models, (*visited, name)), own)


class Settings(BaseModel):
    """Settings modules import nothing heavy, because the Snakefile loads them on every call."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                hint = suggestion(str(key), list(cls.model_fields))
                raise PydanticCustomError(
                    "unknown_key", "unknown key; {hint}", {"key": str(key), "hint": hint}
                )
        return values

    @classmethod
    def parse(cls, values: Any, source: str = "config") -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise LatentextError(f"{source}: {_describe(error.errors()[0], values)}") from None


def _describe(problem: ErrorDetails, values: Any) -> str:
    context = problem.get("ctx", {})
    keys = _keys_as_written(problem, values)
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "unknown_key":
        keys.append(context["key"])
    elif problem["type"] in ("union_tag_invalid", "union_tag_not_found"):
        keys.append(context["discriminator"].strip("'"))
        message = "missing; add it"
        if "tag" in context:
            choices = context["expected_tags"].replace("'", "").split(", ")
            message = f"unknown value '{context['tag']}'; choose from {', '.join(choices)}"
    elif problem["type"] == "missing":
        message = "missing; add it"
    elif problem["type"] in ("model_type", "model_attributes_type", "dict_type"):
        message = f"needs keys and values, as in config.yaml, not {problem['input']!r}"
    elif problem["type"] != "value_error":
        message = f"{message[0].lower()}{message[1:]}, not {problem['input']!r}"
    return f"{'.'.join(keys)}: {message}" if keys else message


def _keys_as_written(problem: ErrorDetails, values: Any) -> list[str]:
    """The problem's location, less the names of union members that pydantic adds to it."""
    keys = []
    for key in problem["loc"]:
        if (isinstance(values, dict) and key in values) or (
            isinstance(values, list) and isinstance(key, int)
        ):
            keys.append(str(key))
            values = values[key]  # type: ignore[index]
    if problem["type"] == "missing":
        keys.append(str(problem["loc"][-1]))
    return keys
