"""Decode and score the example paths and traversals with every model of one corpus."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.evaluation.geometry.path_scores import open_distance, score_paths
from latentext.evaluation.geometry.paths import decode_examples
from latentext.evaluation.geometry.settings import ExampleSettings
from latentext.runtime.progress import progress
from latentext.storage.files import write_record
from latentext.vae.inference import TrainedAutoencoder
from workflow_scripts.entry import run


def main(
    models: list[Path],
    settings: Annotated[str, Option()],
    distance: Annotated[Path, Option()],
    record: Annotated[Path, Option()],
    static: bool = False,
    spherical: bool = False,
    seed: int = 0,
    device: str = "auto",
) -> None:
    examples = ExampleSettings.model_validate_json(settings)
    mover, name = open_distance(distance, static, device)
    runs = {}
    for model in progress(models, "examples", unit="model"):
        found = decode_examples(TrainedAutoencoder(model.parent, device), examples, spherical, seed)
        for table in found["paths"].values():
            table["scores"] = score_paths(table["paths"], mover)
        runs[model.parent.name] = found | {"distance": name}
    write_record(record, {"runs": runs})


if __name__ == "__main__":
    run(main)
