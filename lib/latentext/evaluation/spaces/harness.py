"""The one harness: a sentence encoder and a task in, scores out."""

from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import torch

from latentext.baselines.sentences.bert_flow import MIN_SENTENCES, through_fitted_flow
from latentext.baselines.sentences.cache import require_finite
from latentext.data.tasks import Task
from latentext.evaluation.spaces.classification import score_classification, score_majority
from latentext.evaluation.spaces.row_encoders import RowEncoder
from latentext.evaluation.spaces.rows import RowGroup
from latentext.evaluation.spaces.senteval import TOOLKIT_NAMES, load_toolkit, score_officially
from latentext.evaluation.spaces.settings import ClassifierSettings
from latentext.evaluation.spaces.similarity import score_relatedness, score_similarity
from latentext.evaluation.spaces.task_vectors import KnownVectors, Scores
from latentext.interfaces import SentenceEncoder
from latentext.runtime.progress import progress

_CPU = torch.device("cpu")
COLLAPSED = 1e-3
"""Vectors that vary by less than this share of their size get a note: their scores mean little."""


def score_task(
    task: Task,
    encoder: SentenceEncoder,
    settings: ClassifierSettings,
    seed: int = 0,
    device: torch.device = _CPU,
    toolkit: ModuleType | None = None,
) -> list[Scores]:
    """One result for each protocol that applies to the task."""
    texts = task.sentences()
    known = encoder if isinstance(encoder, KnownVectors) else KnownVectors(texts, encoder.encode(texts))
    vectors = known.encode(texts)
    require_finite(vectors, texts, task.name)
    if task.kind == "similarity":
        found = [score_similarity(task, known, seed)]
    elif task.kind == "relatedness":
        found = [score_relatedness(task, known, seed, device)]
    else:
        found = [
            score_officially(toolkit, task, known, settings.folds, seed)
            if toolkit and protocol == "sklearn" and task.name in TOOLKIT_NAMES
            else score_classification(task, known, protocol, settings, seed, device)
            for protocol in settings.protocols
        ]
    examples = [example for split in task.splits.values() for example in split]
    is_zero = {text: not vector.any() for text, vector in zip(texts, vectors, strict=True)}
    counts = {
        "an empty sentence": sum("" in example.texts for example in examples),
        "a zero vector": sum(any(map(is_zero.get, example.texts)) for example in examples),
    }
    notes = [f"examples with {what}: {count:,}" for what, count in counts.items() if count]
    if len(texts) > 1 and vectors.std(axis=0).mean() < COLLAPSED * np.abs(vectors).mean():
        notes.append("the encoder gives every sentence nearly the same vector")
    return [Scores(each.protocol, each.values, each.notes + notes) for each in found]


def score_job(job: RowGroup, tasks: Sequence[Task], cache: Path, device: torch.device) -> dict[str, Any]:
    """The record that the tables are written from."""
    toolkit = load_toolkit(job.senteval) if job.senteval else None
    rows = []
    for row in job.rows:
        encoder = RowEncoder(row, cache, device)
        scores = {
            task.name: [vars(each) for each in _score_row(encoder, task, job, toolkit)]
            for task in progress(tasks, f"scoring {row.name}", unit="task")
            if task.splits
        }
        rows.append({"row": row.model_dump(mode="json"), "scores": scores})
    majority = {
        task.name: vars(score_majority(task, job.classifiers.folds, job.seed))
        for task in tasks
        if task.splits and task.kind == "classification"
    }
    return {"rows": rows, "majority": majority, "classifiers": job.classifiers.model_dump()}


def _score_row(encoder: RowEncoder, task: Task, job: RowGroup, toolkit: ModuleType | None) -> list[Scores]:
    texts, row = task.sentences(), encoder.row
    vectors, cut = encoder(texts)
    notes = [f"sentences cut to the encoder's length: {np.sum(cut):,}"] if cut.any() else []
    if row.flow and (len(texts) < MIN_SENTENCES or vectors.shape[1] < 2):
        return [
            Scores("", {}, [f"not run: a flow needs {MIN_SENTENCES} distinct sentences and 2 dimensions"])
        ]
    if row.flow:
        vectors = through_fitted_flow(vectors, row.flow, job.seed, encoder.device, f"{row.name}, {task.name}")
    found = score_task(task, KnownVectors(texts, vectors), job.classifiers, job.seed, encoder.device, toolkit)
    return [Scores(each.protocol, each.values, each.notes + notes) for each in found]
