"""BERT-flow (Li et al., 2020): an invertible map, fitted by likelihood, from vectors to a standard normal."""

from functools import partial

import numpy as np
import torch
from FrEIA.framework import SequenceINN
from FrEIA.modules import ActNorm, NICECouplingBlock, PermuteRandom
from torch import Tensor

from latentext.baselines.sentences.settings import FlowSettings
from latentext.flow.network import coupling_network
from latentext.training.batches import Batch, plan_batches
from latentext.training.loop import train
from latentext.training.objective import Objective

MIN_SENTENCES = 20
HELD_OUT_SHARE = 0.1


class FlowLikelihood(Objective):
    averages = True

    def __init__(self, vectors: Tensor, held_out: Tensor, settings: FlowSettings) -> None:
        super().__init__()
        self.vectors, self.held_out = vectors, held_out
        subnet = partial(coupling_network, settings.hidden_size, 0.0)
        self.flow = SequenceINN(vectors.shape[1])
        for _ in range(settings.blocks):
            self.flow.append(ActNorm)
            self.flow.append(PermuteRandom)
            self.flow.append(NICECouplingBlock, subnet_constructor=subnet)
        self.to(vectors.device)
        # ActNorm divides by its first batch's deviations. The noise keeps a constant dimension from being 0.
        noise = 1e-3 * vectors.std(dim=0).mean().clamp(min=1e-3) * torch.randn_like(vectors)
        with torch.no_grad():
            self.flow(vectors + noise)

    def negative_log_likelihood(self, vectors: Tensor) -> Tensor:
        """Per dimension, less the normal's constant."""
        latents, log_determinant = self.flow(vectors)
        return (latents.square().sum(dim=1) / 2 - log_determinant).mean() / vectors.shape[1]

    def loss(self, batch: Batch, done: float) -> tuple[Tensor, dict[str, float]]:
        loss = self.negative_log_likelihood(self.vectors[batch.rows])
        return loss, {"loss": loss.item()}

    def validation_loss(self) -> float:
        return self.negative_log_likelihood(self.held_out).item()


def through_fitted_flow(
    vectors: np.ndarray, settings: FlowSettings, seed: int, device: torch.device, label: str
) -> np.ndarray:
    """Fit a flow to these vectors, of which there must be `MIN_SENTENCES`, and map them through it."""
    torch.manual_seed(seed)
    np.random.seed(seed)  # FrEIA draws its permutations from the global generator
    points = torch.tensor(vectors, device=device)
    order, held = np.random.default_rng(seed).permutation(len(points)), int(HELD_OUT_SHARE * len(points))
    objective = FlowLikelihood(points[order[held:]], points[order[:held]], settings)
    train(objective, plan_batches(len(points) - held, settings.training, seed), settings.training, label)
    with torch.no_grad():
        return objective.flow(points)[0].cpu().numpy()
