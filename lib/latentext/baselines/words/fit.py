"""Trains a representation on a language pair's text."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from latentext.baselines.words import skipgram
from latentext.baselines.words.settings import NetworkSettings, TrainedSettings
from latentext.data.readers.parallel import ParallelText, commonest
from latentext.errors import LatentextError
from latentext.representations.base import WordNetwork
from latentext.training.batches import Batch, equal_length_batches, plan_batches
from latentext.training.devices import own_random_state
from latentext.training.loop import train
from latentext.training.objective import Objective


class FittedNetwork(NamedTuple):
    network: WordNetwork
    vocabulary: list[str]
    target_types: int
    validation_loss: float
    history: list[dict[str, float]]


class HeldOut(Objective):
    def __init__(self, network: WordNetwork, text: ParallelText, validation: ParallelText) -> None:
        super().__init__()
        self.network, self.text, self.validation = network, text, validation
        longest = network.settings.max_words if isinstance(network.settings, NetworkSettings) else np.inf
        self.rows = np.flatnonzero(np.maximum(*(side.lengths for side in text)) <= longest)

    def _loss(self, text: ParallelText, rows: np.ndarray) -> tuple[Tensor, int]:
        device = next(self.parameters()).device
        return self.network.loss(*(torch.from_numpy(side.padded(rows)).to(device) for side in text))

    def loss(self, batch: Batch, done: float) -> tuple[Tensor, dict[str, float]]:
        total, count = self._loss(self.text, self.rows[batch.rows])
        return total / self.network.settings.training.batch_size, {"loss": total.item() / max(count, 1)}

    def validation_loss(self) -> float:
        with own_random_state(next(self.parameters()).device):
            torch.manual_seed(0)  # the same negatives at every check
            batches = equal_length_batches(self.validation.source.lengths.tolist(), 32)
            losses = [self._loss(self.validation, np.array(rows)) for rows in batches]
        return sum(total.item() for total, _ in losses) / max(sum(count for _, count in losses), 1)

    def parameter_groups(self) -> list[dict[str, Any]]:
        tables = [each.weight for each in self.modules() if isinstance(each, nn.Embedding) and each.sparse]
        return [
            {"params": [weight for weight in self.parameters() if weight not in set(tables)]},
            {"params": tables, "lr": self.network.settings.table_learning_rate, "sparse": True},
        ]


def _check_shapes(objective: HeldOut, label: str) -> None:
    """Before training, for a network of the user's own."""
    words = torch.ones(2, 3, dtype=torch.long, device=next(objective.parameters()).device)
    layers, loss = objective.network.layers(words), objective.network.loss(words, words)
    if layers.ndim != 4 or layers.shape[:2] != words.shape:
        raise LatentextError(
            f"{label}: `layers` gave {list(layers.shape)} for 2 sentences of 3 words; "
            "give [2, 3, layers, size]"
        )
    if not (isinstance(loss, tuple) and len(loss) == 2 and loss[0].ndim == 0):
        raise LatentextError(f"{label}: `loss` must return a summed loss and a count; return both")


def fit_network(
    build: type[WordNetwork],
    settings: TrainedSettings,
    texts: tuple[ParallelText, ParallelText],
    seed: int,
    device: torch.device,
    label: str,
    untrained: bool = False,
) -> FittedNetwork:
    """`texts` are for training and validation. `untrained` gives the same network before its first step."""
    torch.manual_seed(seed)
    words = [commonest([side], settings.vocabulary_size) for side in texts[0]]
    text, validation = (
        ParallelText(*(s.renumbered(w) for s, w in zip(each, words, strict=True))) for each in texts
    )
    network = build(
        settings, *(torch.from_numpy(np.bincount(side.tokens, minlength=side.types)) for side in text)
    )
    objective, history = HeldOut(network, text, validation).to(device), []
    with torch.no_grad(), own_random_state(device):
        _check_shapes(objective.eval(), label)
    if isinstance(network, skipgram.Network) and not untrained:
        network.fit(text.source, seed)
    elif isinstance(settings, NetworkSettings) and not untrained:
        if not len(objective.rows):
            raise LatentextError(
                f"{label}: every pair has a side over {settings.max_words} words; raise max_words"
            )
        lengths = text.source.lengths[objective.rows].tolist()
        history = train(
            objective, plan_batches(len(lengths), settings.training, seed, lengths), settings.training, label
        )
    with torch.no_grad():
        loss = objective.eval().validation_loss()
    return FittedNetwork(network, words[0], text.target.types, loss, history)
