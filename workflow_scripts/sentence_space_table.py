"""Write Table 3, Table 4 or the transfer table."""

from pathlib import Path
from typing import cast

from latentext.data.build.task_settings import Table
from latentext.data.tasks import read_tasks
from latentext.report.fidelity import Departure
from latentext.report.tables.sentence_spaces import write_space_table


def main(
    scores: list[Path],
    path: Path,
    tasks: Path,
    rows: list[str],
    scale: str = "",
    of_tasks: list[Departure] | None = None,
    of_corpus: list[Departure] | None = None,
) -> None:
    write_space_table(
        path, cast(Table, path.stem), read_tasks(tasks), scores, rows, scale, of_tasks or [], of_corpus or []
    )
