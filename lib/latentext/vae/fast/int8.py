"""Frozen weights in 8-bit integers, which some CPUs multiply three times as fast as float32."""

import torch

from latentext.training.devices import multiplies_int8
from latentext.vae.network import Network
from latentext.vae.settings import LlamaVaeSettings


def use_int8(network: Network, for_training: bool) -> bool:
    """If the settings ask for it and the device gains by it. Returns whether any layer was replaced.

    Training goes back through the injected layers and the head, so for training those are left alone.
    """
    settings = network.settings
    wanted = isinstance(settings, LlamaVaeSettings) and settings.int8 and not settings.four_bit
    if not (wanted and multiplies_int8(network.device)):
        return False
    # Late, because numba and transformers are slow to import.
    from latentext.vae.additions.coded import CodedDecoder
    from latentext.vae.additions.extended import ExtendedDecoder
    from latentext.vae.fast import int8_layers
    from latentext.vae.llamavae import FrozenDecoder

    decoder = network.decoder
    assert isinstance(decoder, FrozenDecoder)
    if isinstance(decoder, ExtendedDecoder):
        with network.precision():
            _ = decoder.prefix_states  # before rounding, because a model's first token has very large states
    layers = decoder.fixed_layers() if for_training else list(decoder.stock_layers())
    for layer in layers:
        int8_layers.quantise_layer(layer)
    if not for_training:
        for layer in layers:
            int8_layers.compile_norms(layer)
        decoder.faster_head = int8_layers.Int8Matrix(decoder.head()[0])
        decoder.new_cache = int8_layers.CompiledCache
        if isinstance(decoder, CodedDecoder):
            with torch.no_grad():
                decoder.word_code.match_all = int8_layers.Int8Matrix(decoder.word_code.vectors())
    return bool(layers)
