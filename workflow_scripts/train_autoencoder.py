"""Train one autoencoder."""

import shlex
from pathlib import Path

from latentext.data.build.corpus import read_split
from latentext.report.tables.writing import write_csv
from latentext.storage.backbones import Backbone
from latentext.training.devices import choose_device
from latentext.training.distributed import process_rank
from latentext.vae.fit import Fitting, fit_further, fit_new
from latentext.vae.folder import write_network
from latentext.vae.settings import LlamaVaeSettings, ModelSettings


def main(
    settings: ModelSettings,
    train: Path,
    validation: Path,
    description: Path,
    history: Path,
    parent: Path | None = None,
    encoder: Path | None = None,
    decoder: Path | None = None,
    published: bool = False,
    seed: int = 0,
    device: str = "auto",
) -> None:
    folder, corpus = description.parent, train.parent.name
    job = Fitting(
        f"{corpus}/{folder.name}",
        corpus,
        read_split(train),
        read_split(validation),
        seed,
        choose_device(device),
        published=published,
    )
    if parent:
        trained = fit_further(parent.parent, settings, job)
    else:
        records = {"encoder": encoder, "decoder": decoder}
        trained = fit_new(
            settings, {role: Backbone.read(file) for role, file in records.items() if file}, job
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
    if isinstance(settings, LlamaVaeSettings) and settings.learnt_code:
        command = shlex.join(["latentext", "interpolate", str(folder), *job.sentences[:2]])
        print(f"{job.name} is ready, and can be tried while the rest runs: {command}")
