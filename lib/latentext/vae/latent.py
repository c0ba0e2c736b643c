"""The Gaussian posterior and its KL term."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Gaussian(NamedTuple):
    mean: Tensor  # [sentences, latent]
    log_variance: Tensor

    def sample(self) -> Tensor:
        return self.mean + torch.randn_like(self.mean) * (0.5 * self.log_variance).exp()

    def kl(self) -> Tensor:
        """From the standard normal, per sentence and dimension."""
        return 0.5 * (self.mean.square() + self.log_variance.exp() - 1 - self.log_variance)


class GaussianLayer(nn.Module):
    center: Tensor
    whitening: Tensor

    def __init__(self, features: int, latent_size: int, initial_log_variance: float, whiten: bool) -> None:
        super().__init__()
        self.whiten = whiten
        if whiten:
            self.register_buffer("center", torch.zeros(features))
            self.register_buffer("whitening", torch.eye(features))
        self.mean = nn.Linear(features, latent_size)
        self.log_variance = nn.Linear(features, latent_size)
        nn.init.zeros_(self.log_variance.weight)
        nn.init.constant_(self.log_variance.bias, initial_log_variance)

    @torch.no_grad()
    def fit_whitening(self, features: Tensor, least_ridge: float) -> None:
        """Make the posterior's means over `features` uncorrelated, with a variance of 1 on average."""
        center = features.mean(dim=0)
        centered = (features - center).cpu().double()
        variances, directions = torch.linalg.eigh(centered.T @ centered / len(centered))
        # Few sentences leave most directions unseen, and those need a larger ridge.
        ridge = max(least_ridge, features.shape[1] / len(features)) * variances.mean() + 1e-12
        self.center.copy_(center)
        self.whitening.copy_(directions * (variances + ridge).rsqrt() @ directions.T)
        self.mean.weight.copy_(nn.init.orthogonal_(torch.empty(self.mean.weight.shape)))
        nn.init.zeros_(self.mean.bias)
        self.mean.weight /= self(features).mean.square().mean().sqrt().clamp(min=1e-3)

    def forward(self, features: Tensor) -> Gaussian:
        with torch.autocast(features.device.type, enabled=False):
            if self.whiten:
                features = (features - self.center) @ self.whitening
            return Gaussian(self.mean(features), self.log_variance(features))
