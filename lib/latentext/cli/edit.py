"""Commands that rewrite each line of a file: towards an attribute, or in other words."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from latentext.cli.common import Device, Json, ModelPath, load, show, with_decoding
from latentext.cli.files import Column, Delimiter, Encoding, FileOrSentence, Format, input_lines
from latentext.data.readers.sentences import is_sentence, read_items
from latentext.data.settings import FileSettings
from latentext.errors import LatentextError
from latentext.vae.editing.attribute import Attribute
from latentext.vae.options import DecodingOptions, EncodingOptions, Movement

if TYPE_CHECKING:
    from latentext.api.model import Model

Lines = list[tuple[int, str]]
Toward = Annotated[str | None, Option(metavar="FILE", help="Example sentences that have the attribute.")]
Away = Annotated[str | None, Option(metavar="FILE", help="Example sentences that lack it.")]
Saved = Annotated[
    Path | None, Option(metavar="FILE", help="What `latentext direction` saved, in place of the examples.")
]


def edit(
    model: ModelPath,
    file: FileOrSentence,
    toward: Toward = None,
    away: Away = None,
    direction: Saved = None,
    amount: Annotated[float, Option(help="More changes more. A negative one goes the other way.")] = 1.0,
    column: Column = None,
    format: Format = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Rewrite the sentence, or each line or row of the file, towards an attribute, changing few words."""
    Movement.parse({"amount": amount}, "options")
    reading = {"column": column, "format": format, "encoding": encoding, "delimiter": delimiter}
    (lines, label), given = _input(file, reading), _given(toward, away, direction, reading)
    loaded = load(model, device)
    attribute = _attribute(loaded, given)

    from latentext.vae.editing.editor import longest_source

    longest = longest_source(loaded._autoencoder)
    _print(
        loaded,
        lines,
        label,
        lambda texts: loaded.edit(texts, direction=attribute, amount=amount),
        as_json,
        longest,
    )


@with_decoding
def shift(
    model: ModelPath,
    file: FileOrSentence,
    decoding: DecodingOptions,
    toward: Toward = None,
    away: Away = None,
    direction: Saved = None,
    amount: Annotated[float, Option(help="Multiplies the direction.")] = 1.0,
    column: Column = None,
    format: Format = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Add a direction to the vector of the sentence, or of each line or row of the file, and decode it."""
    Movement.parse({"amount": amount}, "options")
    reading = {"column": column, "format": format, "encoding": encoding, "delimiter": delimiter}
    (lines, label), given = _input(file, reading), _given(toward, away, direction, reading)
    loaded = load(model, device)
    attribute = _attribute(loaded, given)
    _print(
        loaded,
        lines,
        label,
        lambda texts: loaded.shift(texts, attribute, amount=amount, **dict(decoding)),
        as_json,
    )


def direction(
    model: ModelPath,
    toward: Toward,
    away: Away,
    output: Annotated[Path, Option("--output", "-o", help="A .json file to write.")],
    column: Column = None,
    format: Format = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    device: Device = "auto",
) -> None:
    """Save the direction between two files of examples, for `edit` and `shift` with this model."""
    if output.suffix != ".json" or output.is_dir():
        raise LatentextError(f"{output} cannot hold a direction; name a file that ends in .json")
    Attribute.require_free(output)
    reading = {"column": column, "format": format, "encoding": encoding, "delimiter": delimiter}
    given = _given(toward, away, None, reading)
    _attribute(load(model, device), given).save(output)
    print(f"{output}: the direction from {away} to {toward}", file=sys.stderr)


def paraphrase(
    model: ModelPath,
    file: FileOrSentence,
    seed: Annotated[int, Option(help="Another seed gives other words.")] = 0,
    column: Column = None,
    format: Format = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Say the sentence, or each line or row of the file, in other words."""
    EncodingOptions.parse({"seed": seed}, "options")
    lines, label = input_lines(file, column=column, format=format, encoding=encoding, delimiter=delimiter)
    loaded = load(model, device)
    longest = loaded._autoencoder.network.settings.max_tokens
    _print(loaded, lines, label, lambda texts: loaded.paraphrase(texts, seed=seed), as_json, longest)


def _input(file: str, reading: dict[str, Any]) -> tuple[Iterator[tuple[int, str]], str]:
    """Beside a sentence, the reading options are for the examples alone."""
    return input_lines(file, **({} if is_sentence(file) else reading))


def _given(
    toward: str | None, away: str | None, saved: Path | None, reading: dict[str, Any]
) -> Path | list[tuple[str, Lines]]:
    """Read before the model loads, so that a wrong name does not wait for it."""
    if saved and not (toward or away):
        Attribute.read(saved)
        return saved
    if saved or not (toward and away):
        raise LatentextError("give both --toward FILE and --away FILE, or else --direction FILE")
    return [(file, _examples(file, reading)) for file in (toward, away)]


def _examples(file: str, reading: dict[str, Any]) -> Lines:
    """A .txt file is plain text, even beside an input that has columns."""
    if file.endswith(".txt") and not reading["format"]:
        reading = {"encoding": reading["encoding"]}
    if not (lines := [line for line in read_items(file, FileSettings.parse(reading, "options")) if line[1]]):
        raise LatentextError(f"{file} has no sentence; give at least one example on each side")
    return lines


def _attribute(model: "Model", given: Path | list[tuple[str, Lines]]) -> Attribute:
    from latentext.api.streaming import line_batches

    if isinstance(given, Path):
        return model._attribute(given)
    toward, away = (
        [text for batch in line_batches(model._autoencoder, lines, file, len(lines)) for _, text in batch]
        for file, lines in given
    )
    return model.attribute(toward, away)


def _print(
    model: "Model",
    lines: Iterator[tuple[int, str]],
    label: str,
    rewrite: Callable[[list[str]], list[str]],
    as_json: bool,
    longest: int | None = None,
) -> None:
    from latentext.api.streaming import rewrite_lines

    typed = label == "standard input" and sys.stdin.isatty()
    for number, text, output in rewrite_lines(model._autoencoder, lines, label, rewrite, longest, typed):
        show(output, as_json, line=number, input=text)
        sys.stdout.flush()
