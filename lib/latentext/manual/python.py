"""docs/python.md, from the public names' signatures and docstrings."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

import latentext

INTRODUCTION = """# Python reference

These are the names that `import latentext` gives. [Use a model](library.md), [Edit sentences](editing.md) and
[Align words](alignment.md) show them at work."""


def blocks() -> Iterator[str]:
    named = {name: getattr(latentext, name) for name in latentext.__all__}
    yield from (INTRODUCTION, "## Functions")
    for name, each in named.items():
        if inspect.isfunction(each):
            yield from _described(f"latentext.{name}", each)
    for name, each in named.items():
        if inspect.isclass(each):
            yield from (f"## {name}", inspect.getdoc(each) or "")
            for method, function in inspect.getmembers(each, callable):
                if inspect.isfunction(function) and function.__doc__ and not method.startswith("_"):
                    yield from _described(f"{name}.{method}", function)


def _described(name: str, function: Callable[..., Any]) -> Iterator[str]:
    """Without the types, whose private aliases would tell a reader nothing."""
    given = inspect.signature(function).parameters.values()
    plain = inspect.Signature([each.replace(annotation=each.empty) for each in given if each.name != "self"])
    yield from (f"### {name}", f"`{name}{plain}`", inspect.getdoc(function) or "")
