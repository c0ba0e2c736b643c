"""Write Tables 5, 7 and 10 to 12."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.report.tables.examples import write_example_tables
from workflow_scripts.entry import run


def main(records: list[Path], results: Annotated[Path, Option()], scale: str = "") -> None:
    write_example_tables(results, records, scale)


if __name__ == "__main__":
    run(main)
