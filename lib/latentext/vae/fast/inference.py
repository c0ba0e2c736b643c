"""What makes a trained network answer faster on a CPU. It cannot be trained afterwards."""

from typing import Any

import torch
from torch import Tensor, nn

from latentext.runtime.products import CpuLinear, for_inference, linear_layers
from latentext.storage.backbones import BUILDING, Backbone
from latentext.storage.networks import PrivateDraws
from latentext.training.devices import multiplies_int8
from latentext.vae.additions.coded import CodedDecoder
from latentext.vae.additions.extended import ExtendedDecoder
from latentext.vae.fast.int8 import Int8Matrix
from latentext.vae.injection import Context, PrefixRecorder
from latentext.vae.language_model import LanguageModel, PretrainedDecoder, stock_layers
from latentext.vae.lean.t5 import SentenceT5
from latentext.vae.network import Network
from latentext.vae.pretrained import language_model
from latentext.vae.settings import LlamaVaeSettings, PretrainedVaeSettings

ANY_SENTENCE = "the water in the pond is cold, and it does not move"


@torch.no_grad()
def speed_up(network: Network, exact: bool) -> None:
    settings, decoder = network.settings, network.decoder
    if network.device.type != "cpu" or not isinstance(decoder, PretrainedDecoder):
        return
    assert isinstance(settings, PretrainedVaeSettings)
    four_bit = isinstance(settings, LlamaVaeSettings) and settings.four_bit
    if settings.int8 and not (exact or four_bit) and multiplies_int8(network.device):
        _use_int8(network, decoder)
    for_inference(network.encoder)
    for_inference(decoder.stock_layers())
    if isinstance(decoder, ExtendedDecoder) and decoder.steering:
        for_inference(decoder.steering)
    network.eval()  # the new layers too


@torch.no_grad()
def plain_language_model(
    backbone: Backbone, beside: Network, rounds: bool
) -> tuple[LanguageModel, nn.Module]:
    """A model that reads no z, and its head. With `rounds`, a CPU multiplies in 8 bits."""
    with BUILDING, PrivateDraws():
        pretrained = language_model(backbone, beside.device, beside.dtype)
    model = pretrained.model.to(beside.device).eval().requires_grad_(False)
    layers = stock_layers(model, pretrained.config.num_hidden_layers)
    weight = model.get_output_embeddings().weight
    head: nn.Module = CpuLinear(weight)
    if rounds and multiplies_int8(beside.device):
        states = run_plain(model, [pretrained.tokenizer.encode(ANY_SENTENCE).ids], [0], PrefixRecorder())
        head = _rounded_head(weight, None, states[0, 1:])  # a model's first token has very large states
        _round_matrices(layers)
    for_inference(layers)
    return pretrained, head


def run_plain(model: Any, rows: list[list[int]], starts: list[int], context: Context) -> Tensor:
    """[rows, tokens, hidden]. Shorter rows are padded at their ends, which no real token sees."""
    width = max(map(len, rows))
    tokens = torch.tensor([own + [0] * (width - len(own)) for own in rows], device=model.device)
    positions = (torch.tensor(starts)[:, None] + torch.arange(width)).to(model.device)
    embedded, run = model.get_input_embeddings()(tokens).float(), model.get_decoder()
    output = run(inputs_embeds=embedded, position_ids=positions, use_cache=False, context=context)
    return output.last_hidden_state


def _use_int8(network: Network, decoder: PretrainedDecoder) -> None:
    if isinstance(decoder, ExtendedDecoder):
        _ = decoder.prefix_states  # before rounding, because a model's first token has very large states
    _round_matrices(decoder.stock_layers())
    tokens = [decoder.start_token, *decoder.tokenize([ANY_SENTENCE])[0]][: decoder.max_tokens]
    states = decoder.hidden_states(torch.zeros(1, network.settings.latent_size), [tokens])
    decoder.faster_head = _rounded_head(*decoder.head(), states).forward
    if isinstance(decoder, CodedDecoder):
        decoder.word_code.match_all = Int8Matrix(decoder.word_code.vectors()).forward
    if isinstance(network.encoder, SentenceT5):  # the one encoder whose rounding has been measured
        _round_matrices(network.encoder.model["0"])


def _rounded_head(weight: Tensor, bias: Tensor | None, states: Tensor) -> nn.Module:
    """A few of the last state's dimensions are always large, and would leave the others no bits.

    So the weights take over a part of their size (SmoothQuant; Xiao et al., 2023).
    """
    sizes = states.square().mean(dim=0).sqrt().clamp(min=1e-9)
    return Int8Matrix(weight, bias, input_scales=(sizes / sizes.median()).clamp(min=1).sqrt())


def _round_matrices(model: nn.Module) -> None:
    for parent, name, weight, bias in linear_layers(model):
        setattr(parent, name, Int8Matrix(weight, bias))
