"""Write one of the slides' tables."""

from pathlib import Path

from latentext.report.tables.embedalign import WRITERS
from latentext.report.tables.seeds import read_results


def main(scores: list[Path], path: Path, scale: str = "") -> None:
    WRITERS[path.stem](path, read_results(scores), scale)
