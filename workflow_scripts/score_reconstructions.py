"""Score the reconstructions of one corpus."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.data.build.corpus import read_split
from latentext.evaluation.reconstruction.outputs import Reconstructions
from latentext.evaluation.reconstruction.scores import score_reconstructions
from latentext.evaluation.reconstruction.settings import BleurtSettings
from latentext.storage.files import write_record
from latentext.training.devices import choose_device
from workflow_scripts.entry import run


def main(
    records: list[Path],
    cosine: Annotated[Path, Option()],
    bleurt: Annotated[Path, Option()],
    settings: Annotated[str, Option()],
    scores: Annotated[Path, Option()],
    train: Annotated[Path, Option()],
    retrieval: bool = False,
    device: str = "auto",
) -> None:
    runs = {record.stem: Reconstructions.read(record) for record in records}
    options = BleurtSettings.model_validate_json(settings)
    training = read_split(train) if retrieval else None
    write_record(
        scores, score_reconstructions(runs, cosine, bleurt, options, choose_device(device), training)
    )


if __name__ == "__main__":
    run(main)
