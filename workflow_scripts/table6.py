"""Write Table 6 from the corpora's scores."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.report.tables.table6 import write_table6
from workflow_scripts.entry import run


def main(
    scores: list[Path],
    table: Annotated[Path, Option()],
    results: Annotated[Path, Option()],
    scale: str = "",
    seed: int = 0,
) -> None:
    write_table6(table, results, scores, scale, seed)


if __name__ == "__main__":
    run(main)
