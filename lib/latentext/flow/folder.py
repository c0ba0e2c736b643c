"""A flow folder: flow.json, and safetensors with the networks and the dictionary's word vectors."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from latentext.errors import LatentextError
from latentext.flow.description import FLOW_WEIGHTS, FlowDescription, find_flow
from latentext.flow.network import InvertibleNetwork
from latentext.flow.settings import InvertibleSettings
from latentext.storage.files import sha256, write_arrays
from latentext.vae.description import WEIGHTS_FILE

ROWS_AT_ONCE = 4096


def _stored(settings: InvertibleSettings) -> list[str]:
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
        for direction in _stored(settings)
        for name, tensor in networks[direction].state_dict().items()
    }
    FlowDescription(
        settings=settings,
        vectors=vectors,
        word_size=networks["forward"].word_size,
        latent_size=networks["forward"].latent_size,
        trained_on=list(trained_on),
        autoencoder=os.path.relpath(autoencoder.resolve(), folder.resolve()),
        autoencoder_sha256=sha256(autoencoder / WEIGHTS_FILE),
        weights_sha256=write_arrays(folder / FLOW_WEIGHTS, arrays | {"word_vectors": vocabulary[1]}),
        words=vocabulary[0],
    ).write(folder)


class TrainedFlow:
    """Runs on the CPU in float64: a trained flow shrinks some directions too far for float32 to undo."""

    def __init__(self, place: Path) -> None:
        self.folder, self.description = folder, about = find_flow(place)
        path = folder / FLOW_WEIGHTS
        if not path.is_file() or sha256(path) != about.weights_sha256:
            raise LatentextError(f"{path} is missing or damaged; copy the flow's folder again or retrain it")
        tensors = load_file(path)
        self.word_vectors = tensors.pop("word_vectors").numpy()
        self.networks: dict[str, InvertibleNetwork] = {}
        for direction in _stored(about.settings):
            with torch.random.fork_rng(devices=[]):
                network = InvertibleNetwork(about.word_size, about.latent_size, about.settings)
            network.load_state_dict({name: tensors[f"{direction}.{name}"] for name in network.state_dict()})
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
        weights = folder / WEIGHTS_FILE
        if not weights.is_file() or sha256(weights) != self.description.autoencoder_sha256:
            raise LatentextError(
                f"{folder} does not hold the autoencoder that {self.folder} was trained with; "
                "copy the two together, or train the flow again"
            )
        return folder
