"""Tiny models on the device and on the CPU. The two draw other noise, so trainings agree only roughly."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

import latentext
from benchmarks.device import texts
from latentext.align.embedalign.fit import fit_embedalign
from latentext.align.settings import EmbedAlignSettings
from latentext.baselines.words import fit as word_networks
from latentext.baselines.words.kinds import network_class
from latentext.baselines.words.settings import BayesianSettings, ElmoSettings, TranslationSettings
from latentext.flow.fit import Pairs, fit_flows
from latentext.flow.settings import InvertibleSettings
from latentext.interfaces import Posterior
from latentext.storage.backbones import Backbone, fetch
from latentext.storage.tiny_backbones import build_tiny
from latentext.training.devices import training_dtype
from latentext.vae.description import read_description
from latentext.vae.fit import Fitting, fit_new
from latentext.vae.folder import read_network, write_network
from latentext.vae.settings import parse_model

Check = Callable[[], dict[str, Any]]
Training = Callable[[torch.device], Any]
"""Gives a history."""

CPU = torch.device("cpu")
# Relative. A GPU computes in bfloat16.
START_TOLERANCE = 0.15
LEARNING_TOLERANCE = 0.6
ARITHMETIC_TOLERANCE = 0.1
FLOAT32_TOLERANCE = 0.01
TRAINING = {"epochs": 12, "batch_size": 64, "learning_rate": 0.01}
SENTENCES = texts.sentences(64, 5)

_LLAMA = {"kind": "llamavae", "encoder": "sentence-t5", "decoder": "llama-gqa", "betas": [0.5]}
_FROZEN = _LLAMA | {"tune_embeddings": False, "whiten": True, "style_prefix": 1, "sampled_vocabulary": 32}
_STEERED = _FROZEN | {"train_encoder": False, "injected_layers": 1, "residual_scale": 0.3, "adapter_size": 4}
_LSTM = {"embedding_size": 16, "hidden_size": 16}
AUTOENCODERS: dict[str, Any] = {
    "llamavae, as published": _LLAMA | {"gradient_checkpointing": True},
    "llamavae": _FROZEN,
    "llamavae-plus": _STEERED | {"learnt_code": {}},
    "optimus": {"kind": "optimus", "encoder": "bert", "decoder": "gpt2", "betas": [0.5]},
    "betavae": _LSTM | {"kind": "betavae"},
    "daae": _LSTM | {"kind": "daae"},
}


def checks(folder: Path, device: torch.device) -> dict[str, Check]:
    tiny = cache(lambda kind: fetch(str(build_tiny(kind, folder / kind))))
    trainings: dict[str, Training] = {"flow": _flow}
    trainings |= {f"embedalign, {prior}": partial(_embedalign, prior) for prior in ("uniform", "jump", "hmm")}
    for kind, settings in (
        ("bayesian-skipgram", BayesianSettings),
        ("translation", TranslationSettings),
        ("elmo", ElmoSettings),
    ):
        entry = settings.parse({"kind": kind, "pair": "toy", "size": 8, "training": TRAINING}, kind)
        trainings[kind] = partial(_word_network, entry)
    found: dict[str, Check] = {
        name: partial(_autoencoder, values, tiny, folder / name, device)
        for name, values in AUTOENCODERS.items()
    }
    return found | {name: partial(_compared, training, device) for name, training in trainings.items()}


def _compared(training: Training, device: torch.device, loss: str = "loss") -> dict[str, Any]:
    """The first losses, and by how much they fall."""
    on_cpu, on_device = (np.array([row[loss] for row in training(each)]) for each in (CPU, device))
    falls = [each[:2].mean() - each[-2:].mean() for each in (on_cpu, on_device)]
    found = _within("start_gap", on_cpu[0], on_device[0], START_TOLERANCE)
    return found | _within("learning_gap", falls[0], falls[1], LEARNING_TOLERANCE)


def _within(name: str, expected: Any, found: Any, tolerance: float) -> dict[str, Any]:
    gap = float(np.linalg.norm(found - expected) / np.linalg.norm(expected))
    return {name: gap} | ({} if gap <= tolerance else {"failed": f"{name} is over {tolerance}"})


def _autoencoder(
    values: dict[str, Any], tiny: Callable[[str], Backbone], folder: Path, device: torch.device
) -> dict[str, Any]:
    sizes = {"latent_size": 32, "max_tokens": 12, "initial_log_variance": -6}
    settings = parse_model(values | sizes | {"training": TRAINING | {"validations": TRAINING["epochs"]}})
    backbones: dict[str, Backbone] = {
        role: tiny(values[role]) for role in ("encoder", "decoder") if role in values
    }

    def training(place: torch.device) -> Any:
        trained = fit_new(settings, backbones, Fitting("check", "toy", SENTENCES, SENTENCES[:8], 0, place))
        write_network(folder, trained.network, trained.record)
        return trained.history

    # A sampled softmax makes the training loss too noisy to compare.
    found, few = _compared(training, device, "validation_loss"), SENTENCES[:8]
    ours, theirs = latentext.load(folder, "cpu"), latentext.load(folder, str(device))  # the device's model
    found |= _within("encoding_gap", ours.encode(few), theirs.encode(few), ARITHMETIC_TOLERANCE)
    cpu_gradient, forced, _ = _without_noise(folder, CPU, torch.float32)
    gradient, *_ = _without_noise(folder, device, training_dtype(device))
    *_, cached = _without_noise(folder, device, torch.float32)  # bfloat16 rounds away what z does so early
    found |= _within("gradient_gap", cpu_gradient, gradient, ARITHMETIC_TOLERANCE)
    found |= _within("cache_gap", forced, cached, FLOAT32_TOLERANCE)
    # Only reported: in a random model, rounding decides between tokens.
    points, same = ours.encode(few), []
    for options in ({}, {"beams": 3}, {"top_k": 5, "top_p": 0.9}):
        same += list(np.equal(ours.decode(points, **options), theirs.decode(points, **options)))
    writer = tiny("llama-gqa").name
    same += list(
        np.equal(
            *(each.edit(few[:2], SENTENCES[8:24], SENTENCES[24:40], writer=writer) for each in (ours, theirs))
        )
    )
    return found | {"same_outputs": float(np.mean(same))}


def _without_noise(folder: Path, device: torch.device, dtype: torch.dtype) -> list[np.ndarray]:
    """The gradient of z, and what another z does to the logits: in one pass, and token by token."""
    network = read_network(folder, read_description(folder).blueprint, device, dtype)
    for layer in network.modules():
        if isinstance(layer, torch.nn.LSTM):
            layer.train()  # or cuDNN gives no gradient
    decoder, generator = network.decoder, torch.Generator().manual_seed(0)
    latents = torch.randn(2, network.settings.meaning_size, generator=generator).to(device).requires_grad_()
    tokens = [decoder.start_token, *decoder.tokenize(SENTENCES[:1])[0]]
    with network.precision():
        forced = decoder.logits(decoder.hidden_states(latents, [tokens] * 2)).unflatten(0, (2, -1))
        with torch.no_grad():
            decoding = decoder.start(latents)
            cached = torch.stack(
                [decoding.next_logits(torch.tensor([each] * 2, device=device)) for each in tokens], dim=1
            )
    (gradient,) = torch.autograd.grad(forced.logsumexp(dim=2).sum(), latents)
    return [
        each.detach().float().cpu().numpy()
        for each in (gradient, forced[0] - forced[1], cached[0] - cached[1])
    ]


def _flow(device: torch.device) -> Any:
    words, means, spreads = np.random.default_rng(0).normal(size=(3, 80, 6)).astype(np.float32)
    settings = InvertibleSettings.parse({"blocks": 2, "hidden_size": 4, "training": TRAINING}, "flow")
    pairs = Pairs(words, Posterior(means, spreads), np.arange(64), np.arange(64, 80))
    return fit_flows(pairs, settings, 0, device, "check")[1]


def _embedalign(prior: str, device: torch.device) -> Any:
    second = dict.fromkeys(["gate", "sentence_latent"], prior != "uniform")
    values = {"prior": prior, "support": 20, "table_learning_rate": 0.01, "training": TRAINING} | second
    language = texts.language(64, 5, 30)
    fitted = fit_embedalign(EmbedAlignSettings.parse(values, prior), [language], True, 0, device, "check")
    fitted.model.choose(language.validation)
    return fitted.history


def _word_network(settings: Any, device: torch.device) -> Any:
    train, validation, _ = texts.language(64, 5, 30)
    build = network_class(settings.kind, None)
    return word_networks.fit_network(build, settings, (train, validation), 0, device, "check").history
