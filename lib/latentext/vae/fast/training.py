"""What makes a network train faster, and leaves what it learns the same but for rounding."""

from torch import nn

from latentext.vae.lean.t5 import SentenceT5
from latentext.vae.network import Network


def speed_up(network: Network) -> None:
    for weight in (layer.weight for layer in network.modules() if isinstance(layer, nn.Linear)):
        if weight.is_floating_point() and not weight.requires_grad:
            weight.data = weight.data.to(network.dtype)  # or autocast would, for each product
    if isinstance(network.encoder, SentenceT5) and not network.frozen_encoder:
        network.encoder.remember_frozen_blocks()
