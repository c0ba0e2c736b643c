"""Fine-tune one autoencoder on a dictionary's glosses."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.data.dictionary import Dictionary
from latentext.flow.fine_tuning import fine_tune
from latentext.flow.settings import FineTuning
from latentext.report.tables.writing import write_csv
from latentext.training.devices import choose_device
from latentext.training.distributed import process_rank
from workflow_scripts.entry import run


def main(
    model: Annotated[Path, Option()],
    dictionary: Annotated[Path, Option()],
    settings: Annotated[str, Option()],
    posteriors: Annotated[Path, Option()],
    seed: int = 0,
    device: str = "auto",
) -> None:
    budget, name = FineTuning.model_validate_json(settings), dictionary.parent.name
    history = fine_tune(
        model.parent, Dictionary.read(dictionary), name, budget, posteriors, seed, choose_device(device)
    )
    if not process_rank():
        write_csv(posteriors.parent / "history.csv", history)


if __name__ == "__main__":
    run(main)
