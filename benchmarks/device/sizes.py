"""Each of the presets' methods at its real size: memory, speed, and how far off `plan` would be."""

import gc
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import torch
import transformers
from torch.optim.optimizer import register_optimizer_step_post_hook

from benchmarks.device import texts
from benchmarks.device.agreement import Check
from latentext.align.embedalign.fit import fit_embedalign
from latentext.align.settings import EmbedAlignSettings
from latentext.experiment import estimates
from latentext.experiment.config import Config
from latentext.experiment.estimates import Estimate, Machine
from latentext.experiment.overlays import read_layers
from latentext.experiment.shapes import config_of
from latentext.storage import tiny_backbones
from latentext.storage.backbones import Backbone, fetch
from latentext.training.settings import TrainingSettings
from latentext.vae.fit import Fitting, fit_new
from latentext.vae.settings import LstmSettings, ModelSettings

WORDS = 10
TOKENS = round(estimates.TOKENS_PER_WORD * WORDS)
PAIR_WORDS = 18
UNTIMED_STEPS = 3


def checks(
    presets: list[Path], folder: Path, device: torch.device, machine: Machine, steps: int
) -> dict[str, Check]:
    found: dict[str, Check] = {}
    backbone = cache(partial(_random_backbone, folder, device))
    for preset in presets:
        config = Config.parse(read_layers([Path("config.yaml"), preset]))
        for run in config.runs.values():
            timing = partial(_autoencoder, run.settings, backbone, device, machine, steps)
            found.setdefault(estimates.method_name(run.settings), timing)
        for method in config.embedalign.models.values():
            if method.variants and method.inference != "pretrained":
                timing = partial(_embedalign, method, device, machine, steps)
                found.setdefault(estimates.method_name(method), timing)
    return found


def _random_backbone(parent: Path, device: torch.device, name: str, is_decoder: bool) -> Backbone:
    folder, config = parent / name.replace("/", "--"), config_of(name)
    if config is None:
        raise ValueError(f"the shape of '{name}' is unknown")
    build = transformers.AutoModelForCausalLM if is_decoder else transformers.AutoModelForTextEncoding
    with device:
        build.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    (tiny_backbones.byte_tokenizer if is_decoder else tiny_backbones.letter_tokenizer)().save_pretrained(
        folder
    )
    if config.model_type == "t5":
        tiny_backbones.add_sentence_modules(folder, config.hidden_size, config.hidden_size)
    return fetch(str(folder))


def _budget(training: TrainingSettings, steps: int) -> dict[str, TrainingSettings]:
    count = (UNTIMED_STEPS + steps) * training.batch_size
    changes = {"sentences": count, "epochs": None, "validations": 1, "keep_best": False}
    return {"training": training.model_copy(update=changes)}


def _autoencoder(
    settings: ModelSettings,
    backbone: Callable[..., Backbone],
    device: torch.device,
    machine: Machine,
    steps: int,
) -> dict[str, Any]:
    short = settings.model_copy(update=_budget(settings.training, steps))
    count, batch = short.training.budget(0), settings.training.batch_size
    if isinstance(settings, LstmSettings):
        sentences, backbones = texts.wordy_sentences(max(count, 2000), WORDS, settings.vocabulary_size), {}
    else:
        sentences = texts.sentences(count, TOKENS)
        backbones = {
            "encoder": backbone(settings.encoder, False),
            "decoder": backbone(settings.decoder, True),
        }
    with _watched(device) as watch:
        trained = fit_new(short, backbones, Fitting("timing", "toy", sentences, sentences[:4], 0, device))
    # For a long run, in which what is done once hardly counts.
    estimate = estimates.autoencoder_estimate(settings, 10**6 * batch, WORDS, machine.half)
    assert estimate is not None
    found = _figures(watch, steps, estimate, machine)
    flops = trained.record.flops / len(trained.history)
    return found | {"share_of_peak": flops / found["step_seconds"] / machine.tflops / 1e12}


def _embedalign(
    settings: EmbedAlignSettings, device: torch.device, machine: Machine, steps: int
) -> dict[str, Any]:
    short = settings.model_copy(update=_budget(settings.training, steps))
    pairs = max(short.training.budget(0), settings.vocabulary_size // PAIR_WORDS)
    language = texts.language(pairs, PAIR_WORDS, settings.vocabulary_size)
    with _watched(device) as watch:
        fit_embedalign(short, [language], True, 0, device, "timing")
    estimate = estimates.embedalign_estimate(settings, 10**6 * settings.training.batch_size, 1, PAIR_WORDS)
    assert estimate is not None
    return _figures(watch, steps, estimate, machine)


def _figures(
    watch: list[tuple[float, int]], steps: int, million: Estimate, machine: Machine
) -> dict[str, Any]:
    """`million` is the estimate for so many steps."""
    seconds = float(np.median(np.diff([moment for moment, _ in watch])[-steps:]))
    return {
        "step_seconds": seconds,
        "correction": seconds * 10**6 / machine.seconds(million),
        "memory_gb": max(used for _, used in watch) / 1e9,
        "planned_gb": million.memory / 1e9,
    }


@contextmanager
def _watched(device: torch.device) -> Iterator[list[tuple[float, int]]]:
    """The time after each step, and the most bytes in use. A CPU's are the whole process's at that time."""
    found: list[tuple[float, int]] = []
    is_cuda = device.type == "cuda"

    def note(optimizer: torch.optim.Optimizer, *_: Any) -> None:
        if isinstance(optimizer, torch.optim.AdamW):  # each training has one, and some have a second kind
            torch.zeros(1, device=device).item()  # waits for the device
            used = torch.cuda.max_memory_allocated(device) if is_cuda else psutil.Process().memory_info().rss
            found.append((time.perf_counter(), used))

    gc.collect()
    if is_cuda:
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats(device)
    with register_optimizer_step_post_hook(note):
        yield found
