"""Decode paths between test sentences with one autoencoder."""

from pathlib import Path

from latentext.data.build.corpus import read_split
from latentext.evaluation.geometry.paths import decode_paths, held_out_pairs
from latentext.storage.files import write_record
from latentext.vae.inference import TrainedAutoencoder


def main(
    model: Path, test: Path, record: Path, pairs: int, spherical: bool = False, device: str = "auto"
) -> None:
    loaded = TrainedAutoencoder(model.parent, device)
    write_record(record, decode_paths(loaded, held_out_pairs(loaded, read_split(test), pairs), spherical))
