"""Checks the sentences and vectors that a caller gives a model."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from latentext.data.readers.sentences import clean, read_items
from latentext.errors import LatentextError
from latentext.vae.inference import TrainedAutoencoder
from latentext.vae.readability import refuse_unreadable

Texts = str | Iterable[str] | os.PathLike[str]
"""A path object stands for its file's sentences."""


def checked_sentences(texts: Texts, as_written: bool = False) -> list[str]:
    """Cleaned as the training corpus was, unless `as_written`."""
    if isinstance(texts, os.PathLike):
        return [text for _, text in read_items(Path(texts).expanduser(), as_written=as_written)]
    if isinstance(texts, Mapping) or getattr(texts, "ndim", 1) > 1:  # iterating would give the keys
        raise LatentextError(f"a {type(texts).__name__} is not a list of sentences; give one column of it")
    sentences = list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str | bytes) else [texts]
    for number, sentence in enumerate(sentences, start=1):
        if not isinstance(sentence, str):
            raise LatentextError(f"sentence {number} is {sentence!r:.40}, not text; convert or remove it")
        try:
            sentence.encode()
        except UnicodeError:
            raise LatentextError(f"sentence {number} is not valid Unicode; give it as UTF-8") from None
    return sentences if as_written else [clean(sentence) for sentence in sentences]


def readable(model: TrainedAutoencoder, texts: Texts, as_written: bool = False) -> list[str]:
    sentences = checked_sentences(texts, as_written)
    with model.working():
        refuse_unreadable(model.network.encoder, sentences)
    return sentences


def checked_vectors(given: ArrayLike, size: int) -> np.ndarray:
    try:
        points = np.asarray(_without_tensors(given), dtype=np.float32)
    except (ValueError, TypeError):
        raise LatentextError("latent vectors are arrays of numbers; `encode` makes them from text") from None
    if points.shape == (0,):
        return points.reshape(0, size)
    if points.shape[-1:] != (size,):
        raise LatentextError(f"vectors of shape {points.shape} do not fit; this model's have {size} numbers")
    return points


def _without_tensors(values: Any) -> Any:
    """NumPy cannot read a tensor that needs gradients, is on a GPU or is in bfloat16."""
    if isinstance(values, torch.Tensor):
        return values.detach().float().cpu().numpy()
    return [_without_tensors(each) for each in values] if isinstance(values, list | tuple) else values
