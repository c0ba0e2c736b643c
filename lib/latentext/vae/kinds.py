"""The network for each kind of settings."""

import torch

from latentext.vae.additions.coded import CodedLlamaVae
from latentext.vae.additions.extended import ExtendedLlamaVae
from latentext.vae.description import Blueprint
from latentext.vae.llamavae import LlamaVae
from latentext.vae.lstm import LstmAutoencoder
from latentext.vae.network import Network
from latentext.vae.optimus import Optimus
from latentext.vae.settings import LstmSettings, ModelSettings, OptimusSettings


def build_network(blueprint: Blueprint, device: torch.device, dtype: torch.dtype) -> Network:
    return _network_class(blueprint.settings)(blueprint, device, dtype)


def _network_class(settings: ModelSettings) -> type[Network]:
    if isinstance(settings, LstmSettings):
        return LstmAutoencoder
    if isinstance(settings, OptimusSettings):
        return Optimus
    if settings.word_code or settings.learnt_code:
        return CodedLlamaVae
    if settings.style_prefix or settings.injected_layers or settings.residual_scale or settings.adapter_size:
        return ExtendedLlamaVae
    return LlamaVae
