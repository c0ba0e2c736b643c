"""Encoders and tasks whose right answers are known."""

import zlib
from functools import cache

import numpy as np
import torch

from latentext.data.catalog.registry import dataset
from latentext.data.store import DatasetFiles
from latentext.data.tasks import Example, Task
from latentext.evaluation.spaces.harness import score_task
from latentext.evaluation.spaces.settings import ClassifierSettings
from latentext.evaluation.spaces.task_vectors import KnownVectors

CPU = torch.device("cpu")
_GENERATOR = np.random.RandomState()


@cache
def _word_vector(word):
    _GENERATOR.seed(zlib.crc32(word.lower().encode()))
    return _GENERATOR.standard_normal(64)


class HashedWords:
    """The encoder that the golden files define. It notes what it was asked."""

    def __init__(self):
        self.asked = []

    def encode(self, texts):
        self.asked += texts
        return np.array(
            [np.mean([*map(_word_vector, text.split())] or [np.zeros(64)], axis=0) for text in texts]
        )


def local_files(name, folder):
    return DatasetFiles.scan(dataset(name), folder / dataset(name).folder, "local")


def score(task, encoder, protocol="sklearn", **settings):
    (scores,) = score_task(task, encoder, ClassifierSettings(protocols=[protocol], **settings))
    return scores


def blobs(count, classes, size=6, noise=1.0):
    """Overlapping classes, far from the origin and on unequal scales."""
    generator = np.random.default_rng(0)
    labels = np.sort(np.arange(count) % classes)
    points = generator.normal(size=(classes, size))[labels] + noise * generator.normal(size=(count, size))
    return (points * np.geomspace(0.05, 1, size) + 0.5).astype(np.float32), labels


def task_of(points, labels, name="mine", **rows):
    """A task with one example for each point, and its encoder."""
    texts = [f"point{row}" for row in range(len(points))]
    splits = {
        split: [Example((texts[row],), str(labels[row])) for row in chosen]
        for split, chosen in (rows or {"train": range(len(points))}).items()
    }
    return Task(name, "classification", splits), KnownVectors(texts, points)
