"""Write Table 2 from the corpora's scores."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.report.tables.table2 import write_table2
from workflow_scripts.entry import run


def main(
    scores: list[Path],
    table: Annotated[Path, Option()],
    results: Annotated[Path, Option()],
    scale: str = "",
    seed: int = 0,
    split: str = "test",
) -> None:
    write_table2(table, results, scores, scale, seed, split)


if __name__ == "__main__":
    run(main)
