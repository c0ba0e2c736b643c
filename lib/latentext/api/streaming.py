"""Encoding, decoding and scoring of files of any length, in constant memory."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib import format as npy

from latentext.errors import LatentextError
from latentext.runtime.progress import progress
from latentext.vae.likelihood import Scores, score_sentences
from latentext.vae.options import DecodingOptions, ScoringOptions
from latentext.vae.readability import refuse_unreadable

if TYPE_CHECKING:
    from latentext.vae.inference import TrainedAutoencoder

Line = tuple[int, str]
ENCODED_AT_ONCE = 1024
DECODED_AT_ONCE = 100


def line_batches(
    model: "TrainedAutoencoder", lines: Iterable[Line], label: str, at_once: int, longest: int | None = None
) -> Iterator[list[Line]]:
    """Refuses a line that is too long for the encoder, or has more than `longest` of the decoder's tokens."""
    encoder, remaining = model.network.encoder, iter(progress(lines, label, unit=" lines"))
    while batch := list(islice(remaining, at_once)):
        refuse_unreadable(encoder, [text for _, text in batch], [f"{label}, line {at}: " for at, _ in batch])
        for (number, _), length in zip(batch, encoder.lengths([text for _, text in batch]), strict=True):
            if length > encoder.max_tokens:
                raise LatentextError(
                    f"{label}, line {number}: {length:,} tokens, and this model's encoder takes "
                    f"{encoder.max_tokens}; split the line into sentences"
                )
        if longest:
            tokenized = model.network.decoder.tokenize([text for _, text in batch])
            for (number, _), tokens in zip(batch, tokenized, strict=True):
                if len(tokens) > longest:
                    raise LatentextError(
                        f"{label}, line {number}: {len(tokens):,} tokens, and this command takes {longest}; "
                        "split the line into sentences"
                    )
        yield batch


def checked_first(
    model: "TrainedAutoencoder", lines: Iterable[Line], label: str, longest: int | None = None
) -> Iterator[Line]:
    """Gives no line until all have been read and found to fit. A pipe is read once, so they wait on disk."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as waiting:
        for batch in line_batches(model, lines, label, ENCODED_AT_ONCE, longest):
            waiting.writelines(f"{number}\t{text}\n" for number, text in batch)
        waiting.seek(0)
        for line in waiting:
            number, _, text = line[:-1].partition("\t")
            yield int(number), text


def encode_lines(
    model: "TrainedAutoencoder", lines: Iterable[Line], label: str, at_once: int = ENCODED_AT_ONCE
) -> Iterator[tuple[list[Line], np.ndarray]]:
    for batch in line_batches(model, lines, label, at_once):
        yield batch, model.encode([text for _, text in batch])


def score_lines(
    model: "TrainedAutoencoder",
    lines: Iterable[Line],
    label: str,
    options: ScoringOptions,
    singly: bool = False,
) -> Iterator[tuple[int, str, dict[str, float | None]]]:
    """Each line's number, text and scores, which are None for a blank."""
    done = 0
    for batch in line_batches(model, lines, label, 1 if singly else DECODED_AT_ONCE):
        scores = score_sentences(model, [text for _, text in batch], options.samples, options.seed, done)
        done += int(np.count_nonzero(scores.tokens))
        for row, (number, text) in enumerate(batch):
            values = (part[row].item() if text else None for part in scores)
            yield number, text, dict(zip(Scores._fields, values, strict=True))


def reconstruct_lines(
    model: "TrainedAutoencoder",
    lines: Iterable[Line],
    label: str,
    options: DecodingOptions,
    singly: bool = False,
) -> Iterator[tuple[int, str, str]]:
    """Each line's number, text and reconstruction. A blank line stays blank."""
    done, longest = 0, model.longest_to_rewrite(options)
    for batch in line_batches(model, lines, label, 1 if singly else DECODED_AT_ONCE, longest):
        vectors = model.encode([text for _, text in batch])
        filled = [row for row, (_, text) in enumerate(batch) if text]
        outputs = iter(model.decode(vectors[filled], options, first_row=done))
        done += len(filled)
        for number, text in batch:
            yield number, text, next(outputs) if text else ""


def rewrite_lines(
    model: "TrainedAutoencoder",
    lines: Iterable[Line],
    label: str,
    rewrite: Callable[[list[str]], list[str]],
    longest: int | None = None,
    singly: bool = False,
) -> Iterator[tuple[int, str, str]]:
    """Each line's number, text and rewriting. `longest` is a limit in the decoder's tokens."""
    for batch in line_batches(model, lines, label, 1 if singly else DECODED_AT_ONCE, longest):
        texts = [text for _, text in batch]
        yield from ((*line, output) for line, output in zip(batch, rewrite(texts), strict=True))


def decode_vectors(
    model: "TrainedAutoencoder", vectors: np.ndarray, label: str, options: DecodingOptions
) -> Iterator[str]:
    if vectors.shape[1] != model.latent_size:
        raise LatentextError(
            f"{label} has vectors of {vectors.shape[1]} numbers and this model's have {model.latent_size}; "
            "decode them with the model that encoded them"
        )
    starts = range(0, len(vectors), DECODED_AT_ONCE)
    for start in starts:
        if len(broken := np.flatnonzero(~np.isfinite(vectors[start : start + DECODED_AT_ONCE]).all(axis=1))):
            raise LatentextError(
                f"{label}, row {start + broken[0] + 1}: NaN or infinity; give finite numbers"
            )
    for start in progress(starts, label, unit="batch"):
        yield from model.decode(vectors[start : start + DECODED_AT_ONCE], options, first_row=start)


def write_vectors(path: Path, batches: Iterable[np.ndarray], size: int) -> int:
    """Write a float32 .npy file whose length is known only at the end, and return that length."""
    header, rows = {"descr": "<f4", "fortran_order": False}, 0
    with path.open("wb") as file:
        npy.write_array_header_1_0(file, header | {"shape": (rows, size)})
        for batch in batches:
            file.write(batch.astype("<f4").tobytes())
            rows += len(batch)
        file.seek(0)  # numpy pads a header so that the first dimension can grow in place
        npy.write_array_header_1_0(file, header | {"shape": (rows, size)})
    return rows


def read_vectors(path: Path) -> np.ndarray:
    """[vectors, size], mapped and not read. Pickled arrays are refused."""
    try:
        vectors = npy.open_memmap(path, mode="r")
    except (ValueError, EOFError):
        raise LatentextError(
            f"{path} is truncated or not a .npy file of numbers; write one with numpy.save"
        ) from None
    if vectors.ndim not in (1, 2) or vectors.dtype.kind not in "fiu":
        raise LatentextError(
            f"{path} holds {vectors.dtype} of shape {vectors.shape}; save a vector of numbers in each row"
        )
    return np.atleast_2d(vectors)
