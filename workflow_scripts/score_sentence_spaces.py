"""Score the encoders that share one network on a table's tasks."""

from pathlib import Path

from latentext.data.tasks import read_tasks
from latentext.evaluation.spaces.harness import score_job
from latentext.evaluation.spaces.rows import RowGroup
from latentext.storage.files import write_record
from latentext.training.devices import choose_device


def main(group: RowGroup, tasks: Path, cache: Path, scores: Path, device: str = "auto") -> None:
    record = score_job(group, read_tasks(tasks), cache.expanduser(), choose_device(device))
    write_record(scores, record | {"folder": str(scores.parent)})
