"""Draw the training curves of one corpus."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.report.figures.curves import write_curves
from workflow_scripts.entry import run


def main(histories: list[Path], figure: Annotated[Path, Option()]) -> None:
    write_curves(figure, histories)


if __name__ == "__main__":
    run(main)
