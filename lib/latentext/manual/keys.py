"""docs/keys.md, from the config's schema."""

import inspect
import json
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic.fields import FieldInfo

from latentext.experiment.config import Config
from latentext.manual.markdown import anchor, table
from latentext.storage.schema import Settings

INTRODUCTION = """# Config keys

This page lists every key of [the config](configure.md). `NAME` stands for a name of your choice.

The defaults below apply where no config file sets the key. For models, they are the papers' own settings.
**The shipped `config.yaml` sets many keys to other values.** An empty default means unset or empty.
A default that is a mapping applies only if the key is left out altogether."""

Class = type[Settings]


class _Section(NamedTuple):
    """The keys that exactly these classes have in common, through a base class if there are several."""

    classes: tuple[Class, ...]
    fields: dict[str, FieldInfo]


def _nested(annotation: Any, suffix: str = "") -> Iterator[tuple[Class, str]]:
    """The settings classes in a type, each with what it adds to the key's path."""
    if get_origin(annotation) is None and isinstance(annotation, type) and issubclass(annotation, Settings):
        yield annotation, suffix
    for argument in get_args(annotation):
        yield from _nested(argument, f"{suffix}.NAME" if get_origin(annotation) is dict else suffix)


def _choices(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for argument in get_args(annotation) for choice in _choices(argument)]


def places(settings: Class = Config, path: str = "") -> Iterator[tuple[Class, str]]:
    """Every settings class that the config can reach, once for each path to it."""
    yield settings, path
    for key, field in settings.model_fields.items():
        for inner, suffix in _nested(field.annotation):
            yield from places(inner, f"{path}.{key}{suffix}".lstrip("."))


def _listed(words: list[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _code(value: Any) -> str:
    """As it would be written in YAML."""
    if isinstance(value, Settings):
        value = value.model_dump(exclude_unset=True)
    if value in (None, "", {}, []):
        return ""
    text = re.sub(r'"([\w.][\w./-]*)"', r"\1", json.dumps(value))
    return f"`{text}`"


class _Reference:
    def __init__(self) -> None:
        self.paths: dict[Class, list[str]] = {}
        for settings, path in places():
            self.paths.setdefault(settings, []).append(path)
        shared: dict[tuple[Class, ...], dict[str, FieldInfo]] = {}
        for settings in self.paths:
            for base in reversed(settings.__mro__):
                if issubclass(base, Settings):
                    own = inspect.get_annotations(base)
                    if fields := {key: field for key, field in base.model_fields.items() if key in own}:
                        heirs = tuple(each for each in self.paths if issubclass(each, base))
                        shared.setdefault(heirs, {}).update(fields)
        self.sections = [_Section(*each) for each in shared.items()]

    def _place(self, settings: Class) -> str:
        """A class's first path, or its key alone if it has that key in several sections of the config."""
        paths = self.paths[settings]
        keys = {path.rpartition(".")[2] for path in paths}
        return keys.pop() if len(keys) == 1 and len(set(paths)) > 1 else paths[0]

    def _heading(self, section: _Section) -> str:
        names = list(dict.fromkeys(map(self._place, section.classes)))
        if names == [""]:
            return "Top level"
        heading = _listed([f"`{name}`" for name in names], "and")
        if any(self._place(each) in names and each not in section.classes for each in self.paths):
            kinds = [k for each in section.classes for k in _choices(each.model_fields["kind"].annotation)]
            heading += " with " + _listed([f"`kind: {kinds[0]}`", *map(_code, kinds[1:])], "or")
        return heading

    def _link(self, section: _Section, text: str) -> str:
        return f"[{text}](#{anchor(self._heading(section))})"

    def _link_to_keys(self, section: _Section) -> str:
        first, *others = section.fields
        return self._link(section, f"`{first}`" + (f" and {len(others)} more" if others else ""))

    def _sections_of(self, settings: Class) -> list[_Section]:
        """From the most widely shared to its own."""
        found = [section for section in self.sections if settings in section.classes]
        return sorted(found, key=lambda section: -len(section.classes))

    def _row(self, key: str, field: FieldInfo) -> list[str]:
        inner = [settings for settings, _ in _nested(field.annotation)]
        values = [_code(choice) for choice in _choices(field.annotation)]
        if values and int in get_args(field.annotation):
            values.insert(0, "a number")
        for settings in inner:
            kind = settings.model_fields.get("kind")
            text = ", ".join(map(_code, _choices(kind.annotation))) if kind else "keys"
            values.append(self._link(self._sections_of(settings)[-1], text))
        default = "required" if field.is_required() else _code(field.get_default(call_default_factory=True))
        return [f"`{key}`", "" if default == "`{}`" else default, ", ".join(values), field.description or ""]

    def blocks(self) -> Iterator[str]:
        for section in self.sections:
            yield f"## {self._heading(section)}"
            wider = [each for each in self.sections if set(each.classes) > set(section.classes)]
            if wider:
                yield f"Also takes {'; '.join(map(self._link_to_keys, wider))}."
            rows = (self._row(key, field) for key, field in section.fields.items())
            yield table(["Key", "Default", "Values", "Meaning"], rows)


def blocks() -> Iterator[str]:
    yield INTRODUCTION
    yield from _Reference().blocks()
