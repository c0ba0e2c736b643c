"""Fine-tune one autoencoder on a dictionary's glosses."""

from pathlib import Path

from latentext.data.dictionary import Dictionary
from latentext.flow.fine_tuning import fine_tune
from latentext.flow.settings import FineTuning
from latentext.report.tables.writing import write_csv
from latentext.training.devices import choose_device
from latentext.training.distributed import process_rank


def main(
    model: Path, dictionary: Path, settings: FineTuning, posteriors: Path, seed: int = 0, device: str = "auto"
) -> None:
    name = dictionary.parent.name
    history = fine_tune(
        model.parent, Dictionary.read(dictionary), name, settings, posteriors, seed, choose_device(device)
    )
    if not process_rank():
        write_csv(posteriors.parent / "history.csv", history)
