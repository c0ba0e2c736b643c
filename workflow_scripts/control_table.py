"""Write the table of control, and draw its plot."""

from pathlib import Path

from latentext.report.figures.control import write_control_figure
from latentext.report.tables.control import write_control


def main(
    path: Path, curve: Path, figure: Path, results: Path, scores: list[Path], scale: str, split: str
) -> None:
    write_control_figure(figure, write_control(path, curve, results, scores, scale, split))
