"""Score a token encoder, or several side by side, on sentence tasks."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.data.tasks import read_tasks
from latentext.evaluation.spaces.settings import ClassifierSettings
from latentext.evaluation.words.models import open_word_model
from latentext.evaluation.words.sentence_tasks import score_word_space
from latentext.storage.files import write_record
from latentext.training.devices import choose_device
from workflow_scripts.entry import run as run_script


def main(
    models: list[Path],
    run: Annotated[str, Option()],
    tasks: Annotated[Path, Option()],
    classifiers: Annotated[str, Option()],
    scores: Annotated[Path, Option()],
    own_file: Path | None = None,
    by_layer: bool = False,
    seed: int = 0,
    device: str = "auto",
) -> None:
    chosen, settings = choose_device(device), ClassifierSettings.model_validate_json(classifiers)
    encoders, about = open_word_model(models, "aer", chosen, by_layer, own_file)
    results = list(score_word_space(encoders, read_tasks(tasks), settings, by_layer, seed, chosen))
    write_record(scores, {"run": json.loads(run), "about": about, "results": results})


if __name__ == "__main__":
    run_script(main)
