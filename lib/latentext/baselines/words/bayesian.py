"""Bayesian skip-gram (Bražinskas, Havrylov and Titov, 2018), with spherical Gaussians."""

import torch
from torch import Tensor, nn

from latentext.baselines.words.settings import BayesianSettings
from latentext.representations.base import WordNetwork


def divergences(first: Tensor, second: Tensor) -> Tensor:
    """KL(first i || second j) as [..., i, j]. A Gaussian is its mean, then one log-variance."""
    means, others, size = first[..., :-1], second[..., :-1], first.shape[-1] - 1
    distances = (
        means.square().sum(-1, keepdim=True) - 2 * means @ others.mT + others.square().sum(-1).unsqueeze(-2)
    )
    ratios = first[..., -1:] - second[..., -1:].mT
    return 0.5 * (size * (ratios.exp() - 1 - ratios) + distances * (-second[..., -1:].mT).exp())


class Network(WordNetwork):
    objective = "negative bound with a margin loss, per word"
    noise: Tensor

    def __init__(self, settings: BayesianSettings, source_counts: Tensor, target_counts: Tensor) -> None:
        super().__init__(settings, source_counts, target_counts)
        words, size = len(source_counts), settings.size
        self.priors, self.outputs, self.inputs = (
            nn.Embedding(words, size + 1, sparse=True) for _ in range(3)
        )
        for table in (self.priors, self.outputs, self.inputs):
            nn.init.normal_(table.weight, std=0.05)
        self.centre, self.context = nn.Linear(size + 1, size), nn.Linear(size + 1, size, bias=False)
        self.head = nn.Linear(size, size + 1)
        self.register_buffer("noise", source_counts.float() ** 0.75 + 1e-6)

    def _gaussians(self, values: Tensor) -> Tensor:
        # One log-variance stands for every dimension, so it has to move more slowly than a mean.
        return torch.cat([values[..., :-1], values[..., -1:] / self.settings.size**0.5], dim=-1)

    def posteriors(self, source: Tensor) -> Tensor:
        inputs = self.inputs(source)
        centres, contexts = self.centre(inputs), self.context(inputs)
        total, counts = centres.relu(), centres.new_ones(source.shape[1], 1)
        for distance in range(1, min(self.settings.window, source.shape[1] - 1) + 1):
            total = total + nn.functional.pad(
                (centres[:, distance:] + contexts[:, :-distance]).relu(), (0, 0, distance, 0)
            )
            total = total + nn.functional.pad(
                (centres[:, :-distance] + contexts[:, distance:]).relu(), (0, 0, 0, distance)
            )
            counts[distance:] += 1
            counts[:-distance] += 1
        return self._gaussians(self.head(total / counts))

    def layers(self, source: Tensor) -> Tensor:
        return self.posteriors(source)[:, :, None, :-1]

    def loss(self, source: Tensor, target: Tensor) -> tuple[Tensor, int]:
        posteriors, places = self.posteriors(source), torch.arange(source.shape[1], device=source.device)
        distances = (places[:, None] - places).abs()
        negatives = torch.multinomial(self.noise, source.numel(), replacement=True).view_as(source)
        right, wrong = (
            divergences(posteriors, self._gaussians(self.outputs(words))) for words in (source, negatives)
        )
        margins = (right - wrong + self.settings.margin).relu() * (
            (distances > 0) & (distances <= self.settings.window)
        )
        to_priors = divergences(posteriors[:, :, None], self._gaussians(self.priors(source))[:, :, None])
        return margins.sum() + to_priors.sum(), source.numel()

    def substitute_scores(self, source: Tensor, position: int, candidates: Tensor) -> dict[str, Tensor]:
        """The posterior of the word in its context, against each candidate's prior."""
        posterior = self.posteriors(source[None])[0, position, None]
        return {"kl": -divergences(posterior, self._gaussians(self.priors(candidates)))[0]}
