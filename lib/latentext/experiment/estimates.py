"""What a training will need, from its settings and its backbones' shapes. Nothing large is loaded."""

import math
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import torch

from latentext.align.settings import EmbedAlignSettings
from latentext.storage.backbones import hub_file
from latentext.training.devices import training_dtype
from latentext.vae.families import key_shape
from latentext.vae.settings import LlamaVaeSettings, LstmSettings, ModelSettings

TOKENS_PER_WORD = 1.4
PROGRAM_BYTES = 0.9e9
"""Python, torch and transformers."""
TRAINED_BYTES = 16
"""For each weight: itself, its gradient and Adam's two moments."""
EFFICIENCY = {"transformer": 0.6, "recurrent": 0.4}
"""The share of the matrix-product rate that training reaches on a CPU."""


class Shape(NamedTuple):
    weights: int
    embeddings: int
    layers: int
    width: int
    memory_slots: int


class Estimate(NamedTuple):
    memory: float
    disk: float
    work: float
    """Floating-point operations, over the efficiency with which they are done."""


@cache
def shape_of(name: str) -> Shape | None:
    """None if the model's config.json cannot be had, or if it is no transformer."""
    from transformers import AutoConfig, AutoModel

    local = Path(name).expanduser() / "config.json"
    if not (
        file := local
        if local.exists()
        else None
        if name.startswith("tiny:")
        else hub_file(name, "config.json")
    ):
        return None
    config = AutoConfig.from_pretrained(file)
    if "text_config" in config.sub_configs:
        config = config.get_text_config()
    if "num_attention_heads" not in {*config.to_dict(), *config.attribute_map}:
        return None
    with torch.device("meta"):
        model = AutoModel.from_config(config)
    model = model.get_encoder() if {"encoder", "decoder"} <= dict(model.named_children()).keys() else model
    layers, width = config.num_hidden_layers, config.hidden_size
    slots = layers * math.prod(key_shape(config))
    return Shape(model.num_parameters(), model.get_input_embeddings().weight.numel(), layers, width, slots)


def autoencoder_estimate(
    settings: ModelSettings, sentences: int, words: float, half: bool
) -> Estimate | None:
    """For training on so many sentences of so many words. `half` is for bfloat16."""
    at_once = settings.training.batch_size / settings.training.accumulation
    if isinstance(settings, LstmSettings):
        hidden, vocabulary = settings.hidden_size, settings.vocabulary_size
        multiplied = 12 * hidden * (hidden + settings.embedding_size) + hidden * vocabulary
        weights = multiplied + vocabulary * settings.embedding_size
        work = 6 * multiplied * sentences * (words + 2) / EFFICIENCY["recurrent"]
        return Estimate(PROGRAM_BYTES + TRAINED_BYTES * weights, 4 * weights, work)
    encoder, decoder = shape_of(settings.encoder), shape_of(settings.decoder)
    if not (encoder and decoder):
        return None
    tokens, size = TOKENS_PER_WORD * words + 1, 2 if half else 4
    frozen, trains_encoder, injected, shifts, four_bit = False, True, decoder.layers, False, False
    if isinstance(settings, LlamaVaeSettings):
        frozen, trains_encoder, four_bit = True, settings.train_encoder, settings.four_bit
        injected, shifts = min(settings.injected_layers or injected, injected), bool(settings.residual_scale)
    backward = 1 if settings.tune_embeddings else injected / decoder.layers  # the share of the layers
    per_layer = decoder.memory_slots / decoder.layers + decoder.width * shifts
    trained = injected * per_layer * settings.meaning_size + encoder.weights * trains_encoder
    trained += 2 * decoder.embeddings * settings.tune_embeddings if frozen else decoder.weights
    kept_layers = 2 if settings.gradient_checkpointing else decoder.layers * backward
    memory = (
        PROGRAM_BYTES + TRAINED_BYTES * trained + at_once * tokens * decoder.width * kept_layers * 24 * size
    )
    memory += decoder.weights * (0.6 if four_bit else size) if frozen else 0
    passes = 2 + backward * ((2 if frozen else 4) + 2 * settings.gradient_checkpointing)
    per_token = passes * decoder.weights
    per_token += (6 if trains_encoder else 2) * (encoder.weights - encoder.embeddings)
    return Estimate(memory, 4 * trained, per_token * tokens * sentences / EFFICIENCY["transformer"])


def embedalign_estimate(
    settings: EmbedAlignSettings, pairs: int, languages: int, words: float = 18
) -> Estimate:
    softmaxes = 1 + bool(languages) * (1 + settings.gate)
    tables = settings.vocabulary_size * (
        settings.embedding_size + settings.latent_size * (1 + languages * (1 + 2 * settings.gate))
    )
    recurrent = (
        8
        * settings.hidden_size
        * (settings.hidden_size + settings.embedding_size)
        * (settings.inference == "bilstm")
    )
    multiplied = recurrent + softmaxes * settings.latent_size * (settings.support or settings.vocabulary_size)
    # Twice on disk, for the two checkpoints.
    return Estimate(
        PROGRAM_BYTES + 24 * tables, 8 * tables, 6 * multiplied * words * pairs / EFFICIENCY["recurrent"]
    )


def product_rate(device: torch.device, threads: int) -> float:
    """Floating-point operations a second in matrix products, measured in a moment."""
    torch.set_num_threads(threads)
    size = 1024 if device.type == "cpu" else 8192
    matrix, fastest = torch.randn(size, size, device=device, dtype=training_dtype(device)), float("inf")
    for _ in range(5):
        start = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        fastest = min(fastest, time.perf_counter() - start)
    return 2 * size**3 / fastest
