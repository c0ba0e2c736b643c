"""Commands that rewrite each line of a file: towards an attribute, or in other words."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from latentext.api.streaming import ANY_LENGTH, ANY_TEXT, Line, line_batches
from latentext.cli import files
from latentext.cli.common import UNCHANGED, Device, Json, ModelPath, load, show, with_decoding, with_flags
from latentext.cli.files import FileOrSentence, Reading, with_reading
from latentext.cli.outputs import Overwrite, check_output, output_path
from latentext.data.readers.delimited import HEADER_SEARCH_LINES, table_kind
from latentext.data.readers.lines import read_lines
from latentext.data.readers.sentences import is_sentence, read_columns, read_items
from latentext.data.settings import FileSettings
from latentext.errors import LatentextError
from latentext.vae.editing.attribute import Attribute
from latentext.vae.editing.changes import Change, applied
from latentext.vae.options import WRITER, DecodingOptions, EncodingOptions, Movement

if TYPE_CHECKING:
    from latentext.api.model import Model

Writer = Annotated[str, Option(help="The language model that drafts edits: a Hugging Face id or a folder.")]
_EXAMPLES = {
    "toward": Annotated[str | None, Option(metavar="FILE", help="Examples of what you want.")],
    "away": Annotated[str | None, Option(metavar="FILE", help="Examples of its opposite.")],
    "pairs": Annotated[str | None, Option(metavar="FILE", help="Or a table with the columns before, after.")],
}
with_attribute = with_flags(
    "given",
    _EXAMPLES
    | {
        "direction": Annotated[
            str | None, Option(metavar="FILE", help="Or what `latentext direction` saved.")
        ]
    }
    | {
        f"example_{name}": Annotated[str | None, Option(help=f"As --{name}, for the files of examples.")]
        for name in FileSettings.model_fields
    },
)


@with_reading
@with_attribute
def edit(
    model: ModelPath,
    file: FileOrSentence,
    given: Reading,
    reading: Reading,
    amount: Annotated[float, Option(help="Above 1 makes larger changes. Below 0 edits the other way.")] = 1.0,
    diff: Annotated[bool, Option("--diff", help="Mark each change as [-old-]{+new+}.")] = False,
    as_json: Json = False,
    writer: Writer = WRITER,
    device: Device = "auto",
) -> None:
    """Change a few words of a sentence, or of each one in a file, so that it is like your examples."""
    Movement.parse({"amount": amount}, "options")
    lines, label, attribute_in = _inputs(file, given, reading, as_written=True)
    loaded, outcomes = load(model, device), Counter[str]()
    attribute = attribute_in(loaded).reversed() if amount < 0 else attribute_in(loaded)
    for numbers, texts in files.checked_batches(loaded, lines, label, files.DECODED_AT_ONCE, ANY_TEXT):
        editor = loaded.editor(attribute, writer=writer)
        for number, edited in zip(numbers, editor(texts, abs(amount)), strict=True):
            outcomes.update(each.outcome for each in edited.sentences)
            sentences = [
                each._asdict() | {"changes": list(map(Change._asdict, each.changes))}
                for each in edited.sentences
            ]
            text = applied(edited.input, list(map(_marked, edited.changes))) if diff else edited.text
            show(text, as_json, line=number, input=edited.input, sentences=sentences)
        sys.stdout.flush()
    left = "".join(f", {outcomes[name]:,} {why}" for name, why in UNCHANGED.items() if outcomes[name])
    print(f"Sentences: {outcomes['edited']:,} edited{left}.", file=sys.stderr)
    if outcomes and attribute.away and editor.accuracy is not None:
        print(f"Examples: {editor.accuracy:.0%} are put on the right side; chance is 50%.", file=sys.stderr)


def _marked(change: Change) -> Change:
    _, _, old, new = change
    return change._replace(new=(old and f"[-{old}-]") + (new and f"{{+{new}+}}"))


@with_decoding
@with_reading
@with_attribute
def shift(
    model: ModelPath,
    file: FileOrSentence,
    given: Reading,
    reading: Reading,
    decoding: DecodingOptions,
    amount: Annotated[float, Option(help="How far to move, in gaps between the two sides' means.")] = 1.0,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Move the vector of a sentence, or of each one in a file, towards your examples, and decode it."""
    Movement.parse({"amount": amount}, "options")
    lines, label, attribute_in = _inputs(file, given, reading)
    attribute = attribute_in(loaded := load(model, device))
    files.print_rewritten(
        loaded,
        lines,
        label,
        lambda texts: loaded.shift(texts, attribute, amount=amount, **dict(decoding)),
        as_json,
        loaded._autoencoder.longest_to_rewrite(decoding),
    )


