"""Reconstruct test sentences with one autoencoder."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.data.build.corpus import read_split
from latentext.evaluation.reconstruction.outputs import reconstruct
from latentext.report.tables.writing import write_csv
from latentext.vae.inference import TrainedAutoencoder
from workflow_scripts.entry import run


def main(
    model: Annotated[Path, Option()],
    test: Annotated[Path, Option()],
    record: Annotated[Path, Option()],
    sentences: int = 0,
    sample_seed: int | None = None,
    device: str = "auto",
) -> None:
    autoencoder, texts = TrainedAutoencoder(model.parent, device), read_split(test)[: sentences or None]
    found = reconstruct(autoencoder, texts, sample_seed, autoencoder.network.settings.meaning_size)
    pairs = zip(found.references, found.outputs, strict=True)
    write_csv(
        record.with_suffix(".csv"), [{"sentence": before, "reconstruction": after} for before, after in pairs]
    )
    found.write(record)


if __name__ == "__main__":
    run(main)
