"""Commands that rewrite each line of a file: towards an attribute, or in other words."""

import re
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from latentext.api.streaming import line_batches
from latentext.cli.common import Device, Json, ModelPath, load, with_decoding
from latentext.cli.files import (
    Column,
    Delimiter,
    Encoding,
    FileOrSentence,
    Format,
    input_lines,
    print_rewritten,
)
from latentext.cli.outputs import Overwrite, check_output, output_path
from latentext.data.readers.delimited import HEADER_SEARCH_LINES, table_kind
from latentext.data.readers.lines import read_lines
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
ExampleColumn = Annotated[str | None, Option(help="As --column, for the files of examples.")]
ExampleFormat = Annotated[str | None, Option(help="As --format, for the files of examples.")]
ExampleEncoding = Annotated[str | None, Option(help="As --encoding, for the files of examples.")]
ExampleDelimiter = Annotated[str | None, Option(help="As --delimiter, for the files of examples.")]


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
    example_column: ExampleColumn = None,
    example_format: ExampleFormat = None,
    example_encoding: ExampleEncoding = None,
    example_delimiter: ExampleDelimiter = None,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Rewrite the sentence, or each line or row of the file, towards an attribute, changing few words."""
    Movement.parse({"amount": amount}, "options")
    reading = {"column": column, "format": format, "encoding": encoding, "delimiter": delimiter}
    theirs = example_column, example_format, example_encoding, example_delimiter
    lines, label, given = _inputs(
        file, toward, away, direction, reading, dict(zip(reading, theirs, strict=True))
    )
    loaded = load(model, device)
    attribute = _attribute(loaded, given)

    from latentext.vae.editing.editor import longest_source

    longest = longest_source(loaded._autoencoder)
    print_rewritten(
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
    example_column: ExampleColumn = None,
    example_format: ExampleFormat = None,
    example_encoding: ExampleEncoding = None,
    example_delimiter: ExampleDelimiter = None,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Add a direction to the vector of the sentence, or of each line or row of the file, and decode it."""
    Movement.parse({"amount": amount}, "options")
    reading = {"column": column, "format": format, "encoding": encoding, "delimiter": delimiter}
    theirs = example_column, example_format, example_encoding, example_delimiter
    lines, label, given = _inputs(
        file, toward, away, direction, reading, dict(zip(reading, theirs, strict=True))
    )
    loaded = load(model, device)
    attribute = _attribute(loaded, given)
    print_rewritten(
        loaded,
        lines,
        label,
        lambda texts: loaded.shift(texts, attribute, amount=amount, **dict(decoding)),
        as_json,
        loaded._autoencoder.longest_to_rewrite(decoding),
    )


def direction(
    model: ModelPath,
    toward: Toward,
    away: Away,
    output: Annotated[Path, Option("--output", "-o", help="A .json file to write.")],
    overwrite: Overwrite = False,
    column: Column = None,
    format: Format = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    device: Device = "auto",
) -> None:
    """Save the direction between two files of examples, for `edit` and `shift` with this model."""
    if output.suffix != ".json":
        raise LatentextError(f"{output} cannot hold a direction; name a file that ends in .json")
    check_output(output, overwrite, [toward, away])
    reading = {"column": column, "format": format, "encoding": encoding, "delimiter": delimiter}
    given = _given(toward, away, None, reading)
    attribute = _attribute(load(model, device), given)
    with output_path(output, overwrite) as path:
        attribute.save(path)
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
    print_rewritten(loaded, lines, label, lambda texts: loaded.paraphrase(texts, seed=seed), as_json, longest)


def _inputs(
    file: str,
    toward: str | None,
    away: str | None,
    saved: Path | None,
    reading: dict[str, Any],
    of_examples: dict[str, Any],
) -> tuple[Iterator[tuple[int, str]], str, Path | list[tuple[str, Lines]]]:
    """Beside a sentence there is no other file, so the plain reading options serve the examples too."""
    if is_sentence(file):
        of_examples = {name: value or reading[name] for name, value in of_examples.items()}
        reading = {}
    lines, label = input_lines(file, **reading)
    return lines, label, _given(toward, away, saved, of_examples, own_options=bool(reading))


def _given(
    toward: str | None,
    away: str | None,
    saved: Path | None,
    reading: dict[str, Any],
    own_options: bool = False,
) -> Path | list[tuple[str, Lines]]:
    """Read before the model loads, so that a wrong name does not wait for it."""
    if saved and not (toward or away):
        Attribute.read(saved)
        return saved
    if saved or not (toward and away):
        raise LatentextError("give both --toward FILE and --away FILE, or else --direction FILE")
    try:
        return [(file, _examples(file, reading)) for file in (toward, away)]
    except LatentextError as error:
        if own_options and re.search("column|encoding|format|delimiter", str(error)):
            raise LatentextError(
                f"{error}. The examples have options of their own: --example-column, --example-encoding, "
                "--example-format and --example-delimiter"
            ) from None
        raise


def _examples(file: str, reading: dict[str, Any]) -> Lines:
    """A .txt file that looks like no table is plain text, even if the other side has columns."""
    settings = FileSettings.parse(reading, "options")
    if file.endswith(".txt") and not settings.format:
        sample = list(islice(read_lines(file, settings.encoding, option="--encoding"), HEADER_SEARCH_LINES))
        if not table_kind(sample):
            settings = FileSettings(encoding=settings.encoding)
    if not (lines := [line for line in read_items(file, settings) if line[1]]):
        raise LatentextError(f"{file} has no sentence; give at least one example on each side")
    return lines


def _attribute(model: "Model", given: Path | list[tuple[str, Lines]]) -> Attribute:
    if isinstance(given, Path):
        return model._attribute(given)
    toward, away = (
        [text for _, texts in line_batches(model._autoencoder, lines, file, len(lines)) for text in texts]
        for file, lines in given
    )
    return model.attribute(toward, away)
