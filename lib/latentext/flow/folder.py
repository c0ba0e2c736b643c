"""A flow folder: flow.json, and safetensors with the networks and the dictionary's word vectors."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from latentext.errors import LatentextError
from latentext.flow.description import FlowDescription, find_flow
from latentext.flow.network import InvertibleNetwork
from latentext.flow.settings import InvertibleSettings
from latentext.storage.files import sha256
from latentext.storage.folder import AUTOENCODER, FLOW
from latentext.storage.networks import named_under, restore_network

ROWS_AT_ONCE = 4096


def _directions(settings: InvertibleSettings) -> list[str]:
    return ["forward"] if settings.joint else ["forward", "reverse"]


def write_flow(
    folder: Path,
    networks: dict[str, InvertibleNetwork],
    settings: InvertibleSettings,
    autoencoder: Path,
    vectors: str,
    trained_on: Sequence[str],
    vocabulary: tuple[list[str], np.ndarray],
) -> None:
    arrays = {
        f"{direction}.{name}": tensor.numpy()
        for direction in _directions(settings)
        for name, tensor in networks[direction].state_dict().items()
    }

    def describe(weights_sha256: str) -> dict[str, Any]:
        return FlowDescription(
            settings=settings,
            vectors=vectors,
            word_size=networks["forward"].word_size,
            latent_size=networks["forward"].latent_size,
            trained_on=list(trained_on),
            autoencoder=os.path.relpath(autoencoder.resolve(), folder.resolve()),
            autoencoder_sha256=sha256(autoencoder / AUTOENCODER.weights_file),
            weights_sha256=weights_sha256,
            words=vocabulary[0],
        ).model_dump(mode="json")

    FLOW.write(folder, describe, arrays | {"word_vectors": vocabulary[1]})


class TrainedFlow:
    """Runs on the CPU in float64: a trained flow shrinks some directions too far for float32 to undo."""

    def __init__(self, place: Path) -> None:
        self.folder, self.description = folder, about = find_flow(place)
        arrays = FLOW.read_weights(folder, about.weights_sha256)
        self.word_vectors = arrays["word_vectors"]
        if self.word_vectors.shape != (len(about.words), about.word_size):
            raise FLOW.misfit(folder)
        self.networks: dict[str, InvertibleNetwork] = {}
        for direction in _directions(about.settings):
            network = restore_network(
                lambda: InvertibleNetwork(about.word_size, about.latent_size, about.settings),
                named_under(f"{direction}.", arrays),
                FLOW.misfit(folder),
            )
            self.networks[direction] = network.double().requires_grad_(False)
        self.networks.setdefault("reverse", self.networks["forward"])

    def latents_of(self, words: np.ndarray) -> np.ndarray:
        parts = torch.tensor(words, dtype=torch.float64).split(ROWS_AT_ONCE)
        return torch.cat([self.networks["forward"].latents_of(part) for part in parts]).float().numpy()

    def words_of(self, latents: np.ndarray) -> np.ndarray:
        parts = torch.tensor(latents, dtype=torch.float64).split(ROWS_AT_ONCE)
        return torch.cat([self.networks["reverse"].words_of(part) for part in parts]).float().numpy()

    def autoencoder_folder(self) -> Path:
        folder = (self.folder.resolve() / self.description.autoencoder).resolve()
        weights = folder / AUTOENCODER.weights_file
        if not weights.is_file() or sha256(weights) != self.description.autoencoder_sha256:
            raise LatentextError(
                f"{folder} does not hold the autoencoder that {self.folder} was trained with; "
                "copy the two together, or train the flow again"
            )
        return folder
