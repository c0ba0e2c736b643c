"""Score an aligner on each of its pairs' gold links."""

from pathlib import Path
from typing import Any

from latentext.align.settings import Direction
from latentext.data.build.pairs import read_gold
from latentext.data.readers.parallel import ParallelText
from latentext.evaluation.words.aligners import aligner_choices
from latentext.evaluation.words.alignment import gold_pairs, score_choices
from latentext.storage.files import read_record, write_record


def main(
    model: Path,
    golds: list[Path],
    run: dict[str, Any],
    directions: list[Direction],
    scores: Path,
    seed: int = 0,
    device: str = "auto",
) -> None:
    results = []
    for file in golds:
        gold = read_gold(file)
        choices, about = aligner_choices(model, file, ParallelText.of(gold_pairs(gold)), device)
        wanted: list[Direction] = ["forward"] if choices.reverse is None else directions
        record = read_record(file)
        place = {"pair": file.parent.name, "data": record["source"], "built_in": bool(record["dataset"])}
        results += [place | each for each in score_choices(choices, gold, wanted, seed)]
    write_record(scores, {"run": run, "about": about, "results": results})
