"""The `latentext` command. Nothing here imports torch before a command needs a model."""

import atexit
import gc
import io
import sys
import warnings
from importlib import metadata
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from latentext.cli import (
    align,
    compare,
    definitions,
    doctor,
    edit,
    explore,
    fast_align,
    files,
    score_links,
    steer,
    train,
    translations,
    working_directory,
)
from latentext.errors import plain_errors
from latentext.runtime.signals import unwinding_on_signals

app = typer.Typer(
    help="Train and use models. Results go to standard output, progress to standard error.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    train.train,
    files.reconstruct,
    files.encode,
    files.decode,
    edit.edit,
    edit.shift,
    edit.direction,
    edit.paraphrase,
    steer.interpolate,
    steer.traverse,
    steer.analogy,
    steer.sample,
    definitions.define,
    definitions.lookup,
    definitions.submit,
    align.align,
    translations.project,
    translations.filter_,
    translations.glossary,
    fast_align.atools,
    align.substitute,
    files.corpus,
    explore.explore,
    working_directory.init,
    working_directory.plan,
    doctor.doctor,
    working_directory.clean,
    working_directory.stages,
    compare.compare,
):
    app.command(command.__name__.rstrip("_"))(command)


class _SentencesByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        named = not args or args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if named else ["sentences", *args])


score_links.score.command("sentences")(files.score)
app.add_typer(
    score_links.score,
    name="score",
    cls=_SentencesByDefault,
    help="Score sentences or word links. `score MODEL ...` is short for `score sentences MODEL ...`.",
)


@app.callback(invoke_without_command=True)
def _options(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    if version:
        print(metadata.version("latentext"))
        raise typer.Exit


def main() -> None:
    # Going through torch's objects for garbage would take a fifth of a short command, mostly at its end.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    with unwinding_on_signals(), plain_errors():
        app(prog_name="latentext")
