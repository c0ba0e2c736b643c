"""Gathers and samples the tasks of one table."""

from collections.abc import Sequence
from pathlib import Path

from latentext.data.build.own_tasks import own_task
from latentext.data.build.task_settings import TaskSet
from latentext.data.catalog.tasks import probing_task, similarity_task, transfer_task
from latentext.data.store import DatasetFiles
from latentext.data.tasks import Task


def gather_tasks(wanted: TaskSet, sources: Sequence[Path]) -> list[Task]:
    """`sources` are the records of `wanted.datasets`, then the files of `wanted.own`."""
    datasets = {
        name: DatasetFiles.read(record) for name, record in zip(wanted.datasets, sources, strict=False)
    }
    tasks = [_builtin(name, datasets[wanted.dataset_of(name)], wanted) for name in wanted.builtin]
    for (name, settings), path in zip(wanted.own.items(), sources[len(datasets) :], strict=True):
        tasks.append(own_task(name, settings, path))
    # A sample may hide contradictions, and may lose classes.
    tasks = [task.if_measurable().sampled(wanted.sizes, wanted.seed).if_measurable() for task in tasks]
    # The built-in tasks keep SentEval's folds.
    return tasks[: len(wanted.builtin)] + [task.grouped() for task in tasks[len(wanted.builtin) :]]


def _builtin(name: str, files: DatasetFiles, wanted: TaskSet) -> Task:
    if wanted.table == "table3":
        return similarity_task(name, files)
    if wanted.table == "transfer":
        return transfer_task(name, files)
    task = probing_task(name, files, wanted.seed)
    return task.with_fewer_classes(wanted.sizes, wanted.seed) if name == "WordContent" else task
