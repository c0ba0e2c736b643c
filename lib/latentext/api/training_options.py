"""The options of `latentext.train`. Checking them needs no torch."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field, NonNegativeInt, PositiveInt

from latentext.data.settings import CorpusSettings
from latentext.errors import LatentextError
from latentext.experiment.overlays import read_yaml
from latentext.report.tables.models import OURS
from latentext.runtime.installation import HOME
from latentext.storage.files import require_room
from latentext.storage.schema import Settings, merged, with_inheritance
from latentext.training.live import require_tensorboard
from latentext.vae.description import find_model_folder, read_description, require_same_network
from latentext.vae.settings import ModelSettings, PretrainedVaeSettings, parse_model, require_trainable


class TrainingOptions(NamedTuple):
    output: Path
    model: ModelSettings
    corpus: CorpusSettings
    start: Path | None
    seed: int
    device: str
    live_curves: bool
    overwrite: bool


class Choices(Settings):
    init_from: str | None = None
    encoder: str | None = None
    decoder: str | None = None
    budget: PositiveInt | None = None
    epochs: PositiveInt | None = None
    seed: NonNegativeInt = 0
    settings: dict[str, Any] = Field(default_factory=dict)
    device: str = "auto"
    live_curves: bool = False
    overwrite: bool = False


def training_options(
    output: str | os.PathLike[str], choices: Mapping[str, Any], reading: Mapping[str, Any]
) -> TrainingOptions:
    given = {key: os.fspath(each) if isinstance(each, os.PathLike) else each for key, each in choices.items()}
    chosen = Choices.parse({key: each for key, each in given.items() if each is not None}, "train")
    if unknown := set(reading) - (CorpusSettings.model_fields.keys() - {"path", "dataset"}):
        raise LatentextError(f"train: there is no option '{min(unknown)}'; docs/training.md lists them")
    corpus, folder = CorpusSettings.parse({**reading, "path": "-"}, "train"), Path(output).expanduser()
    require_room(folder / "model.json")
    if chosen.live_curves:
        require_tensorboard()
    if (inner := chosen.settings.get("init_from")) and not chosen.init_from:
        chosen = chosen.model_copy(update={"init_from": str(inner)})
    start = find_model_folder(chosen.init_from) if chosen.init_from else None
    model = _model_settings(chosen, start)
    return TrainingOptions(
        folder, model, corpus, start, chosen.seed, chosen.device, chosen.live_curves, chosen.overwrite
    )


def _model_settings(chosen: Choices, start: Path | None) -> ModelSettings:
    if start:
        values = read_description(start).blueprint.settings.model_dump()
    else:
        values = with_inheritance(read_yaml(HOME / "config.yaml")["models"]).get(OURS)
        if values is None:
            raise LatentextError(f"{HOME / 'config.yaml'} has no model '{OURS}' to train; restore that entry")
    values = merged(values, chosen.settings) | {"init_from": chosen.init_from}
    values |= {role: name for role in ("encoder", "decoder") if (name := dict(chosen)[role])}
    if chosen.budget or chosen.epochs:
        values = merged(values, {"training": {"sentences": chosen.budget, "epochs": chosen.epochs}})
    settings = parse_model(values, "train")
    require_trainable(settings, "train")
    if isinstance(settings, PretrainedVaeSettings):
        if len(settings.betas) > 1:
            raise LatentextError("train: this trains one model; leave one value in `betas`")
        settings = settings.at_beta(settings.beta).model_copy(update={"continuation": None})
    if start:
        require_same_network(start, settings)
    return settings
