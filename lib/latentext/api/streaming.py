"""Files of sentences and of vectors, of any length, in constant memory."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib import format as npy

from latentext.errors import LatentextError
from latentext.runtime.progress import progress

if TYPE_CHECKING:
    from latentext.vae.inference import TrainedAutoencoder

Line = tuple[int, str]
ROWS_AT_ONCE = 1024
ANY_LENGTH, ANY_TEXT = 0, -1


def line_batches(
    model: "TrainedAutoencoder", lines: Iterable[Line], label: str, at_once: int, longest: int | None = None
) -> Iterator[tuple[list[int], list[str]]]:
    """Numbers and texts. Refuses a line too long for the encoder, or over `longest` decoder's tokens.

    With `ANY_LENGTH`, for a command that goes sentence by sentence, it refuses neither.
    With `ANY_TEXT` it also takes a line that the encoder cannot read.
    """
    from latentext.vae.readability import refuse_unreadable  # imports torch

    encoder, remaining = model.network.encoder, iter(progress(lines, label, unit=" lines"))
    while batch := list(islice(remaining, at_once)):
        numbers, texts = [number for number, _ in batch], [text for _, text in batch]
        places = [f"{label}, line {number}: " for number in numbers]
        if longest != ANY_TEXT:
            refuse_unreadable(encoder, texts, places)
        if longest not in (ANY_LENGTH, ANY_TEXT):
            _refuse_long(places, encoder.lengths(texts), encoder.max_tokens, "this model's encoder")
        if longest and longest != ANY_TEXT:
            _refuse_long(places, map(len, model.network.decoder.tokenize(texts)), longest, "this command")
        yield numbers, texts


def _refuse_long(places: list[str], lengths: Iterable[int], limit: int, taker: str) -> None:
    for place, length in zip(places, lengths, strict=True):
        if length > limit:
            raise LatentextError(
                f"{place}{length:,} tokens, and {taker} takes {limit}; split the line into sentences"
            )


def checked_first(
    model: "TrainedAutoencoder", lines: Iterable[Line], label: str, longest: int | None = None
) -> Iterator[Line]:
    """Gives no line until all have been read and found to fit. A pipe is read once, so they wait on disk."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as waiting:
        for batch in line_batches(model, lines, label, ROWS_AT_ONCE, longest):
            waiting.write(json.dumps(batch) + "\n")
        waiting.seek(0)
        for stored in waiting:
            yield from zip(*json.loads(stored), strict=True)


def refuse_non_finite(vectors: np.ndarray, label: str) -> None:
    """`label` and a number name a row."""
    for start in range(0, len(vectors), ROWS_AT_ONCE):
        if len(broken := np.flatnonzero(~np.isfinite(vectors[start : start + ROWS_AT_ONCE]).all(axis=1))):
            raise LatentextError(
                f"{label} {start + broken[0] + 1} holds NaN or infinity; give finite numbers"
            )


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
