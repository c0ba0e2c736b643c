"""What a job will need, from its settings and its backbones' shapes. Nothing large is loaded."""

import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import torch
from pydantic import Field, PositiveFloat

from latentext.align.settings import EmbedAlignSettings
from latentext.experiment.shapes import shape_of
from latentext.storage.files import read_record
from latentext.storage.schema import Settings
from latentext.training.devices import training_dtype
from latentext.vae.fit import WHITENING_SENTENCES
from latentext.vae.settings import LlamaVaeSettings, LstmSettings, ModelSettings, PretrainedVaeSettings

TOKENS_PER_WORD = 1.2
PROGRAM_BYTES = 0.9e9
"""Python, torch and transformers."""
TRAINED_BYTES = 16
"""For each weight: itself, its gradient and Adam's two moments."""
EFFICIENCY = {"transformer": 0.5, "float32 training": 0.85, "recurrent": 0.3, "embedalign": 0.05}
"""The share of the matrix-product rate that a CPU reaches. Slower products leave less to everything else."""
LAYER_SECONDS = 0.001
"""What Python spends on a layer's calls in one step, however fast the device is."""
RECURRENT_STEP_SECONDS = 0.015
START_SECONDS = 5.0


class Estimate(NamedTuple):
    memory: float
    disk: float
    work: float
    """Floating-point operations, over the efficiency with which they are done."""
    overhead: float
    """Seconds that no faster device would save."""


class Machine(Settings):
    """What `python -m benchmarks.device` measures."""

    device: str
    tflops: PositiveFloat
    half: bool
    corrections: dict[str, PositiveFloat] = Field(default_factory=dict)
    """Measured over estimated time, for each `method_name`."""

    @classmethod
    def read(cls, path: Path) -> "Machine":
        return cls.parse(read_record(path).get("machine", {}), str(path))

    def seconds(self, estimate: Estimate, method: str = "") -> float:
        return (estimate.work / self.tflops / 1e12 + estimate.overhead) * self.corrections.get(method, 1.0)


def method_name(settings: ModelSettings | EmbedAlignSettings) -> str:
    """Equal for trainings whose steps cost about the same."""
    if isinstance(settings, EmbedAlignSettings):
        name = f"embedalign, {settings.inference}, {settings.prior}"
    elif isinstance(settings, LstmSettings):
        name = f"lstm, {settings.hidden_size} wide, z of {settings.latent_size}"
    else:
        coded = settings.meaning_size < settings.latent_size
        name = f"{settings.kind}{' with a code' * coded}, {settings.decoder}"
    return f"{name}, batches of {settings.training.batch_size}"


def autoencoder_estimate(
    settings: ModelSettings, sentences: int, words: float, half: bool
) -> Estimate | None:
    """For training on so many sentences of so many words. `half` is for bfloat16."""
    steps = sentences / settings.training.batch_size
    if isinstance(settings, LstmSettings):
        multiplied = _lstm_weights(settings)
        weights = multiplied + settings.vocabulary_size * settings.embedding_size
        work = 6 * multiplied * sentences * (words + 2) / EFFICIENCY["recurrent"]
        return Estimate(
            PROGRAM_BYTES + TRAINED_BYTES * weights, 4 * weights, work, steps * RECURRENT_STEP_SECONDS
        )
    encoder, decoder = shape_of(settings.encoder), shape_of(settings.decoder)
    if not (encoder and decoder):
        return None
    tokens, size = TOKENS_PER_WORD * words + 1, 2 if half else 4
    top = min(settings.trained_encoder_layers or encoder.layers, encoder.layers) / encoder.layers
    frozen, injected, shifts, four_bit = False, decoder.layers, False, False
    if isinstance(settings, LlamaVaeSettings):
        frozen, top, four_bit = True, top * settings.train_encoder, settings.four_bit
        injected, shifts = min(settings.injected_layers or injected, injected), bool(settings.residual_scale)
    backward = 1 if settings.tune_embeddings else injected / decoder.layers  # the share of the layers
    encoding, decoding = encoder.weights - encoder.embeddings, decoder.weights - decoder.embeddings

    per_layer = decoder.memory_slots / decoder.layers + decoder.width * shifts
    trained = injected * per_layer * settings.meaning_size + encoding * top + encoder.embeddings * (top == 1)
    trained += (1 + frozen) * decoder.embeddings * settings.tune_embeddings + decoding * (not frozen)
    kept_layers = 2 if settings.gradient_checkpointing else decoder.layers * backward
    at_once = settings.training.batch_size / settings.training.accumulation
    memory = PROGRAM_BYTES + TRAINED_BYTES * trained + size * encoder.weights
    memory += at_once * tokens * decoder.width * kept_layers * 24 * size
    memory += decoder.weights * (0.6 if four_bit else size) if frozen else 0

    common = settings.sampled_vocabulary
    head = min(1.5 * common * decoder.width, decoder.embeddings) if common else decoder.embeddings
    memory += at_once * tokens * head / decoder.width * 12  # the logits, their softmax and its gradient
    passes = 2 + backward * ((2 if frozen else 4) + 2 * settings.gradient_checkpointing)
    per_token = passes * decoding + (4 + 2 * settings.tune_embeddings) * head + (2 + 4 * top) * encoding
    whitened = min(sentences, WHITENING_SENTENCES) * (settings.whiten and top > 0)
    efficiency = EFFICIENCY["transformer" if half else "float32 training"]
    work = tokens * (per_token * sentences + 2 * encoding * whitened) / efficiency
    layers = decoder.layers + encoder.layers * (top > 0)
    return Estimate(memory, 4 * trained, work, steps * layers * LAYER_SECONDS)


