"""Write one of the slides' tables."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.report.tables.embedalign import WRITERS
from latentext.report.tables.seeds import read_results
from workflow_scripts.entry import run


def main(scores: list[Path], table: Annotated[Path, Option()], scale: str = "") -> None:
    WRITERS[table.stem](table, read_results(scores), scale)


if __name__ == "__main__":
    run(main)
