"""Score all definitions for one dictionary and table."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.data.dictionary import Dictionary
from latentext.evaluation.definitions import control_answers, with_gloss_scores
from latentext.evaluation.geometry.path_scores import open_distance
from latentext.experiment.definitions.plan import TRAINED_ON
from latentext.runtime.progress import progress
from latentext.storage.files import read_record, write_record
from workflow_scripts.entry import run


def main(
    records: list[Path],
    dictionary: Annotated[Path, Option()],
    distance: Annotated[Path, Option()],
    constant_gloss: Annotated[str, Option()],
    corpus: Annotated[str, Option()],
    scores: Annotated[Path, Option(help="Named after its table.")],
    device: str = "auto",
) -> None:
    entries, (mover, name) = Dictionary.read(dictionary), open_distance(distance, False, device)
    answers = [each for record in records for each in read_record(record)["answers"]]
    answers += control_answers(entries, TRAINED_ON[scores.stem], constant_gloss)
    scored = [with_gloss_scores(each, entries, mover) for each in progress(answers, "scoring", unit="row")]
    write_record(scores, {"distance": name, "corpus": corpus, "answers": scored})


if __name__ == "__main__":
    run(main)
