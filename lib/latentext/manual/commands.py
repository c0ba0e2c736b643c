"""docs/commands.md, from the commands' `--help`."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

import typer

from latentext.cli import app
from latentext.manual.markdown import table

INTRODUCTION = """# Commands

This page lists every `latentext` command, as its `--help` does. In a clone, put `./run` before each.

Results go to standard output, with a line for each line or row of the input. Progress and warnings go to
standard error. Where a command takes a file or a sentence, it reads the argument as a file if there is such a
file or if it looks like a path.

With `--json`, each line is an object. It has `text` and, where they apply, `line`, `input`, `row`,
`position`, `vector` or the scores."""


def blocks() -> Iterator[str]:
    yield INTRODUCTION
    yield from _described(typer.main.get_command(app), "latentext")


def _described(command: Any, name: str) -> Iterator[str]:
    if hasattr(command, "commands"):
        for word, inner in command.commands.items():
            yield from _described(inner, f"{name} {word}")
        return
    context = typer.Context(command)
    yield f"## {name.removeprefix('latentext ')}"
    yield command.help
    usage = " ".join(command.collect_usage_pieces(context))
    yield f"```text\n{name} {re.sub('[{}]', '', usage).upper()}\n```"
    records = filter(None, (each.get_help_record(context) for each in command.params))
    # Markdown cannot have a pipe inside code inside a table.
    rows = (
        [
            f"`{re.sub(' <(str|path)>| range', '', flags).replace('|', ', ')}`",
            escape(meaning.replace("`", ""), False),
        ]
        for flags, meaning in records
    )
    yield table(["Argument", "Meaning"], rows)
