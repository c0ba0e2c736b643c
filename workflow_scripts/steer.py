"""Move one attribute's test sentences with one autoencoder."""

from pathlib import Path

from latentext.evaluation.control.outputs import steer
from latentext.evaluation.control.settings import ControlSettings
from latentext.evaluation.control.tasks import Task
from latentext.report.tables.writing import write_csv
from latentext.storage.backbones import Backbone
from latentext.storage.files import write_record
from latentext.storage.whereabouts import last_name
from latentext.vae.inference import TrainedAutoencoder


def main(
    model: Path,
    writer: Path | None,
    task: Path,
    record: Path,
    readable: Path,
    settings: ControlSettings,
    device: str = "auto",
) -> None:
    read, backbone = Task.read(task), Backbone.read(writer) if writer else None
    moves = steer(TrainedAutoencoder(model.parent, device), backbone, read, settings)
    write_csv(readable, read.beside({each["method"]: each["outputs"] for each in moves if not each["curve"]}))
    write_record(record, {"moves": moves, "writer": backbone and last_name(backbone.name)})
