"""Draw Figure 6 for one dictionary."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from latentext.report.figures.flow_curves import write_flow_curves
from workflow_scripts.entry import run


def main(
    figure: Annotated[Path, Option()], histories: Annotated[list[Path] | None, Argument()] = None
) -> None:
    write_flow_curves(figure, histories or [])


if __name__ == "__main__":
    run(main)
