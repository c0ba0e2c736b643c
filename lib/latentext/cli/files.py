"""Commands that stream a file. Some also take one sentence in its place."""

import json
import re
import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from latentext.cli.common import Device, Json, ModelPath, show, with_decoding
from latentext.cli.outputs import Overwrite, check_output, output_path
from latentext.data.build.sentence_filter import read_sentences
from latentext.data.readers.sentences import clean, is_sentence, read_items
from latentext.data.settings import CorpusSettings, FileSettings
from latentext.errors import LatentextError
from latentext.vae.description import find_model_folder
from latentext.vae.options import DecodingOptions, ScoringOptions

if TYPE_CHECKING:
    from latentext.vae.inference import TrainedAutoencoder

SENTENCE = "the sentence"

File = Annotated[
    str, Argument(help="Text, CSV, TSV, JSON Lines or Parquet, compressed or not; - is standard input.")
]
FileOrSentence = Annotated[
    str,
    Argument(
        metavar="FILE_OR_SENTENCE",
        help="Text, CSV, TSV, JSON Lines or Parquet, compressed or not; - for standard input; or a sentence.",
    ),
]
Column = Annotated[str | None, Option(help="The column or JSON key with the sentences.")]
Format = Annotated[str | None, Option(help="text, csv, tsv, jsonl or parquet; by default from the suffix.")]
Encoding = Annotated[str | None, Option(help="Such as cp1252, mac-roman or utf-16; UTF-8 by default.")]
Delimiter = Annotated[str | None, Option(help="One character, or tab; detected by default.")]


@with_decoding
def reconstruct(
    model: ModelPath,
    file: FileOrSentence,
    decoding: DecodingOptions,
    column: Column = None,
    format: Format = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Print a line for the sentence, or for each line or row of the file: encoded and decoded."""
    from latentext.api.streaming import reconstruct_lines

    lines, label = input_lines(file, column=column, format=format, encoding=encoding, delimiter=delimiter)
    loaded, typed = _open(model, device), file == "-" and sys.stdin.isatty()
    lines = checked_unless_piped(loaded, lines, label, loaded.longest_to_rewrite(decoding))
    for number, text, output in reconstruct_lines(loaded, lines, label, decoding, typed):
        show(output, as_json, line=number, input=text)
        sys.stdout.flush()


def encode(
    model: ModelPath,
    file: FileOrSentence,
    output: Annotated[Path | None, Option("--output", "-o", help="A .npy file to write.")] = None,
    overwrite: Overwrite = False,
    column: Column = None,
    format: Format = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Give a vector, the posterior's mean, for the sentence or for each line or row of the file."""
    from latentext.api.streaming import checked_first, encode_lines, write_vectors

    lines, label = input_lines(file, column=column, format=format, encoding=encoding, delimiter=delimiter)
    if (output is None) != as_json and (as_json or label != SENTENCE):  # one vector can simply be printed
        raise LatentextError("give one of -o OUT.npy and --json")
    if output is not None:
        if output.suffix != ".npy":
            raise LatentextError(f"{output} cannot hold the vectors; name a file that ends in .npy")
        check_output(output, overwrite)
    loaded = _open(model, device)
    if output is not None:
        batches = encode_lines(loaded, checked_first(loaded, lines, label), label)
        with output_path(output, overwrite) as path:
            count = write_vectors(path, (vectors for _, vectors in batches), loaded.latent_size)
        print(f"{output}: {count:,} vectors of {loaded.latent_size} numbers", file=sys.stderr)
        return
    for batch, vectors in encode_lines(loaded, checked_unless_piped(loaded, lines, label), label):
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


def score(
    model: ModelPath,
    file: FileOrSentence,
    samples: Annotated[int, Option(help="Draws from the posterior for the log-likelihood.")] = 10,
    seed: Annotated[int, Option(help="Decides those draws.")] = 0,
    column: Column = None,
    format: Format = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Print each sentence's loss per token, KL and importance-weighted log-likelihood, in nats."""
    from latentext.api.streaming import score_lines

    options = ScoringOptions.parse({"samples": samples, "seed": seed}, "options")
    lines, label = input_lines(file, column=column, format=format, encoding=encoding, delimiter=delimiter)
    loaded, typed = _open(model, device, exact=True), file == "-" and sys.stdin.isatty()
    lines = checked_unless_piped(loaded, lines, label)
    for number, text, scores in score_lines(loaded, lines, label, options, typed):
        if as_json:
            show(text, True, line=number, **scores)
        else:
            print(
                "\t".join(f"{scores[name]:.4f}" for name in ("loss", "kl", "log_likelihood")) if text else ""
            )
        sys.stdout.flush()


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


def require_file(file: str, **reading: Any) -> None:
    """Reads its first line, so that a wrong name or column does not wait for long work."""
    next(read_items(file, FileSettings.parse(reading, "options")), None)


def input_lines(file: str, **reading: Any) -> tuple[Iterator[tuple[int, str]], str]:
    """The lines, and what to call them in messages.

    A file's first line is read at once, so that a wrong name or column does not wait for the model.
    """
    if not any(reading.values()) and is_sentence(file):
        if re.search("[\ud800-\udfff]", file):
            raise LatentextError("the sentence is not valid Unicode; give it as UTF-8")
        if len(file.split()) == 1:
            print(f"there is no file '{file}', so that is taken as a sentence", file=sys.stderr)
        return iter([(1, clean(file))]), SENTENCE
    lines = read_items(file, FileSettings.parse(reading, "options"))
    if file == "-":
        return lines, "standard input"
    return chain(list(islice(lines, 1)), lines), file


def checked_unless_piped(
    model: "TrainedAutoencoder", lines: Iterator[tuple[int, str]], label: str, longest: int | None = None
) -> Iterator[tuple[int, str]]:
    """A file's last line is checked before its first is answered. Standard input may have no end."""
    from latentext.api.streaming import checked_first

    return lines if label in ("standard input", SENTENCE) else checked_first(model, lines, label, longest)


def _open(model: str, device: str, exact: bool = False) -> "TrainedAutoencoder":
    folder = find_model_folder(model)

    from latentext.training.cpu_tuning import tune_process
    from latentext.vae.inference import TrainedAutoencoder

    tune_process()
    return TrainedAutoencoder(folder, device, exact=exact)
