"""Write one of the slides' tables."""

from pathlib import Path

from latentext.report.tables.embedalign import write_word_table
from latentext.report.tables.layouts import Row
from latentext.report.tables.seeds import read_results


def main(
    scores: list[Path],
    path: Path,
    scale: str = "",
    not_run: list[Row] | None = None,
    about: list[Row] | None = None,
) -> None:
    write_word_table(path, read_results(scores, about or []), scale, not_run or [])
