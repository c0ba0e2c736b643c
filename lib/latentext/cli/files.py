"""Commands that stream a file."""

import json
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from latentext.cli.common import Device, Json, ModelPath, show, with_decoding
from latentext.data.build.sentence_filter import read_sentences
from latentext.data.readers.sentences import read_items
from latentext.data.settings import CorpusSettings, FileSettings
from latentext.errors import LatentextError
from latentext.vae.description import find_model_folder
from latentext.vae.options import DecodingOptions

if TYPE_CHECKING:
    from latentext.vae.inference import TrainedAutoencoder

File = Annotated[
    str, Argument(help="Text, CSV, TSV, JSON Lines or Parquet, compressed or not; - is standard input.")
]
Column = Annotated[str | None, Option(help="The column or JSON key with the sentences.")]
Format = Annotated[str | None, Option(help="text, csv, tsv, jsonl or parquet; by default from the suffix.")]
Encoding = Annotated[str | None, Option(help="Such as cp1251; detected by default.")]
Delimiter = Annotated[str | None, Option(help="One character, or tab; detected by default.")]


@with_decoding
def reconstruct(
    model: ModelPath,
    file: File,
    decoding: DecodingOptions,
    column: Column = None,
    format: Format = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Print a line for each line or row of FILE: its sentence, encoded and decoded."""
    from latentext.api.streaming import reconstruct_lines

    lines = _lines(file, column=column, format=format, encoding=encoding, delimiter=delimiter)
    typed = file == "-" and sys.stdin.isatty()
    for number, text, output in reconstruct_lines(_open(model, device), lines, _label(file), decoding, typed):
        show(output, as_json, line=number, input=text)
        sys.stdout.flush()


def encode(
    model: ModelPath,
    file: File,
    output: Annotated[Path | None, Option("--output", "-o", help="A .npy file to write.")] = None,
    column: Column = None,
    format: Format = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Give a vector, the posterior's mean, for each line or row of FILE."""
    from latentext.api.streaming import encode_lines, write_vectors

    if (output is None) != as_json:
        raise LatentextError("give one of -o OUT.npy and --json")
    if output is not None and (output.suffix != ".npy" or output.is_dir()):
        raise LatentextError(f"{output} cannot hold the vectors; name a file that ends in .npy")
    lines = _lines(file, column=column, format=format, encoding=encoding, delimiter=delimiter)
    loaded = _open(model, device)
    batches = encode_lines(loaded, lines, _label(file))
    if output is not None:
        count = write_vectors(output, (vectors for _, vectors in batches), loaded.latent_size)
        print(f"{output}: {count:,} vectors of {loaded.latent_size} numbers", file=sys.stderr)
        return
    for batch, vectors in batches:
        for (number, text), vector in zip(batch, vectors, strict=True):
            show(text, True, line=number, vector=vector.tolist())


@with_decoding
def decode(
    model: ModelPath,
    file: Annotated[Path, Argument(help="A .npy file with a vector in each row.")],
    decoding: DecodingOptions,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Print the sentence of each vector in FILE."""
    from latentext.api.streaming import decode_vectors, read_vectors

    vectors = read_vectors(file)
    for row, sentence in enumerate(
        decode_vectors(_open(model, device), vectors, str(file), decoding), start=1
    ):
        show(sentence, as_json, row=row)


def corpus(
    file: File,
    column: Column = None,
    format: Format = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    min_words: Annotated[int, Option(help="Drop shorter sentences.")] = CorpusSettings.model_fields[
        "min_words"
    ].default,
    max_words: Annotated[int, Option(help="Drop longer sentences.")] = CorpusSettings.model_fields[
        "max_words"
    ].default,
    as_json: Json = False,
) -> None:
    """Print the sentences of FILE as the workflow reads them, then count what was dropped and why."""
    reading = {"column": column, "format": format, "encoding": encoding, "delimiter": delimiter}
    limits = {"min_words": min_words, "max_words": max_words}
    sentences, dropped = read_sentences(
        file, CorpusSettings.parse({"path": file} | reading | limits, "options")
    )
    kept = 0
    for sentence in sentences:
        show(sentence, as_json)
        kept += 1
    sys.stdout.flush()
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in dropped.most_common()) or "none"
    summary = (
        json.dumps({"kept": kept, "dropped": dropped}) if as_json else f"kept {kept:,}; dropped: {reasons}"
    )
    print(summary, file=sys.stderr)


def _lines(file: str, **reading: Any) -> Iterator[tuple[int, str]]:
    """A file's first line is read at once, so that a wrong name or column does not wait for the model."""
    lines = read_items(file, FileSettings.parse(reading, "options"))
    first = None if file == "-" else next(lines, None)
    return chain([first] if first else [], lines)


def _label(file: str) -> str:
    return "standard input" if file == "-" else file


def _open(model: str, device: str) -> "TrainedAutoencoder":
    folder = find_model_folder(model)

    from latentext.vae.inference import TrainedAutoencoder

    return TrainedAutoencoder(folder, device)
