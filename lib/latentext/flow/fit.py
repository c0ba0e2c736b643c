"""Trains flows between word vectors and the posteriors of their glosses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from latentext.flow.network import InvertibleNetwork
from latentext.flow.ridge import fit_ridge
from latentext.flow.settings import InvertibleSettings
from latentext.flow.start import normalise, scale_outputs, start_as
from latentext.interfaces import Posterior
from latentext.training.batches import Batch, plan_batches
from latentext.training.loop import train
from latentext.training.objective import Objective

DIRECTIONS = ("forward", "reverse")


class Pairs(NamedTuple):
    words: np.ndarray  # [entries, word size]
    posterior: Posterior
    train: np.ndarray  # row numbers
    validation: np.ndarray


class FlowLoss(Objective):
    averages = True

    def __init__(
        self, network: InvertibleNetwork, pairs: Pairs, directions: Sequence[str], device: torch.device
    ) -> None:
        super().__init__()
        self.network, self.pairs, self.directions = network.to(device), pairs, directions
        self.words, self.means, log_variances = (
            torch.tensor(part, device=device) for part in (pairs.words, *pairs.posterior)
        )
        self.precisions = (-log_variances).exp()
        self.word_variance = float(pairs.words[pairs.train].var(axis=0).mean())

    def loss(self, batch: Batch, done: float) -> tuple[Tensor, dict[str, float]]:
        parts = self._losses(self.pairs.train[batch.rows])
        total = torch.stack(list(parts.values())).sum()
        return total, {"loss": total.item()} | {
            name: part.item() for name, part in parts.items() if len(parts) > 1
        }

    def validation_loss(self) -> float:
        return sum(part.item() for part in self._losses(self.pairs.validation).values())

    def _losses(self, rows: np.ndarray) -> dict[str, Tensor]:
        words, means, losses = self.words[rows], self.means[rows], {}
        if "forward" in self.directions:
            losses["forward"] = self.network.forward_loss(words, means, self.precisions[rows])
        if "reverse" in self.directions:
            losses |= self.network.reverse_losses(words, means, self.word_variance)
        return losses


def fit_flows(
    pairs: Pairs,
    settings: InvertibleSettings,
    seed: int,
    device: torch.device,
    label: str,
    wanted: Sequence[str] = DIRECTIONS,
) -> tuple[dict[str, InvertibleNetwork], list[dict[str, float | str]]]:
    """The network for each direction, which is the same one if `joint`, and their history."""
    networks: dict[str, InvertibleNetwork] = {}
    history: list[dict[str, float | str]] = []
    for directions in [DIRECTIONS] if settings.joint else [(each,) for each in wanted]:
        torch.manual_seed(seed)
        network = _started(pairs, settings, reverse=directions == ("reverse",))
        name = "+".join(directions)
        batches = plan_batches(len(pairs.train), settings.training, seed)
        objective = FlowLoss(network, pairs, directions, device)
        steps = train(objective, batches, settings.training, f"{label} {name}")
        history += [{"direction": name, **step} for step in steps]
        networks |= dict.fromkeys(directions, network.cpu())
    return networks, history


def _started(pairs: Pairs, settings: InvertibleSettings, reverse: bool) -> InvertibleNetwork:
    words, means = pairs.words, pairs.posterior.mean
    network = InvertibleNetwork(words.shape[1], means.shape[1], settings)
    if settings.ridge_start:
        inputs, targets = (means, words) if reverse else (words, means)
        weight, bias = map(torch.tensor, fit_ridge(inputs, targets, pairs.train, pairs.validation))
        start_as(network, weight, bias, reverse)
    else:
        normalise(network, torch.tensor(words[pairs.train]))
        scale_outputs(network, settings.initial_scale, reverse)
    return network
