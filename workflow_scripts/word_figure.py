"""Draw links against the gold or, without gold, probing accuracy by layer."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.data.build.pairs import read_gold
from latentext.report.figures.words import write_alignments, write_layers
from latentext.report.tables.seeds import read_results
from workflow_scripts.entry import run


def main(scores: list[Path], figure: Annotated[Path, Option()], gold: Path | None = None) -> None:
    if gold:
        write_alignments(figure, read_results(scores), read_gold(gold)["test"], gold.parent.name)
    else:
        write_layers(figure, read_results(scores))


if __name__ == "__main__":
    run(main)
