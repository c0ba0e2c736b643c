"""Token encoders on the sentence tasks: their words' mean goes through the one harness."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch

from latentext.baselines.word_vectors import PIECE
from latentext.data.tasks import Task
from latentext.evaluation.spaces.classification import score_majority
from latentext.evaluation.spaces.harness import score_task
from latentext.evaluation.spaces.scalar_mix import MixedLayers
from latentext.evaluation.spaces.settings import ClassifierSettings
from latentext.evaluation.spaces.task_vectors import KnownVectors, Scores
from latentext.interfaces import Layered, TokenEncoder
from latentext.runtime.progress import progress

SENTENCES_AT_ONCE = 1024


def sentence_vectors(encoder: TokenEncoder, texts: Sequence[str], every_layer: bool = False) -> np.ndarray:
    """[sentences, layers, size]. Punctuation is split from words, and a text without any word gets zeros."""
    sentences = [PIECE.findall(text) for text in texts]
    if isinstance(encoder, Layered):
        return encoder.sentence_layers(sentences, every_layer)
    means = [each.mean.sum(axis=0) / max(len(each.mean), 1) for each in encoder.encode_words(sentences)]
    return np.stack(means)[:, None]


def _task_layers(encoders: Sequence[TokenEncoder], texts: Sequence[str], every_layer: bool) -> np.ndarray:
    """Filled in place, since a probing task's 120,000 sentences take 4.8 GB in BERT's layers."""
    order = sorted(range(len(texts)), key=lambda row: len(PIECE.findall(texts[row])))
    for start in range(0, len(texts), SENTENCES_AT_ONCE):
        rows = order[start : start + SENTENCES_AT_ONCE]
        part = [texts[row] for row in rows]
        vectors = np.concatenate([sentence_vectors(each, part, every_layer) for each in encoders], axis=2)
        if not start:
            layers = np.empty((len(texts), *vectors.shape[1:]), vectors.dtype)
        layers[rows] = vectors
    return layers


def score_word_space(
    encoders: Sequence[TokenEncoder],
    tasks: Sequence[Task],
    settings: ClassifierSettings,
    by_layer: bool,
    seed: int,
    device: torch.device,
) -> Iterator[dict[str, Any]]:
    """Several encoders are concatenated. `by_layer` adds a result for each layer of a layered one."""
    layer = encoders[0].layer if encoders and isinstance(encoders[0], Layered) else None
    for task in progress(tasks, "scoring", unit="task"):
        about = {"dataset": task.name, "data": task.source, "task_notes": task.notes}
        if not (task.splits and encoders):
            yield about | {"values": {}, "notes": task.notes}
            continue
        texts = task.sentences()
        layers = _task_layers(encoders, texts, by_layer)
        score, depth = partial(_scored, task, settings, seed, device), layers.shape[1]
        results = {
            number: score(KnownVectors(texts, layers[:, number]))
            for number in range(depth if by_layer and depth > 1 else 0)
        }
        if layer == "mix":
            space: KnownVectors = MixedLayers(texts, layers)
        else:
            space = KnownVectors(texts, layers[:, layer if isinstance(layer, int) and depth > 1 else 0])
        del layers  # the mix has a copy of its own
        whole = score(space)
        del space
        is_classified = task.kind == "classification"
        majority = score_majority(task, settings.folds, seed).values["accuracy"] if is_classified else None
        for number, scores in [(None, whole), *results.items()]:
            values, notes = scores.values | {"accuracy_majority": majority}, task.notes + scores.notes
            yield about | {"protocol": scores.protocol, "layer": number, "values": values, "notes": notes}


def _scored(
    task: Task, settings: ClassifierSettings, seed: int, device: torch.device, space: KnownVectors
) -> Scores:
    (scores,) = score_task(task, space, settings, seed, device)
    if not isinstance(space, MixedLayers):
        return scores
    weights = " ".join(f"{each:.2f}" for each in np.mean(space.learnt, axis=0)) if space.learnt else "equal"
    return replace(scores, notes=[*scores.notes, f"layer weights: {weights}"])