def reconstruction_estimate(
    settings: ModelSettings, sentences: int, words: float, passes: int
) -> Estimate | None:
    """For scoring and decoding, which take each sentence through the decoder so many times."""
    if isinstance(settings, LstmSettings):
        work = 2 * _lstm_weights(settings) * (words + 2) / EFFICIENCY["recurrent"]
        return Estimate(PROGRAM_BYTES, 0, work * sentences * passes, 0)
    assert isinstance(settings, PretrainedVaeSettings)
    encoder, decoder = shape_of(settings.encoder), shape_of(settings.decoder)
    if not (encoder and decoder):
        return None
    passes += 2 * (settings.meaning_size < settings.latent_size)
    per_token = 2 * (encoder.weights - encoder.embeddings + passes * decoder.weights)
    work = per_token * (TOKENS_PER_WORD * words + 1) * sentences / EFFICIENCY["transformer"]
    return Estimate(PROGRAM_BYTES + 4 * (encoder.weights + decoder.weights), 0, work, 0)


def _lstm_weights(settings: LstmSettings) -> int:
    hidden = settings.hidden_size
    return 12 * hidden * (hidden + settings.embedding_size) + hidden * settings.vocabulary_size


def embedalign_estimate(
    settings: EmbedAlignSettings, pairs: int, languages: int, words: float = 18
) -> Estimate | None:
    encoder = shape_of(settings.encoder) if settings.inference == "pretrained" else None
    if encoder:
        settings = settings.model_copy(update={"latent_size": encoder.width})
    elif settings.inference == "pretrained":
        return None
    softmaxes = 1 + bool(languages) * (1 + settings.gate)
    tables = settings.vocabulary_size * (
        settings.embedding_size + settings.latent_size * (1 + languages * (1 + 2 * settings.gate))
    )
    recurrent = 8 * settings.hidden_size * (settings.hidden_size + settings.embedding_size)
    multiplied = recurrent * (settings.inference == "bilstm")
    multiplied += softmaxes * settings.latent_size * (settings.support or settings.vocabulary_size)
    work = 6 * multiplied * words * pairs / EFFICIENCY["embedalign"]
    overhead = pairs / settings.training.batch_size * RECURRENT_STEP_SECONDS
    memory = PROGRAM_BYTES + 24 * tables
    if encoder:
        share = min(((settings.encoder_layer or encoder.layers // 2) + 1) / encoder.layers, 1)
        reading = 2 * share * (encoder.weights - encoder.embeddings) * (TOKENS_PER_WORD * words + 2)
        work, memory = work + reading * pairs / EFFICIENCY["transformer"], memory + 4 * encoder.weights
    return Estimate(memory, 8 * tables, work, overhead)  # on disk twice, as checkpoints


def product_rate(device: torch.device, threads: int) -> float:
    """Floating-point operations a second in matrix products, measured in a moment."""
    torch.set_num_threads(threads)
    size = 1024 if device.type == "cpu" else 8192
    matrix, times = torch.randn(size, size, device=device, dtype=training_dtype(device)), list[float]()
    while len(times) < 3 or sum(times) < 0.5:
        start = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        times.append(time.perf_counter() - start)
    return 2 * size**3 / median(times)
