"""Score the encoders that share one network on a table's tasks."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.data.tasks import read_tasks
from latentext.evaluation.spaces.harness import score_job
from latentext.evaluation.spaces.rows import Job
from latentext.storage.files import write_record
from latentext.training.devices import choose_device
from workflow_scripts.entry import run


def main(
    job: Annotated[str, Option()],
    tasks: Annotated[Path, Option()],
    cache: Annotated[Path, Option()],
    scores: Annotated[Path, Option()],
    device: str = "auto",
) -> None:
    record = score_job(
        Job.model_validate_json(job), read_tasks(tasks), cache.expanduser(), choose_device(device)
    )
    write_record(scores, record)


if __name__ == "__main__":
    run(main)
