"""Write Table 3, Table 4 or the transfer table."""

from pathlib import Path
from typing import Annotated, cast

from typer import Option

from latentext.data.build.task_settings import Table
from latentext.data.tasks import read_tasks
from latentext.report.tables.sentence_spaces import write_space_table
from workflow_scripts.entry import run


def main(
    scores: list[Path],
    table: Annotated[Path, Option()],
    tasks: Annotated[Path, Option()],
    rows: Annotated[str, Option(help="The rows' names in order, separated by commas.")],
    scale: str = "",
) -> None:
    write_space_table(table, cast(Table, table.stem), read_tasks(tasks), scores, rows.split(","), scale)


if __name__ == "__main__":
    run(main)
