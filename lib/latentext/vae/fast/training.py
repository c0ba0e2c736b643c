"""What makes a network train faster, and leaves what it learns the same but for rounding."""

from latentext.runtime.products import pack_frozen
from latentext.vae.language_model import PretrainedDecoder
from latentext.vae.lean.t5 import SentenceT5
from latentext.vae.network import Network


def speed_up(network: Network) -> None:
    pack_frozen(network.encoder, network.dtype)
    if isinstance(network.decoder, PretrainedDecoder):
        pack_frozen(network.decoder.stock_layers(), network.dtype)
    if isinstance(network.encoder, SentenceT5) and not network.frozen_encoder:
        network.encoder.remember_frozen_blocks()
