"""Small trainings on a few sentences."""

import numpy as np
import torch

import latentext
from latentext.flow.fit import Pairs, fit_flows
from latentext.flow.folder import write_flow
from latentext.flow.settings import InvertibleSettings
from latentext.storage.schema import merged
from latentext.vae.description import Blueprint
from latentext.vae.fit import Fitting, fit_new
from latentext.vae.folder import write_network
from latentext.vae.kinds import build_network
from latentext.vae.settings import parse_model

SENTENCES = ["a red fox", "the sea is cold", "we sing", "<b>owls</b> hunt at night"]
WORDS = ["fox", "sea", "Choir", "<i>owl</i>"]
CPU = torch.device("cpu")
RUN = Fitting("test", "toy", SENTENCES, SENTENCES, 0, CPU)


def settings_of(kind, steps=1, **changes):
    values = {"kind": kind, "latent_size": 16, "max_tokens": 30, "initial_log_variance": -6}
    values["training"] = {"sentences": steps * len(SENTENCES), "batch_size": 4, "learning_rate": 0.01}
    if kind in ("llamavae", "optimus"):
        values |= {"encoder": "tiny", "decoder": "tiny", "betas": [0], "encoder_learning_rate": 1e-3}
    else:
        values |= {"embedding_size": 16, "hidden_size": 32, "dropout": 0.1, "posterior_learning_rate": 1e-3}
        values |= {"beta": 0.01} if kind == "betavae" else {"adversarial_weight": 0.01}
    return parse_model(merged(values, changes))


def fit(kind, backbones=None, steps=1, **changes):
    return fit_new(settings_of(kind, steps, **changes), backbones or {}, RUN)


def untrained(kind, backbones, prefix=(), dtype=torch.float32, **changes):
    return build_network(Blueprint(settings_of(kind, **changes), backbones, list(prefix)), CPU, dtype)


def save(trained, folder):
    write_network(folder, trained.network, trained.record)
    return folder


def fit_toy_flow(model_folder, folder):
    vectors, rows = np.random.default_rng(0).normal(size=(4, 6)).astype(np.float32), np.arange(4)
    pairs = Pairs(vectors, latentext.load(model_folder).posterior(SENTENCES), rows, rows)
    settings = InvertibleSettings(blocks=2, hidden_size=4, ridge_start=True, training={"epochs": 2})
    networks, _ = fit_flows(pairs, settings, 0, CPU, "test")
    write_flow(folder, networks, settings, model_folder, "sgns", ["train"], (WORDS, vectors))
    return folder


def unusable_gpu(monkeypatch):
    """As where the driver is older than torch: a GPU is counted, and starting it fails."""

    def fail(*_):
        raise RuntimeError("The NVIDIA driver on your system is too old")

    monkeypatch.setattr(
        torch.accelerator,
        "current_accelerator",
        lambda check_available=False: None if check_available else torch.device("cuda"),
    )
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_rng_state", fail)
