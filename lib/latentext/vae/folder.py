"""A model folder: model.json, and the trained weights in safetensors. Frozen backbones are only named."""

from pathlib import Path

import torch

from latentext.storage.folder import AUTOENCODER
from latentext.storage.networks import restore_network
from latentext.vae.description import Blueprint, Description, TrainingRecord, description_record
from latentext.vae.kinds import build_network
from latentext.vae.network import Network


def write_network(folder: Path, network: Network, training: TrainingRecord) -> None:
    write_model(folder, Description(network.blueprint, training), network.trained_tensors())


def write_model(folder: Path, description: Description, tensors: dict[str, torch.Tensor]) -> None:
    arrays = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
    AUTOENCODER.write(folder, lambda weights: description_record(folder, description, weights), arrays)


def read_network(folder: Path, blueprint: Blueprint, device: torch.device, dtype: torch.dtype) -> Network:
    arrays = AUTOENCODER.read_weights(folder, AUTOENCODER.read_description(folder).get("weights_sha256"))
    if len(arrays.get("latent.mean.bias", ())) != blueprint.settings.meaning_size:
        raise AUTOENCODER.misfit(folder)  # without waiting for the backbones
    pretrained = [
        file for each in blueprint.backbones.values() for file in each.folder().rglob("*.safetensors")
    ]
    return restore_network(
        lambda: build_network(blueprint, device, dtype),
        arrays,
        AUTOENCODER.misfit(folder),
        lambda network: network.trained_tensors(),
        other_numbers=2 * sum(file.stat().st_size for file in pretrained),
    )
