"""Commands that stream a file. Some also take one sentence in its place."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from latentext.api import streaming
from latentext.cli.common import Device, Json, ModelPath, load, show, with_decoding, with_flags
from latentext.cli.outputs import Overwrite, check_output, output_path
from latentext.data.build.sentence_filter import read_sentences
from latentext.data.readers.sentences import clean, is_sentence, read_items
from latentext.data.settings import CorpusSettings, FileSettings
from latentext.errors import LatentextError
from latentext.runtime.progress import progress
from latentext.vae.likelihood import score_sentences
from latentext.vae.options import DecodingOptions, ScoringOptions

if TYPE_CHECKING:
    from latentext.api.model import Model

SENTENCE, STANDARD_INPUT = "the sentence", "standard input"
DECODED_AT_ONCE = 250
_LIMITS = CorpusSettings(path="-")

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
Reading = dict[str, str | None]
with_reading = with_flags(
    "reading", {"column": Column, "format": Format, "encoding": Encoding, "delimiter": Delimiter}
)


@with_decoding
@with_reading
def reconstruct(
    model: ModelPath,
    file: FileOrSentence,
    reading: Reading,
    decoding: DecodingOptions,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Encode a sentence, or each one in a file, and print what the model decodes from its vector."""
    lines, label = input_lines(file, reading)
    loaded = load(model, device)
    autoencoder, done = loaded._autoencoder, 0

    def rewrite(texts: list[str]) -> list[str]:
        nonlocal done
        filled = [row for row, text in enumerate(texts) if text]  # a blank line takes no random draws
        outputs = iter(autoencoder.decode(autoencoder.encode(texts)[filled], decoding, first_row=done))
        done += len(filled)
        return [next(outputs) if text else "" for text in texts]

    print_rewritten(loaded, lines, label, rewrite, as_json, autoencoder.longest_to_rewrite(decoding))


@with_reading
def encode(
    model: ModelPath,
    file: FileOrSentence,
    reading: Reading,
    output: Annotated[Path | None, Option("--output", "-o", help="A .npy file to write.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Turn a sentence, or each one in a file, into a vector: the mean of its posterior."""
    lines, label = input_lines(file, reading)
    if (output is None) != as_json and (as_json or label != SENTENCE):  # one vector can simply be printed
        raise LatentextError("give one of -o OUT.npy and --json")
    if output is not None:
        if output.suffix != ".npy":
            raise LatentextError(f"{output} cannot hold the vectors; name a file that ends in .npy")
        check_output(output, overwrite)
    loaded = load(model, device)
    batches = checked_batches(loaded, lines, label, streaming.ROWS_AT_ONCE, streams=output is None)
    if output is not None:
        with output_path(output, overwrite) as path:
            encoded = (loaded._autoencoder.encode(texts) for _, texts in batches)
            count = streaming.write_vectors(path, encoded, loaded.latent_size)
        print(f"{output}: {count:,} vectors of {loaded.latent_size} numbers", file=sys.stderr)
        return
    for numbers, texts in batches:
        for number, text, vector in zip(numbers, texts, loaded._autoencoder.encode(texts), strict=True):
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
    vectors = streaming.read_vectors(file)
    streaming.refuse_non_finite(vectors, f"{file}, row")
    loaded = load(model, device)
    if vectors.shape[1] != loaded.latent_size:
        raise LatentextError(
            f"{file} has vectors of {vectors.shape[1]} numbers and this model's have {loaded.latent_size}; "
            "decode them with the model that encoded them"
        )
    starts = progress(range(0, len(vectors), DECODED_AT_ONCE), str(file), unit="batch")
    pieces = (vectors[start : start + DECODED_AT_ONCE] for start in starts)
    for row, sentence in enumerate(loaded._autoencoder.decode_stream(pieces, decoding), start=1):
        show(sentence, as_json, row=row)


@with_reading
def score(
    model: ModelPath,
    file: FileOrSentence,
    reading: Reading,
    samples: Annotated[int, Option(help="Draws from the posterior for the log-likelihood.")] = 10,
    seed: Annotated[int, Option(help="The random seed for those draws.")] = 0,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Print each sentence's loss per token, KL and importance-weighted log-likelihood, in nats."""
    options = ScoringOptions.parse({"samples": samples, "seed": seed}, "options")
    lines, label = input_lines(file, reading)
    loaded, done = load(model, device, exact=True), 0
    for numbers, texts in checked_batches(loaded, lines, label, DECODED_AT_ONCE):
        found = score_sentences(loaded._autoencoder, texts, options.samples, options.seed, done)
        done += int((found.tokens > 0).sum())
        for row, (number, text) in enumerate(zip(numbers, texts, strict=True)):
            scores = {name: part[row].item() if text else None for name, part in found._asdict().items()}
            if as_json:
                show(text, True, line=number, **scores)
            else:
                print(*(f"{scores[name]:.4f}" for name in ("loss", "kl", "log_likelihood") if text), sep="\t")
        sys.stdout.flush()


@with_reading
def corpus(
    file: File,
    reading: Reading,
    min_words: Annotated[int, Option(help="Drop shorter sentences.")] = _LIMITS.min_words,
    max_words: Annotated[int, Option(help="Drop longer sentences.")] = _LIMITS.max_words,
    as_json: Json = False,
) -> None:
    """Print the sentences of FILE as the workflow reads them, then count what was dropped and why."""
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


def input_lines(
    file: str, reading: Reading, as_written: bool = False
) -> tuple[Iterator[tuple[int, str]], str]:
    """The lines, and what to call them in messages.

    A file's first line is read at once, so that a wrong name or column does not wait for the model.
    """
    if not any(reading.values()) and is_sentence(file):
        if re.search("[\ud800-\udfff]", file):
            raise LatentextError("the sentence is not valid Unicode; give it as UTF-8")
        if len(file.split()) == 1:
            print(f"there is no file '{file}', so that is taken as a sentence", file=sys.stderr)
        return iter([(1, file if as_written else clean(file))]), SENTENCE
    lines = read_items(file, FileSettings.parse(reading, "options"), as_written)
    if file == "-":
        return lines, STANDARD_INPUT
    return chain(list(islice(lines, 1)), lines), file


def print_rewritten(
    model: "Model",
    lines: Iterator[tuple[int, str]],
    label: str,
    rewrite: Callable[[list[str]], list[str]],
    as_json: bool,
    longest: int | None,
) -> None:
    """`longest` is a limit in the decoder's tokens."""
    for numbers, texts in checked_batches(model, lines, label, DECODED_AT_ONCE, longest):
        for number, text, output in zip(numbers, texts, rewrite(texts), strict=True):
            show(output, as_json, line=number, input=text)
        sys.stdout.flush()


def checked_batches(
    model: "Model",
    lines: Iterator[tuple[int, str]],
    label: str,
    at_once: int,
    longest: int | None = None,
    streams: bool = True,
) -> Iterator[tuple[list[int], list[str]]]:
    """The last line is checked before the first is answered, unless a command `streams` standard input."""
    if streams and label == STANDARD_INPUT:
        at_once = 1 if sys.stdin.isatty() else at_once
    elif label != SENTENCE:
        lines = streaming.checked_first(model._autoencoder, lines, label, longest)
    return streaming.line_batches(model._autoencoder, lines, label, at_once, longest)
