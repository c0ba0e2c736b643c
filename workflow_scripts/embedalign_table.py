"""Write one of the slides' tables."""

from pathlib import Path

from latentext.report.tables.embedalign import WRITERS
from latentext.report.tables.seeds import Row, read_results


def main(
    scores: list[Path],
    path: Path,
    scale: str = "",
    not_run: list[Row] | None = None,
    about: list[Row] | None = None,
) -> None:
    WRITERS[path.stem](path, read_results(scores, about or []), scale, not_run or [])
