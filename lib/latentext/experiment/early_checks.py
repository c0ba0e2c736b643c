"""Mistakes in a command or config that can be told in a moment, before any job."""

import os
import shlex
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from latentext.data.readers.sentences import read_items
from latentext.errors import LatentextError
from latentext.experiment.overlays import OUTPUT_SUFFIXES, preset_of, read_yaml
from latentext.experiment.plan import Plan
from latentext.experiment.plans import data
from latentext.storage.stamps import stamp_path
from latentext.vae.families import check_decoder_early, check_path_early
from latentext.vae.settings import PretrainedVaeSettings


def check_early(plan: Plan, command: Sequence[str] = ()) -> None:
    """`command` is Snakemake's arguments."""
    project = plan.project
    for before, word in pairwise(["", *command]):
        is_file = "/" in word and Path(word).suffix in OUTPUT_SUFFIXES and before != "--report"
        if (
            is_file
            and Path(word).absolute() not in project.overlays
            and not plan.maker(os.path.normpath(word))
        ):
            _check_target(plan, os.path.normpath(word), command)
    for name, corpus in project.config.corpora.items():
        if corpus.path:  # a wrong column or encoding shows in the first row
            next(read_items(data.corpus_source(project, name), corpus), None)
    for name, settings in project.config.models.items():
        if isinstance(settings, PretrainedVaeSettings):
            check_path_early(f"models.{name}.encoder", settings.encoder)
            check_path_early(f"models.{name}.decoder", settings.decoder)
            if not Path(data.backbone_file(project, settings.decoder)).exists():
                check_decoder_early(settings.decoder)
    for name, method in project.config.embedalign.models.items():
        if method.inference == "pretrained":
            check_path_early(f"embedalign.models.{name}.encoder", method.encoder)


def _check_target(plan: Plan, target: str, command: Sequence[str]) -> None:
    """Snakemake would call another config's file up to date, merely because it exists."""
    results, folder = plan.project.config.results_dir, plan.project.folder
    preset = preset_of(folder, target)
    if preset and read_yaml(preset)["results_dir"] != results:
        overlay = ["--configfile", os.path.relpath(preset)]
        typed = shlex.join([target, *overlay] if plan.project.overlays else [*command, *overlay])
        raise LatentextError(f"{target} is made with the preset {preset.stem}; type: snakemake {typed}")
    if target.startswith("results/") and plan.maker(own := results + target.removeprefix("results")):
        raise LatentextError(f"this config writes under {results}; ask for {own}")
    if plan.maker(relative := os.path.relpath(target)):
        raise LatentextError(f"targets are named from this folder; ask for {relative}")
    if stamp_path(target).is_file():
        raise LatentextError(
            f"this config does not make {target}; add the --configfile that it was made with"
        )
