"""Score a token encoder, or a random ranking, on lexical substitution."""

from pathlib import Path
from typing import Any

from latentext.data.readers.substitution import read_splits
from latentext.evaluation.spaces.task_vectors import Scores
from latentext.evaluation.words.substitution import score_at_random, score_substitution
from latentext.storage.files import write_record


def main(
    data: list[Path],
    run: dict[str, Any],
    scores: Path,
    models: list[Path],
    own_file: Path | None = None,
    items: int | None = None,
    seed: int = 0,
    device: str = "auto",
) -> None:
    source, splits = read_splits(data, items or 0, seed)
    if not models:
        found, about = [score_at_random(splits, seed)], dict[str, Any]()
    else:
        from latentext.evaluation.words.models import open_word_model
        from latentext.training.devices import choose_device

        encoders, about = open_word_model(
            models, "bound", choose_device(device), False, own_file, run["untrained"]
        )
        found = score_substitution(encoders[0], splits, seed) if encoders else [Scores("cosine", {})]
    results = [
        {"ranking": each.protocol, "values": each.values, "data": source, "built_in": len(data) == 1}
        for each in found
    ]
    write_record(scores, {"run": run, "about": about, "results": results})
