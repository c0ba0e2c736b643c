"""Write the table of disentanglement scores."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.report.tables.disentanglement import write_disentanglement
from workflow_scripts.entry import run


def main(
    scores: list[Path], table: Annotated[Path, Option()], results: Annotated[Path, Option()], scale: str = ""
) -> None:
    write_disentanglement(table, results, scores, scale)


if __name__ == "__main__":
    run(main)
