"""The Invertible CVAE's flow T (Zhang et al., 2023, §3 and Appendix C), from word vectors w to latents z."""

from functools import partial

import numpy as np
import torch
from FrEIA.framework import SequenceINN
from FrEIA.modules import ActNorm, AffineCouplingOneSided, PermuteRandom
from torch import Tensor, nn
from torch.nn import functional

from latentext.flow.settings import InvertibleSettings

CONTRASTIVE_TEMPERATURE = 0.1


class InvertibleNetwork(nn.Module):
    """Both sides are repeated to the larger `size`, as the paper repeats its word vectors three times."""

    matrix: Tensor
    offset: Tensor

    def __init__(self, word_size: int, latent_size: int, settings: InvertibleSettings) -> None:
        super().__init__()
        self.word_size, self.latent_size, self.settings = word_size, latent_size, settings
        self.size = max(word_size, latent_size, 2)
        subnet = partial(coupling_network, settings.hidden_size, settings.dropout)
        self.blocks = SequenceINN(self.size)
        callers_state = np.random.get_state()  # FrEIA seeds and uses the global generator
        for _ in range(settings.blocks):  # Figure 5
            self.blocks.append(AffineCouplingOneSided, subnet_constructor=subnet)
            self.blocks.append(PermuteRandom, seed=int(torch.randint(2**31, ())))
            self.blocks.append(ActNorm)
            # It would fit itself to its first batch as if that ran forward: NaN in reverse, or for one row.
            self.blocks.module_list[-1].init_on_next_batch = False
        np.random.set_state(callers_state)
        if self.settings.ridge_start:
            self.register_buffer("matrix", torch.eye(self.size))
            self.register_buffer("offset", torch.zeros(self.size))
        self._inverse: Tensor | None = None
        self.eval()

    def forward(self, words: Tensor) -> Tensor:
        """T(w), on [rows, size]. Each coupling is Equation 1: y_a = s ⊙ x_a + t and y_b = x_b.

        log s and t are m_θ(x_b). FrEIA keeps log s within ±2.
        """
        if self.settings.ridge_start:
            words = words @ self.matrix + self.offset
        return self.blocks(words, jac=False)[0]

    def reverse(self, latents: Tensor) -> Tensor:
        """T⁻¹(z), on [rows, size]. Each coupling is Equation 2: x_a = (y_a - t) / s and x_b = y_b."""
        words = self.blocks(latents, rev=True, jac=False)[0]
        if not self.settings.ridge_start:
            return words
        if self._inverse is None or self._inverse.dtype != words.dtype:
            self._inverse = self.matrix.cpu().double().inverse().to(words)
        return (words - self.offset) @ self._inverse

    def latents_of(self, words: Tensor) -> Tensor:
        """[rows, latent size] from [rows, word size]."""
        return averaged(self(repeated(words, self.size)), self.latent_size)

    def words_of(self, latents: Tensor) -> Tensor:
        """[rows, word size] from [rows, latent size]."""
        return averaged(self.reverse(repeated(latents, self.size)), self.word_size)

    def forward_loss(self, words: Tensor, means: Tensor, precisions: Tensor) -> Tensor:
        """Algorithm 1's ½ sum((T(w) - μ)² / Σ), for each gloss's N(μ, Σ). It has no log-determinant."""
        errors = self._errors(self(repeated(words, self.size)), means)  # [rows, size or latent size]
        return 0.5 * (errors.square() * repeated(precisions, errors.shape[1])).sum(dim=1).mean()

    def reverse_losses(self, words: Tensor, means: Tensor, word_variance: float) -> dict[str, Tensor]:
        """Algorithm 1's MSE(T⁻¹(μ), w). The contrastive loss is our addition."""
        predicted = self.reverse(repeated(means, self.size))  # [rows, size]
        losses = {"reverse": self._errors(predicted, words).square().mean()}
        if weight := self.settings.contrastive_weight:
            guesses = functional.normalize(averaged(predicted, self.word_size))
            logits = guesses @ functional.normalize(words).T / CONTRASTIVE_TEMPERATURE  # [rows, rows]
            right = torch.arange(len(words), device=words.device)
            # Scaled like the MSE, so that one weight suits vectors of any length.
            losses["contrastive"] = weight * word_variance * functional.cross_entropy(logits, right)
        return losses

    def _errors(self, predicted: Tensor, wanted: Tensor) -> Tensor:
        if self.settings.ridge_start:
            return averaged(predicted, wanted.shape[1]) - wanted
        return predicted - repeated(wanted, predicted.shape[1])


def coupling_network(hidden_size: int, dropout: float, inputs: int, outputs: int) -> nn.Module:
    """m_θ of Equation 1. It starts at zero, and so its coupling as the identity."""
    last = nn.Linear(hidden_size, outputs)
    for parameter in last.parameters():
        nn.init.zeros_(parameter)
    return nn.Sequential(nn.Linear(inputs, hidden_size), nn.ReLU(), nn.Dropout(dropout), last)


def repeated(vectors: Tensor, size: int) -> Tensor:
    """Copies end to end; the last may be incomplete."""
    return vectors[:, torch.arange(size, device=vectors.device) % vectors.shape[1]]


def averaged(vectors: Tensor, size: int) -> Tensor:
    """Each number's mean over the copies that `repeated` made."""
    places = torch.arange(vectors.shape[1], device=vectors.device) % size
    return vectors.new_zeros(len(vectors), size).index_add(1, places, vectors) / places.bincount()
