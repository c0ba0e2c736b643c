"""Draw each aligner's links against the gold."""

from pathlib import Path

from latentext.data.build.pairs import read_gold
from latentext.report.figures.words import write_alignments
from latentext.report.tables.seeds import read_results


def main(scores: list[Path], gold: Path, figure: Path) -> None:
    write_alignments(figure, read_results(scores), read_gold(gold)["test"], gold.parent.name)
