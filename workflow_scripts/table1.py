"""Write Table 1 from the corpora's records."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.report.tables.table1 import write_table1
from workflow_scripts.entry import run


def main(records: list[Path], table: Annotated[Path, Option()]) -> None:
    write_table1(table, records)


if __name__ == "__main__":
    run(main)
