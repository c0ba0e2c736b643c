"""Decode and score the example paths and traversals with every model of one corpus."""

from pathlib import Path

from latentext.evaluation.geometry.path_scores import open_distance, score_paths
from latentext.evaluation.geometry.paths import decode_examples
from latentext.evaluation.geometry.settings import ExampleSettings
from latentext.runtime.progress import progress
from latentext.storage.files import write_record
from latentext.vae.inference import TrainedAutoencoder


def main(
    models: list[Path],
    settings: ExampleSettings,
    distance: Path,
    record: Path,
    static: bool = False,
    spherical: bool = False,
    seed: int = 0,
    device: str = "auto",
) -> None:
    mover, name = open_distance(distance, static, device)
    runs = {}
    for model in progress(models, "examples", unit="model"):
        found = decode_examples(TrainedAutoencoder(model.parent, device), settings, spherical, seed)
        for table in found["paths"].values():
            table["scores"] = score_paths(table["paths"], mover)
        runs[model.parent.name] = found | {"distance": name}
    write_record(record, {"runs": runs})
