"""A model folder: model.json, and the trained weights in safetensors. Frozen backbones are only named."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn

from latentext.storage.folder import AUTOENCODER
from latentext.storage.networks import restore_network
from latentext.vae.description import (
    Blueprint,
    Description,
    TrainingRecord,
    description_record,
    read_description,
)
from latentext.vae.encoders import SentenceTransformerEncoder
from latentext.vae.kinds import build_network
from latentext.vae.latent import Gaussian, GaussianLayer
from latentext.vae.network import Network
from latentext.vae.optimus import BertEncoder
from latentext.vae.parts import Encoder
from latentext.vae.pretrained import sentence_encoder
from latentext.vae.settings import LlamaVaeSettings, OptimusSettings, PretrainedVaeSettings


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
    network = restore_network(
        lambda: build_network(blueprint, device, dtype),
        arrays,
        AUTOENCODER.misfit(folder),
        lambda network: network.trained_tensors(),
        other_numbers=2 * sum(file.stat().st_size for file in pretrained),
    )
    _prompt_as_in_training(network.encoder, blueprint)
    return network


class EncodingHalf(nn.Module):
    """A stored model's encoder and latent layer, without the decoder, which may be far larger."""

    def __init__(self, folder: Path, blueprint: Blueprint, device: torch.device) -> None:
        super().__init__()
        settings = blueprint.settings
        assert isinstance(settings, PretrainedVaeSettings)
        arrays = AUTOENCODER.read_weights(folder, AUTOENCODER.read_description(folder).get("weights_sha256"))
        self.encoder = untrained_encoder(blueprint, device)
        self.latent = GaussianLayer(self.encoder.size, settings.meaning_size, 0, settings.whiten)
        own = dict(self.named_parameters()) | dict(self.named_buffers())
        for name, array in arrays.items():
            if not name.startswith("decoder."):
                if name not in own or own[name].shape != array.shape:
                    raise AUTOENCODER.misfit(folder)
                own[name].data = torch.tensor(array)
        self.to(device).eval()

    def posterior(self, texts: Sequence[str], features: torch.Tensor) -> Gaussian:
        return self.latent(features)


def read_for_encoding(folder: Path, device: torch.device) -> Network | EncodingHalf:
    """An LSTM's two halves share their words, and a code of the words is made from the decoder's."""
    blueprint = read_description(folder).blueprint
    if blueprint.backbones and blueprint.settings.meaning_size == blueprint.settings.latent_size:
        return EncodingHalf(folder, blueprint, device)
    return read_network(folder, blueprint, device, torch.float32)


def untrained_encoder(blueprint: Blueprint, device: torch.device) -> Encoder:
    """The pretrained one that a LlaMaVAE or an Optimus starts from."""
    settings, backbone = blueprint.settings, blueprint.backbones["encoder"]
    if isinstance(settings, OptimusSettings):
        return BertEncoder(backbone, settings.pooling)
    assert isinstance(settings, LlamaVaeSettings)
    _prompt_as_in_training(encoder := sentence_encoder(backbone, settings, device), blueprint)
    return encoder


def _prompt_as_in_training(encoder: Encoder, blueprint: Blueprint) -> None:
    if blueprint.without_prompt and isinstance(encoder, SentenceTransformerEncoder):
        encoder.prompt = ""
