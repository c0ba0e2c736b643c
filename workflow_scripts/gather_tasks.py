"""Read and sample the tasks of Table 3, Table 4 or the transfer table."""

from pathlib import Path

from latentext.data.build.task_sets import gather_tasks
from latentext.data.build.task_settings import TaskSet
from latentext.data.tasks import write_tasks


def main(sources: list[Path], settings: TaskSet, record: Path) -> None:
    tasks = gather_tasks(settings, sources)
    write_tasks(record, tasks)
    for task in tasks:
        sizes = [f"{len(examples):,} {split}" for split, examples in task.splits.items()]
        print(f"{task.name}: {', '.join(sizes or task.notes)}")