@with_reading
@with_flags("given", _EXAMPLES)
def direction(
    model: ModelPath,
    given: Reading,
    reading: Reading,
    output: Annotated[Path, Option("--output", "-o", help="A .json file to write.")],
    overwrite: Overwrite = False,
    device: Device = "auto",
) -> None:
    """Save the direction between two lists of examples, for `edit` and `shift` with this model."""
    if output.suffix != ".json":
        raise LatentextError(f"{output} cannot hold a direction; name a file that ends in .json")
    check_output(output, overwrite, list(given.values()))
    attribute = _attribute(given, reading)(load(model, device))
    with output_path(output, overwrite) as path:
        attribute.save(path)
    print(f"{output}: the direction between the examples", file=sys.stderr)


@with_reading
def paraphrase(
    model: ModelPath,
    file: FileOrSentence,
    reading: Reading,
    seed: Annotated[int, Option(help="Another seed may give other words.")] = 0,
    as_json: Json = False,
    writer: Writer = WRITER,
    device: Device = "auto",
) -> None:
    """Say a sentence, or each one in a file, in other words."""
    EncodingOptions.parse({"seed": seed}, "options")
    lines, label = files.input_lines(file, reading, as_written=True)
    loaded = load(model, device)
    files.print_rewritten(
        loaded,
        lines,
        label,
        lambda texts: loaded.paraphrase(texts, seed=seed, writer=writer),
        as_json,
        ANY_LENGTH,
    )


def _inputs(
    file: str, given: Reading, reading: Reading, as_written: bool = False
) -> tuple[Iterator[Line], str, Callable[["Model"], Attribute]]:
    """Beside a sentence there is no other file, so the plain reading options serve the examples too."""
    is_file = not is_sentence(file)
    lines, label = files.input_lines(file, reading if is_file else {}, as_written)
    of_examples = {
        name: given[f"example_{name}"] or (None if is_file else own) for name, own in reading.items()
    }
    try:
        return lines, label, _attribute(given, of_examples)
    except LatentextError as error:
        if is_file and re.search("encoding|format|delimiter" + "|column" * (not given["pairs"]), str(error)):
            raise LatentextError(
                f"{error}. The examples have options of their own: --example-column, --example-encoding, "
                "--example-format and --example-delimiter"
            ) from None
        raise


def _attribute(given: Reading, reading: Reading) -> Callable[["Model"], Attribute]:
    """The files are read before the model loads, so that a wrong name does not wait for it."""
    named = {key: file for key in (*_EXAMPLES, "direction") if (file := given.get(key))}
    settings = FileSettings.parse(reading, "options")
    if list(named) == ["direction"]:
        Attribute.read(named["direction"])
        return lambda model: model._attribute(named["direction"])
    if list(named) == ["pairs"]:
        rows = [row for row in read_columns(named["pairs"], ["after", "before"], settings) if all(row[1])]
        sides = [(named["pairs"], [(number, cells[side]) for number, cells in rows]) for side in (0, 1)]
    elif list(named) == ["toward", "away"]:
        sides = [(file, _examples(file, settings)) for file in named.values()]
    else:
        saved = ", or --direction FILE" * ("direction" in given)
        raise LatentextError(f"give both --toward FILE and --away FILE, or --pairs FILE{saved}")
    if empty := [file for file, lines in sides if not lines]:
        raise LatentextError(f"{empty[0]} has no sentence; give at least one example on each side")
    return lambda model: model.attribute(
        *(next(line_batches(model._autoencoder, lines, file, len(lines)))[1] for file, lines in sides)
    )


def _examples(file: str, settings: FileSettings) -> list[Line]:
    """A .txt file that looks like no table is plain text, even if the other side has columns."""
    if file.endswith(".txt") and not settings.format:
        sample = list(islice(read_lines(file, settings.encoding, option="--encoding"), HEADER_SEARCH_LINES))
        if not table_kind(sample):
            settings = FileSettings(encoding=settings.encoding)
    return [line for line in read_items(file, settings) if line[1]]
