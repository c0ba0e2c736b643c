"""Reconstruct test sentences with one autoencoder."""

from pathlib import Path

from latentext.data.build.corpus import read_split
from latentext.evaluation.reconstruction.outputs import reconstruct
from latentext.report.tables.writing import write_csv
from latentext.vae.inference import TrainedAutoencoder


def main(
    model: Path,
    test: Path,
    record: Path,
    readable: Path,
    sentences: int | None,
    sample_seed: int | None = None,
    importance_samples: int = 0,
    seed: int = 0,
    device: str = "auto",
) -> None:
    autoencoder, texts = TrainedAutoencoder(model.parent, device), read_split(test)[:sentences]
    found = reconstruct(
        autoencoder, texts, sample_seed, autoencoder.network.settings.meaning_size, importance_samples, seed
    )
    write_csv(readable, found.pairs())
    found.write(record)
