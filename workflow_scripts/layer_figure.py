"""Draw probing accuracy by layer."""

from pathlib import Path

from latentext.report.figures.words import write_layers
from latentext.report.tables.seeds import read_results


def main(scores: list[Path], figure: Path) -> None:
    write_layers(figure, read_results(scores))
