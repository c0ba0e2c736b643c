"""Train one autoencoder."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from latentext.data.build.corpus import read_split
from latentext.report.tables.writing import write_csv
from latentext.storage.backbones import Backbone
from latentext.training.devices import choose_device
from latentext.training.distributed import process_rank
from latentext.vae.description import DESCRIPTION_FILE
from latentext.vae.fit import Fitting, fit_further, fit_new
from latentext.vae.folder import write_network
from latentext.vae.settings import parse_model
from workflow_scripts.entry import run


def main(
    settings: Annotated[str, Option()],
    train: Annotated[Path, Option()],
    validation: Annotated[Path, Option()],
    description: Annotated[Path, Option()],
    history: Annotated[Path, Option()],
    start: Annotated[
        list[Path] | None, Argument(help="A model.json, or the encoder's and decoder's records.")
    ] = None,
    seed: int = 0,
    device: str = "auto",
) -> None:
    model, folder, corpus = parse_model(json.loads(settings)), description.parent, train.parent.name
    job = Fitting(
        f"{corpus}/{folder.name}",
        corpus,
        read_split(train),
        read_split(validation),
        seed,
        choose_device(device),
    )
    if start and start[0].name == DESCRIPTION_FILE:
        trained = fit_further(start[0].parent, model, job)
    else:
        trained = fit_new(
            model, dict(zip(("encoder", "decoder"), map(Backbone.read, start or []), strict=False)), job
        )
    if process_rank():
        return
    write_csv(history, trained.history)
    write_network(folder, trained.network, trained.record)
    record = trained.record
    print(
        f"{job.name}: {record.sentences_seen:,} sentences seen, "
        f"{record.sentences_too_long:,} left out as too long"
    )


if __name__ == "__main__":
    run(main)
