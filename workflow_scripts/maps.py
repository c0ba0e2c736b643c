"""Map the test sentences of one corpus in each model's latent space."""

from pathlib import Path

from latentext.data.build.corpus import read_split
from latentext.evaluation.reconstruction.outputs import fitting
from latentext.report.figures.maps import write_maps
from latentext.runtime.progress import progress
from latentext.vae.inference import TrainedAutoencoder


def main(
    models: list[Path], test: Path, figure: Path, sentences: int, seed: int = 0, device: str = "auto"
) -> None:
    spaces = {}
    for model in progress(models, "encoding", unit="model"):
        loaded = TrainedAutoencoder(model.parent, device)
        texts = fitting(loaded, read_split(test)[:sentences])
        spaces[model.parent.name] = texts, loaded.encode(texts)
    write_maps(figure, spaces, seed)
