"""Score how one autoencoder separates semantic roles."""

import math
from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.data.catalog.corpora import read_explanations, read_roles
from latentext.data.store import DatasetFiles
from latentext.evaluation.geometry.roles import role_scores
from latentext.evaluation.geometry.settings import DisentanglementSettings
from latentext.storage.files import write_record
from latentext.vae.inference import TrainedAutoencoder
from workflow_scripts.entry import run


def main(
    model: Annotated[Path, Option()],
    roles: Annotated[Path, Option()],
    settings: Annotated[str, Option()],
    record: Annotated[Path, Option()],
    seed: int = 0,
    device: str = "auto",
) -> None:
    options = DisentanglementSettings.model_validate_json(settings)
    if options.path:
        items, source = read_roles(roles), roles.name
    else:
        files = DatasetFiles.read(roles)
        items, source = read_explanations(files, "test"), files.source
    scores = role_scores(TrainedAutoencoder(model.parent, device), items, options, seed)
    defined = {name: None if math.isnan(value) else value for name, value in scores.items()}
    factors = ", ".join(name for name, tags in options.factors.items() if tags)
    write_record(record, defined | {"data": source, "factors": factors})


if __name__ == "__main__":
    run(main)
