"""Training on the CPU leaves the GPUs alone, since starting CUDA fails where the driver is too old."""

import pytest
import torch

import latentext
from parallel_support import cipher, fit_small


@pytest.fixture
def forked(monkeypatch):
    """The devices of each fork. Without a list, torch starts every GPU that it sees."""
    calls, fork = [], torch.random.fork_rng
    monkeypatch.setattr(torch.random, "fork_rng", lambda devices=None: calls.append(devices) or fork([]))
    return calls


def test_embedalign(forked):
    fit_small(inference="bow")
    assert forked and all(devices == [] for devices in forked)


def test_tuning_an_encoder(forked, tiny):
    latentext.train_aligner(cipher(200).pairs, "joint-hmm-bert", tiny("bert").path, "cpu", tune=8)
    assert forked and all(devices == [] for devices in forked)
