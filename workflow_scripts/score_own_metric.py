"""Score the reconstructions of one corpus with a metric from the user's file."""

from pathlib import Path

from latentext.evaluation.reconstruction.outputs import Reconstructions
from latentext.evaluation.reconstruction.own import score_with
from latentext.storage.files import write_record


def main(code: Path, records: list[Path], scores: Path, lower_is_better: bool = False) -> None:
    runs = {record.stem: Reconstructions.read(record) for record in records}
    title = scores.stem + " ↓" * lower_is_better
    write_record(scores, {"title": title, "runs": score_with(code, scores.stem, runs)})
