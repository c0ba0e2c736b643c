"""Token encoders on the sentence tasks: their words' mean goes through the one harness."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from latentext.baselines.word_vectors import PIECE
from latentext.data.tasks import Task
from latentext.evaluation.spaces.classification import score_majority
from latentext.evaluation.spaces.harness import score_task
from latentext.evaluation.spaces.scalar_mix import MixedLayers
from latentext.evaluation.spaces.settings import ClassifierSettings
from latentext.evaluation.spaces.task_vectors import KnownVectors
from latentext.interfaces import Layered, TokenEncoder
from latentext.runtime.progress import progress

SENTENCES_AT_ONCE = 1024


def sentence_vectors(encoder: TokenEncoder, texts: Sequence[str], every_layer: bool = False) -> np.ndarray:
    """[sentences, layers, size]. Punctuation is split from words, and a text without any word gets zeros."""
    sentences = [PIECE.findall(text) for text in texts]
    order, parts = np.argsort([len(words) for words in sentences], kind="stable"), []
    for start in range(0, len(order), SENTENCES_AT_ONCE):
        part = [sentences[row] for row in order[start : start + SENTENCES_AT_ONCE]]
        if isinstance(encoder, Layered):
            parts.append(encoder.sentence_layers(part, every_layer))
        else:
            parts.append(
                np.stack(
                    [each.mean.sum(axis=0) / max(len(each.mean), 1) for each in encoder.encode_words(part)]
                )[:, None]
            )
    return np.concatenate(parts)[order.argsort()]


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
    known: dict[str, np.ndarray] = {}
    for task in progress(tasks, "scoring", unit="task"):
        about = {"dataset": task.name, "data": task.source, "task_notes": task.notes}
        if not (task.splits and encoders):
            yield about | {"values": {}, "notes": task.notes}
            continue
        texts = task.sentences()
        if new := [text for text in texts if text not in known]:
            vectors = np.concatenate(
                [sentence_vectors(encoder, new, by_layer) for encoder in encoders], axis=2
            )
            # Only the last task's are kept: those that share sentences follow each other.
            known = {text: known[text] for text in texts if text in known} | dict(
                zip(new, vectors, strict=True)
            )
        layers = np.stack([known[text] for text in texts])
        depth, spaces = layers.shape[1], dict[Any, KnownVectors]()
        if layer == "mix":
            spaces[None] = MixedLayers(texts, layers)
        else:
            spaces[None] = KnownVectors(
                texts, layers[:, layer if isinstance(layer, int) and depth > 1 else 0]
            )
        if by_layer and depth > 1:
            spaces |= {number: KnownVectors(texts, layers[:, number]) for number in range(depth)}
        majority = (
            score_majority(task, settings.folds, seed).values["accuracy"]
            if task.kind == "classification"
            else None
        )
        for number, space in spaces.items():
            (scores,) = score_task(task, space, settings, seed, device)
            notes = task.notes + scores.notes
            if isinstance(space, MixedLayers):
                weights = (
                    " ".join(f"{each:.2f}" for each in np.mean(space.learnt, axis=0))
                    if space.learnt
                    else "equal"
                )
                notes.append(f"layer weights: {weights}")
            values = scores.values | {"accuracy_majority": majority}
            yield about | {"protocol": scores.protocol, "layer": number, "values": values, "notes": notes}
