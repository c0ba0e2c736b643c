"""Mistakes in a command or config that can be told before any job."""

import os
import shlex
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from latentext.data.readers.sentences import read_items
from latentext.errors import LatentextError
from latentext.experiment.config import TABLES, Config, ModelRun
from latentext.experiment.job import Job, unlinked
from latentext.experiment.overlays import OUTPUT_SUFFIXES, preset_of, read_yaml
from latentext.experiment.paths import Paths
from latentext.runtime.own_code import require_definition
from latentext.storage import backbones
from latentext.storage.backbone_records import TINY
from latentext.storage.stamps import stamp_path
from latentext.vae.description import DESCRIPTION_FILE, require_same_network
from latentext.vae.families import check_decoder_early, check_path_early
from latentext.vae.settings import PretrainedVaeSettings


def check_early(paths: Paths, command: Sequence[str] = ()) -> None:
    """`command` is Snakemake's arguments."""
    for before, word in pairwise(["", *command]):
        if "/" in word and Path(word).suffix in OUTPUT_SUFFIXES and before != "--report":
            _check_target(paths, os.path.normpath(word), command)
    for name, corpus in paths.config.corpora.items():
        if corpus.path:  # a wrong column or encoding shows in the first row
            next(read_items(unlinked(paths.corpus_source(name)), corpus), None)
    for name, settings in paths.config.models.items():
        if isinstance(settings, PretrainedVaeSettings):
            check_path_early(f"models.{name}.encoder", settings.encoder)
            check_path_early(f"models.{name}.decoder", settings.decoder)
            if not Path(paths.backbone(settings.decoder)).exists():
                check_decoder_early(settings.decoder)
    for name, method in paths.config.embedalign.models.items():
        if method.inference == "pretrained":
            check_path_early(f"embedalign.models.{name}.encoder", method.encoder)
    for section, entries, definition in (
        ("reconstruction.metrics", paths.config.reconstruction.metrics, "score"),
        ("reconstruction.autoencoders", paths.config.reconstruction.autoencoders, "Autoencoder"),
        ("sentence_spaces.encoders", paths.config.sentence_spaces.encoders, "encode"),
    ):
        for name, entry in entries.items():
            for file in paths.own_files(f"{section}.{name}", {"file": dict(entry)["file"]}):
                require_definition(Path(unlinked(file)), definition)


def _check_target(paths: Paths, target: str, command: Sequence[str]) -> None:
    """Snakemake would call another config's file up to date, merely because it exists."""
    results, preset = paths.config.results_dir, preset_of(paths.folder, target)
    if preset and read_yaml(preset)["results_dir"] != results:
        overlay = ["--configfile", os.path.relpath(preset)]
        typed = shlex.join([target, *overlay] if "--configfile" in command else [*command, *overlay])
        raise LatentextError(f"{target} is made with the preset {preset.stem}; type: snakemake {typed}")
    if target.startswith(f"{results}/"):
        return
    name = target.removeprefix("results/")
    if name != target and (name.startswith("models/") or name.rpartition(".")[0] in [*TABLES, "report"]):
        raise LatentextError(f"this config writes under {results}; ask for {results}/{name}")
    if (relative := os.path.relpath(target)).startswith(f"{results}/"):
        raise LatentextError(f"targets are named from this folder; ask for {relative}")
    if stamp_path(target).is_file():
        raise LatentextError(
            f"this config does not make {target}; add the --configfile that it was made with"
        )


def starting_model(paths: Paths, run: ModelRun) -> list[str]:
    """The description of the model that `init_from` names, if it is set."""
    if not run.settings.init_from:
        return []
    key, written = f"models.{run.entry}.init_from", run.settings.init_from.removesuffix(DESCRIPTION_FILE)
    file = paths.own(key, str(Path(written, DESCRIPTION_FILE)))
    try:
        require_same_network(Path(unlinked(file)).parent, run.settings)
    except LatentextError as error:
        raise LatentextError(f"config: {key}: {error}") from None
    return [file]


def fetch_early(config: Config, jobs: Iterable[Job]) -> None:
    """What cannot be had stops the run before it trains anything. The fetching jobs then find it all here."""
    from latentext.data.catalog.registry import dataset
    from latentext.data.download.fetch import fetch

    for job in (job for job in jobs if job.reason):
        if job.rule == "fetch_dataset":
            fetch(dataset(job.settings["name"]), config.data)
        elif job.rule == "fetch_backbone" and not job.settings["name"].startswith(TINY):
            backbones.fetch(job.settings["name"])
