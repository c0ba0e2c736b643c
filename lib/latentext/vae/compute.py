"""Training compute, counted instead of timed so that it repeats exactly."""

from collections.abc import Sequence
from itertools import groupby, takewhile

import numpy as np
from torch import Tensor, nn

from latentext.training.batches import Batch
from latentext.vae.network import Network
from latentext.vae.settings import PretrainedVaeSettings


class ComputeMeter:
    """Floating-point operations in products with weight matrices. Attention scores are left out."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.tokens = 0
        self.flops = 0
        self.encoder = _matrices(network.encoder)
        decoder, settings = network.decoder, network.settings
        self.injection = _matrices(network.latent, *decoder.latent_maps())
        self.lower = _matrices(*decoder.fixed_layers())
        head = decoder.head()[0]
        elsewhere = {*self.injection, *self.lower, head}
        self.decoder = [matrix for matrix in _matrices(decoder) if matrix not in elsewhere]
        common = settings.sampled_vocabulary if isinstance(settings, PretrainedVaeSettings) else None
        self.scored_tokens = min(len(head), 3 * common // 2) if common else len(head)

    def add_encoding(self, texts: Sequence[str]) -> None:
        """A forward pass through the encoder alone."""
        self.flops += (
            2 * sum(self.network.encoder.lengths(texts)) * sum(_size(matrix) for matrix in self.encoder)
        )

    def add_training(self, sentences: Sequence[str], batches: Sequence[Batch], remembered: bool) -> None:
        """Counted from the plan, so that resuming or sharing a training does not change it.

        With `remembered`, each sentence went through the lower layers only once.
        """
        network, used = self.network, np.unique(np.concatenate([batch.rows for batch in batches]))
        decoded, encoded = np.zeros((2, len(sentences)), np.int64)
        for rows in np.array_split(used, 1 + len(used) // 10_000):
            texts = [sentences[row] for row in rows]
            decoded[rows] = [len(tokens) + 1 for tokens in network.decoder.tokenize(texts)]
            encoded[rows] = 0 if network.frozen_encoder else network.encoder.lengths(texts)
        for epoch, steps in groupby(batches, lambda batch: batch.epoch):
            network.enter_epoch(epoch)
            rows = np.concatenate([batch.rows for batch in steps])
            self.tokens += (tokens := int(decoded[rows].sum()))
            self.flops += tokens * (_step_cost(self.decoder) + self._head_cost())
            self.flops += len(rows) * _step_cost(self.injection)
            self.flops += int(encoded[rows].sum()) * self._encoder_cost()
        passes = int(decoded.sum()) if remembered else self.tokens
        self.flops += 2 * passes * sum(map(_size, self.lower))

    def _encoder_cost(self) -> int:
        """No gradient goes back below the first matrix that trains."""
        below = list(takewhile(lambda matrix: not matrix.requires_grad, self.encoder))
        return 2 * sum(map(_size, below)) + _step_cost(self.encoder[len(below) :])

    def _head_cost(self) -> int:
        head, settings = self.network.decoder.head()[0], self.network.settings
        code_size = settings.latent_size - settings.meaning_size
        per_row = (6 if head.requires_grad else 4) * head.shape[1] + 4 * code_size
        return self.scored_tokens * per_row


def _matrices(*modules: nn.Module) -> list[Tensor]:
    every = (layer for module in modules for layer in module.modules())
    layers = (layer for layer in every if not isinstance(layer, nn.Embedding))
    return [weight for layer in layers for weight in layer.parameters(recurse=False) if weight.ndim == 2]


def _step_cost(matrices: Sequence[Tensor]) -> int:
    """Two operations per weight forwards, two backwards, and two more if it needs its own gradient."""
    return sum(_size(matrix) * (6 if matrix.requires_grad else 4) for matrix in matrices)


def _size(matrix: Tensor) -> int:
    """bitsandbytes packs a 4-bit matrix, and notes its true shape on it."""
    quantised = getattr(matrix, "quant_state", None)
    return (quantised.shape if quantised else matrix.shape).numel()
