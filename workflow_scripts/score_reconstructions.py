"""Score the reconstructions of one corpus."""

from pathlib import Path

from latentext.data.build.corpus import read_split
from latentext.evaluation.reconstruction.outputs import Reconstructions
from latentext.evaluation.reconstruction.scores import score_reconstructions
from latentext.evaluation.reconstruction.settings import BleurtSettings
from latentext.storage.files import write_record
from latentext.training.devices import choose_device


def main(
    records: list[Path],
    cosine: Path,
    bleurt: Path,
    settings: BleurtSettings,
    scores: Path,
    train: Path,
    retrieval: bool = False,
    device: str = "auto",
) -> None:
    runs = {record.stem: Reconstructions.read(record) for record in records}
    training = read_split(train) if retrieval else None
    write_record(
        scores, score_reconstructions(runs, cosine, bleurt, settings, choose_device(device), training)
    )
