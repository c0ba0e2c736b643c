"""A representation's folder: representation.json and, unless it is pretrained, its weights."""

import math
from pathlib import Path
from typing import Any

import torch
from pydantic import NonNegativeInt

from latentext.baselines.words.encoders import NetworkEncoder, PretrainedEncoder
from latentext.baselines.words.fit import FittedNetwork
from latentext.baselines.words.kinds import network_class
from latentext.baselines.words.settings import OwnSettings, PretrainedSettings, RepresentationSettings
from latentext.data.readers.parallel import FIRST_WORD
from latentext.storage.backbones import Backbone
from latentext.storage.files import write_record
from latentext.storage.folder import FORMAT_VERSION, REPRESENTATION
from latentext.storage.networks import restore_network
from latentext.storage.schema import Settings
from latentext.storage.whereabouts import last_name


class StoredRepresentation(Settings):
    settings: RepresentationSettings
    corpus: str | None = None
    untrained: bool = False
    objective: str | None = None
    validation_loss: float | None = None
    backbone: dict[str, Any] | None = None
    """Its record, which may say that it is missing."""
    weights_sha256: str | None = None
    target_types: NonNegativeInt = 0
    vocabulary: list[str] = []  # noqa: RUF012

    def write(self, path: Path) -> None:
        """For a pretrained model, which has no weights here."""
        write_record(path, {"representation": self.as_record()}, FORMAT_VERSION)

    def as_record(self) -> dict[str, Any]:
        """Without the paths of the user's files."""
        record = self.model_dump(mode="json")
        if isinstance(self.settings, OwnSettings):
            record["settings"]["file"] = last_name(self.settings.file)
        elif isinstance(self.settings, PretrainedSettings) and (self.backbone or {}).get("path"):
            record["settings"]["model"] = last_name(self.settings.model)
        return record

    @classmethod
    def read(cls, path: Path) -> "StoredRepresentation":
        return cls.parse(REPRESENTATION.read_description(path.parent).get("representation"), str(path))


def write_fitted(path: Path, fitted: FittedNetwork, corpus: str, untrained: bool) -> None:
    arrays = {name: tensor.cpu().numpy() for name, tensor in fitted.network.state_dict().items()}
    about = StoredRepresentation(
        settings=fitted.network.settings,
        corpus=corpus,
        untrained=untrained,
        objective=fitted.network.objective,
        validation_loss=fitted.validation_loss,
        target_types=fitted.target_types,
        vocabulary=fitted.vocabulary,
    ).as_record()
    REPRESENTATION.write(
        path.parent, lambda weights: {"representation": about | {"weights_sha256": weights}}, arrays
    )


def open_representation(
    path: Path, device: torch.device, every_layer: bool = False, own_file: Path | None = None
) -> NetworkEncoder | PretrainedEncoder:
    about = StoredRepresentation.read(path)
    if isinstance(about.settings, PretrainedSettings):
        return PretrainedEncoder(
            about.settings, Backbone.from_record(about.backbone or {}, path.parent), device, every_layer
        )
    arrays = REPRESENTATION.read_weights(path.parent, about.weights_sha256)
    build = network_class(about.settings.kind, own_file)
    sizes = (FIRST_WORD + len(about.vocabulary), about.target_types)
    network = restore_network(
        lambda: build(about.settings, *(torch.zeros(size, dtype=torch.long) for size in sizes)),
        arrays,
        REPRESENTATION.misfit(path.parent),
        other_numbers=math.inf if about.settings.kind == "own" else 0,  # a user's code may build anything
    )
    return NetworkEncoder(network, about.vocabulary, device)
