"""Score a token encoder, or a random ranking, on lexical substitution."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from latentext.data.readers.substitution import read_splits
from latentext.evaluation.spaces.task_vectors import Scores
from latentext.evaluation.words.substitution import score_at_random, score_substitution
from latentext.storage.files import write_record
from workflow_scripts.entry import run as run_script


def main(
    data: Annotated[list[Path], Argument(help="The dataset's record, or sentences, gold and candidates.")],
    run: Annotated[str, Option()],
    scores: Annotated[Path, Option()],
    model: Path | None = None,
    own_file: Path | None = None,
    items: int = 0,
    seed: int = 0,
    device: str = "auto",
) -> None:
    source, splits = read_splits(data, items, seed)
    if model is None:
        found, about = [score_at_random(splits, seed)], dict[str, Any]()
    else:
        from latentext.evaluation.words.models import open_word_model
        from latentext.training.cpu_tuning import tune_process
        from latentext.training.devices import choose_device

        tune_process()
        encoders, about = open_word_model([model], "bound", choose_device(device), False, own_file)
        found = score_substitution(encoders[0], splits, seed) if encoders else [Scores("cosine", {})]
    results = [
        {"ranking": each.protocol, "values": each.values, "data": source, "built_in": len(data) == 1}
        for each in found
    ]
    write_record(scores, {"run": json.loads(run), "about": about, "results": results})


if __name__ == "__main__":
    run_script(main)
