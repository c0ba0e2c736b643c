"""A model folder: model.json, and the trained weights in safetensors. Frozen backbones are only named."""

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from latentext.errors import LatentextError
from latentext.storage.files import atomic_path, read_record, sha256
from latentext.vae.description import (
    DESCRIPTION_FILE,
    FORMAT_VERSION,
    WEIGHTS_FILE,
    Blueprint,
    Description,
    TrainingRecord,
    write_description,
)
from latentext.vae.network import Network


def write_network(folder: Path, network: Network, training: TrainingRecord) -> None:
    """The description comes last, and its hash of the weights makes it change whenever they do."""
    with atomic_path(folder / WEIGHTS_FILE) as temporary:
        tensors = {name: tensor.cpu().contiguous() for name, tensor in network.trained_tensors().items()}
        try:
            save_file(tensors, temporary)
        except SafetensorError as error:
            raise LatentextError(
                f"{folder / WEIGHTS_FILE} could not be written ({error}); free some space"
            ) from None
        temporary.chmod(folder.stat().st_mode & 0o666)  # safetensors makes it private
    write_description(folder, Description(network.blueprint, training), sha256(folder / WEIGHTS_FILE))


def read_network(folder: Path, blueprint: Blueprint, device: torch.device, dtype: torch.dtype) -> Network:
    path = folder / WEIGHTS_FILE
    try:
        stored = safe_open(path, "pt")
    except (OSError, SafetensorError):
        raise LatentextError(
            f"{path} is missing or truncated; copy the model folder again or retrain it"
        ) from None
    if sha256(path) != read_record(folder / DESCRIPTION_FILE, FORMAT_VERSION).get("weights_sha256"):
        raise LatentextError(
            f"{path} is damaged or another model's; copy the model folder again or retrain it"
        )
    with torch.random.fork_rng(devices=[]):  # initialising must not disturb the caller's random numbers
        network = Network(blueprint, device, dtype)
    expected = network.trained_tensors()
    shapes = {name: stored.get_slice(name).get_shape() for name in stored.keys()}  # noqa: SIM118
    if shapes != {name: list(tensor.shape) for name, tensor in expected.items()}:
        raise LatentextError(
            f"{path} does not fit its model.json or its backbones; restore the folder or retrain it"
        )
    for name, tensor in expected.items():
        tensor.copy_(stored.get_tensor(name))
    return network
