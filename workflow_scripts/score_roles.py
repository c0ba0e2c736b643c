"""Score how one autoencoder separates semantic roles."""

import math
from pathlib import Path

from latentext.data.catalog.corpora import read_explanations, read_roles
from latentext.data.store import DatasetFiles
from latentext.evaluation.geometry.roles import role_scores
from latentext.evaluation.geometry.settings import DisentanglementSettings
from latentext.storage.files import write_record
from latentext.vae.inference import TrainedAutoencoder


def main(
    model: Path,
    roles: Path,
    settings: DisentanglementSettings,
    record: Path,
    seed: int = 0,
    device: str = "auto",
) -> None:
    if settings.path:
        items, source = read_roles(roles), roles.name
    else:
        files = DatasetFiles.read(roles)
        items, source = read_explanations(files, "test"), files.source
    scores = role_scores(TrainedAutoencoder(model.parent, device), items, settings, seed)
    defined = {name: None if math.isnan(value) else value for name, value in scores.items()}
    factors = ", ".join(name for name, tags in settings.factors.items() if tags)
    write_record(record, defined | {"data": source, "factors": factors})
