"""Score all definitions for one dictionary and table."""

from pathlib import Path

from latentext.data.dictionary import Dictionary
from latentext.evaluation.definitions import control_answers, with_gloss_scores
from latentext.evaluation.geometry.path_scores import open_distance
from latentext.runtime.progress import progress
from latentext.storage.files import read_record, write_record


def main(
    records: list[Path],
    dictionary: Path,
    distance: Path,
    constant_gloss: str,
    corpus: str,
    splits: tuple[str, ...],
    scores: Path,
    device: str = "auto",
) -> None:
    entries, (mover, name) = Dictionary.read(dictionary), open_distance(distance, False, device)
    answers = [each for record in records for each in read_record(record)["answers"]]
    answers += control_answers(entries, splits, constant_gloss)
    scored = [with_gloss_scores(each, entries, mover) for each in progress(answers, "scoring", unit="row")]
    write_record(scores, {"distance": name, "corpus": corpus, "answers": scored})
