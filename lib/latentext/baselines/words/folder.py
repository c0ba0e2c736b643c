"""A representation's folder: representation.json and, unless it is pretrained, its weights."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from latentext.baselines.words.encoders import NetworkEncoder, PretrainedEncoder
from latentext.baselines.words.fit import FittedNetwork
from latentext.baselines.words.kinds import network_class
from latentext.baselines.words.settings import PretrainedSettings, RepresentationSettings
from latentext.data.readers.parallel import FIRST_WORD
from latentext.errors import LatentextError
from latentext.storage.backbones import Backbone
from latentext.storage.files import read_record, sha256, write_arrays, write_record
from latentext.storage.schema import Settings

FORMAT_VERSION = 1
WEIGHTS_FILE = "representation.safetensors"


class StoredRepresentation(Settings):
    settings: RepresentationSettings
    corpus: str | None = None
    untrained: bool = False
    objective: str | None = None
    validation_loss: float | None = None
    backbone: dict[str, Any] | None = None
    """Its record, which may say that it is missing."""
    weights_sha256: str | None = None
    target_types: int = 0
    vocabulary: list[str] = []  # noqa: RUF012

    def write(self, path: Path) -> None:
        write_record(path, {"representation": self.model_dump(mode="json")}, FORMAT_VERSION)

    @classmethod
    def read(cls, path: Path) -> "StoredRepresentation":
        return cls.parse(read_record(path, FORMAT_VERSION).get("representation"), str(path))


def write_fitted(path: Path, fitted: FittedNetwork, corpus: str, untrained: bool) -> None:
    arrays = {name: tensor.cpu().numpy() for name, tensor in fitted.network.state_dict().items()}
    StoredRepresentation(
        settings=fitted.network.settings,
        corpus=corpus,
        untrained=untrained,
        objective=fitted.network.objective,
        validation_loss=fitted.validation_loss,
        weights_sha256=write_arrays(path.with_name(WEIGHTS_FILE), arrays),
        target_types=fitted.target_types,
        vocabulary=fitted.vocabulary,
    ).write(path)


def open_representation(
    path: Path, device: torch.device, every_layer: bool = False, own_file: Path | None = None
) -> NetworkEncoder | PretrainedEncoder:
    about, weights = StoredRepresentation.read(path), path.with_name(WEIGHTS_FILE)
    if isinstance(about.settings, PretrainedSettings):
        return PretrainedEncoder(
            about.settings, Backbone.from_record(about.backbone or {}, path.parent), device, every_layer
        )
    if not weights.is_file() or sha256(weights) != about.weights_sha256:
        raise LatentextError(f"{weights} is missing or damaged; copy its folder again or retrain it")
    sizes = (FIRST_WORD + len(about.vocabulary), about.target_types)
    with torch.random.fork_rng(devices=[]):
        network = network_class(about.settings.kind, own_file)(
            about.settings, *(torch.zeros(n, dtype=torch.long) for n in sizes)
        )
    network.load_state_dict(load_file(weights))
    return NetworkEncoder(network, about.vocabulary, device)
