"""SentEval's torch classifiers, for many folds and weight decays at once.

The toolkit reseeds before every fit, so its fits share their initial weights, dropout masks and, at
equal size, their order of examples. Here they advance together on that same random stream.
Gradients are written out, because autograd would take longer than these small steps themselves.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

SEED = 1111
BATCH_SIZE = 64
FITS_AT_ONCE = 25
_adam_step = partial(
    adam,
    lr=1e-3,
    beta1=0.9,
    beta2=0.999,
    eps=1e-8,
    weight_decay=0.0,
    fused=True,
    amsgrad=False,
    maximize=False,
)


class Fit(NamedTuple):
    train: np.ndarray
    validation: np.ndarray | None
    """None holds out a twentieth of `train`."""


@dataclass(frozen=True)
class Recipe:
    hidden: int = 0
    """Sigmoid units; 0 is a linear model."""
    dropout: float = 0.0
    squared_error: bool = False
    """On the softmax, in place of cross-entropy."""
    epochs_per_check: int = 4
    checks: int = 51
    failures: int = 6
    """Training stops at this many checks that were no improvement, consecutive or not."""


Judge = Callable[[Tensor, np.ndarray], np.ndarray]
"""From [examples, grid, outputs] logits and their row numbers to a score per model; higher is better."""


def fit_networks(
    features: Tensor, targets: Tensor, fits: Sequence[Fit], decays: np.ndarray, recipe: Recipe, judge: Judge
) -> list[list[Tensor]]:
    """For each fit, the best weights at each decay in its row of `decays`. `targets` are distributions."""
    alike = defaultdict(list)
    for index, fit in enumerate(fits):
        alike[len(fit.train), fit.validation is None].append(index)
    found: dict[int, list[Tensor]] = {}
    for indices in alike.values():
        for start in range(0, len(indices), FITS_AT_ONCE):
            part = indices[start : start + FITS_AT_ONCE]
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(SEED)
                best = _fit_together(features, targets, [fits[i] for i in part], decays[part], recipe, judge)
            found |= {index: [weight[at : at + 1] for weight in best] for at, index in enumerate(part)}
    return [found[index] for index in range(len(fits))]


def network_logits(weights: list[Tensor], features: Tensor) -> Tensor:
    """[examples, grid, outputs], from one fit's weights."""
    return _forward(weights, features[None], None)[1][0].permute(2, 0, 1)


def _fit_together(
    features: Tensor, targets: Tensor, fits: list[Fit], decays: np.ndarray, recipe: Recipe, judge: Judge
) -> list[Tensor]:
    random, device = np.random.RandomState(SEED), features.device
    train = np.stack([fit.train for fit in fits])
    validation = [fit.validation for fit in fits if fit.validation is not None]
    if not validation:
        order, held = random.permutation(train.shape[1]), max(train.shape[1] // 20, 1)
        train, validation = train[:, order[held:]], list(train[:, order[:held]])

    sizes = [features.shape[1], *([recipe.hidden] if recipe.hidden else []), targets.shape[1]]
    layers = map(nn.Linear, sizes, sizes[1:])
    initial = [each.detach().to(device) for layer in layers for each in (layer.weight, layer.bias[:, None])]
    weights = [each.repeat(*decays.shape, 1, 1) for each in initial]  # [fits, grid, outputs, inputs]
    best = [each.clone() for each in weights]
    means, squares = ([torch.zeros_like(each) for each in weights] for _ in range(2))
    steps = [torch.zeros((), device=device) for _ in weights]
    best_scores, failures = np.full(decays.shape, -np.inf), np.zeros(decays.shape, dtype=int)
    active = np.arange(len(fits))

    for _ in range(recipe.checks):
        decay = features.new_tensor(decays[active])[:, :, None, None]
        for _ in range(recipe.epochs_per_check):
            rows = torch.from_numpy(train[active].take(random.permutation(train.shape[1]), axis=1))
            for batch in rows.to(device).split(BATCH_SIZE, dim=1):
                inputs, wanted = torch.embedding(features, batch), torch.embedding(targets, batch)
                gradients = _gradients(weights, inputs, wanted, recipe)
                for gradient, weight in zip(gradients, weights, strict=True):
                    gradient.addcmul_(weight, decay)
                _adam_step(weights, gradients, means, squares, [], steps)
        for at, fit in enumerate(active):
            logits = network_logits([each[at : at + 1] for each in weights], features[validation[fit]])
            scores = judge(logits, validation[fit])
            better = (scores > best_scores[fit]) & (failures[fit] < recipe.failures)
            failures[fit] += ~better
            best_scores[fit, better] = scores[better]
            for kept, weight in zip(best, weights, strict=True):
                kept[fit, np.flatnonzero(better)] = weight[at, np.flatnonzero(better)]
        going = np.flatnonzero((failures[active] < recipe.failures).any(axis=1))
        if not len(going):
            break
        active = active[going]
        weights, means, squares = ([each[going] for each in group] for group in (weights, means, squares))
    return best


def _forward(weights: list[Tensor], inputs: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
    """[fits, grid, units, examples] hidden states and logits, from [fits, examples, features] inputs."""
    first = torch.baddbmm(weights[1].flatten(1, 2), weights[0].flatten(1, 2), inputs.mT)
    first = first.view(*weights[0].shape[:3], -1)
    if len(weights) == 2:
        return first, first
    hidden = (first if mask is None else first.mul_(mask)).sigmoid_()
    return hidden, weights[2] @ hidden + weights[3]


def _gradients(weights: list[Tensor], inputs: Tensor, targets: Tensor, recipe: Recipe) -> list[Tensor]:
    examples, mask = inputs.shape[1], None
    if recipe.dropout:
        mask = nn.functional.dropout(torch.ones(examples, recipe.hidden), recipe.dropout).T.to(inputs.device)
    hidden, logits = _forward(weights, inputs, mask)
    chances = logits.softmax(dim=2)
    errors = (chances - targets.mT[:, None]).div_(examples)
    if recipe.squared_error:
        errors.mul_(chances).mul_(2 / targets.shape[2])
        errors.addcmul_(chances, errors.sum(dim=2, keepdim=True), value=-1)
    upper = []
    if recipe.hidden:
        upper = [errors @ hidden.mT, errors.sum(dim=3, keepdim=True)]
        errors = (weights[2].mT @ errors).mul_(hidden).mul_(1 - hidden)
        errors = errors if mask is None else errors.mul_(mask)
    first = torch.bmm(errors.flatten(1, 2), inputs).view_as(weights[0])
    return [first, errors.sum(dim=3, keepdim=True), *upper]
