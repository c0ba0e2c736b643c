"""Write Table 8 or 9."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.report.tables.definitions import write_definition_table
from workflow_scripts.entry import run


def main(
    scores: list[Path],
    table: Annotated[Path, Option()],
    results: Annotated[Path, Option()],
    scale: str = "",
    seed: int = 0,
) -> None:
    write_definition_table(table, results, scores, scale, seed)


if __name__ == "__main__":
    run(main)
