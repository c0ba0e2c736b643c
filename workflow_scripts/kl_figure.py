"""Draw BLEU against KL."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.report.figures.bleu_by_kl import write_kl_figure
from workflow_scripts.entry import run


def main(table: Path, figure: Annotated[Path, Option()]) -> None:
    write_kl_figure(figure, table)


if __name__ == "__main__":
    run(main)
