"""Move one attribute's test sentences with one autoencoder."""

from pathlib import Path

import pandas as pd

from latentext.evaluation.control.outputs import steer
from latentext.evaluation.control.settings import ControlSettings
from latentext.evaluation.control.tasks import Task
from latentext.report.tables.writing import write_csv
from latentext.storage.files import write_record
from latentext.vae.inference import TrainedAutoencoder


def main(
    model: Path, task: Path, record: Path, readable: Path, settings: ControlSettings, device: str = "auto"
) -> None:
    read = Task.read(task)
    moves = steer(TrainedAutoencoder(model.parent, device), read, settings)
    columns = {"sentence": read.sources} | {
        each["method"]: each["outputs"] for each in moves if not each["curve"]
    }
    wanted = ["having"] * len(read.sources[0]) + ["lacking"] * len(read.sources[1])
    write_csv(readable, pd.DataFrame({"wanted": wanted} | {key: a + b for key, (a, b) in columns.items()}))
    write_record(record, {"moves": moves})
