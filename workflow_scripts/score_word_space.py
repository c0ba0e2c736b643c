"""Score a token encoder, or several side by side, on sentence tasks."""

from pathlib import Path
from typing import Any

from latentext.data.tasks import read_tasks
from latentext.evaluation.spaces.settings import ClassifierSettings
from latentext.evaluation.words.models import open_word_model
from latentext.evaluation.words.sentence_tasks import score_word_space
from latentext.storage.files import write_record
from latentext.training.devices import choose_device


def main(
    models: list[Path],
    run: dict[str, Any],
    tasks: Path,
    classifiers: ClassifierSettings,
    scores: Path,
    own_file: Path | None = None,
    by_layer: bool = False,
    seed: int = 0,
    device: str = "auto",
) -> None:
    chosen = choose_device(device)
    encoders, about = open_word_model(models, "aer", chosen, by_layer, own_file, run["untrained"])
    results = list(score_word_space(encoders, read_tasks(tasks), classifiers, by_layer, seed, chosen))
    write_record(scores, {"run": run, "about": about, "results": results})
