"""scikit-learn's logistic regression, for many folds and values of C at once.

One matrix product serves all models, where separate fits would each read the features from memory.
L-BFGS runs on the features' principal axes, which leaves the optimum as it is and lets a diagonal
preconditioner find it in few steps.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

LOGITS_AT_ONCE = 1 << 21
MAX_STEPS = 200
HISTORY = 10
TOLERANCE = 1e-8
"""A model is done when its next step promises less than this, in mean loss."""


def logistic_predictions(
    features: Tensor, labels: Tensor, training_rows: Sequence[np.ndarray], strengths: np.ndarray
) -> np.ndarray:
    """[fits, grid, examples] classes. Fit i trains on `training_rows[i]` with each C in `strengths[i]`."""
    centred = features - features.mean(dim=0)
    covariance = (centred.T @ centred / len(features)).cpu()  # Apple's GPUs have no eigh
    variances, axes = (each.to(features.device) for each in torch.linalg.eigh(covariance))
    inputs = functional.pad(centred @ axes, (0, 1), value=1.0)  # the last column is the intercept's
    variances = functional.pad(variances.clamp(min=0), (0, 1), value=1.0)
    classes = max(int(labels.max()) + 1, 2)

    models = [(rows, c) for rows, grid in zip(training_rows, strengths, strict=True) for c in grid]
    at_once = max(LOGITS_AT_ONCE // (len(features) * (classes - 1)), 1)
    predictions = []
    for start in range(0, len(models), at_once):
        part = models[start : start + at_once]
        shares = inputs.new_zeros(len(part), len(inputs))
        penalties = inputs.new_zeros(len(part), 1, inputs.shape[1])
        for model, (rows, c) in enumerate(part):
            shares[model, rows] = 1 / len(rows)
            penalties[model, :, :-1] = 1 / (c * len(rows))
        logits = _fit(inputs, labels, classes, shares, penalties, variances) @ inputs.T
        chosen = logits[:, 0] > 0 if classes == 2 else logits.max(dim=1).indices
        predictions.append(chosen.to(torch.int32).cpu().numpy())
    return np.concatenate(predictions).reshape(*strengths.shape, -1)


def _fit(
    inputs: Tensor, labels: Tensor, classes: int, shares: Tensor, penalties: Tensor, variances: Tensor
) -> Tensor:
    """[models, outputs, features] weights. Two classes have one output, as in scikit-learn."""
    outputs = 1 if classes == 2 else classes
    scale = (variances / (2 * classes) + penalties).rsqrt()
    signs = 1.0 - 2.0 * labels
    examples = torch.arange(len(labels), device=labels.device)

    def objective(points: Tensor, models: Tensor) -> tuple[Tensor, Tensor]:
        weights = points.view(len(models), outputs, -1) * scale[models]
        logits, share, pull = weights @ inputs.T, shares[models], weights * penalties[models]
        if classes == 2:
            margins = logits[:, 0].mul_(signs)
            losses = -functional.logsigmoid(-margins)
            errors = margins.sigmoid_().mul_(signs)[:, None]
        else:
            errors = logits.log_softmax(dim=1)
            losses = -errors[:, labels, examples]
            errors.clamp_(min=-40).exp_()[:, labels, examples] -= 1  # denormal numbers are slow
        loss = losses.mul_(share).sum(1, dtype=_wide(inputs)) + (pull * weights).sum((1, 2)) / 2
        return loss, ((errors.mul_(share[:, None]) @ inputs + pull) * scale[models]).flatten(1)

    start = inputs.new_zeros(len(shares), outputs * inputs.shape[1])
    return _minimise(objective, start).view(len(shares), outputs, -1) * scale


def _wide(tensor: Tensor) -> torch.dtype:
    return torch.float32 if tensor.is_mps else torch.float64


def _minimise(objective: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]], points: Tensor) -> Tensor:
    """L-BFGS on each row. A step that fails is not taken, and the next one is shorter."""
    found = points.clone()
    models = torch.arange(len(points), device=points.device)
    loss, gradient = objective(points, models)
    length, curvature = points.new_ones(2, len(points), 1)
    history: list[tuple[Tensor, Tensor, Tensor]] = []
    for _ in range(MAX_STEPS):
        step = -length * _direction(gradient, history, curvature)
        promised = -_dot(step, gradient)[:, 0]
        new_loss, new_gradient = objective(points + step, models)
        taken = (new_loss <= loss - 1e-4 * promised)[:, None]
        change = new_gradient - gradient
        bend = _dot(step, change)
        useful = taken & (bend > 1e-20)
        history = [*history[1 - HISTORY :], (step, change, torch.where(useful, 1 / bend, 0))]
        curvature = torch.where(useful, _dot(change, change) / bend, curvature)
        points, gradient = points + step * taken, torch.where(taken, new_gradient, gradient)
        loss, length = torch.where(taken[:, 0], new_loss, loss), torch.where(taken, 1, length / 4)
        found[models] = points
        if not (going := promised > TOLERANCE).any():
            break
        if not going.all():
            state = (models, points, loss, gradient, length, curvature)
            models, points, loss, gradient, length, curvature = (each[going] for each in state)
            history = [(step[going], change[going], weight[going]) for step, change, weight in history]
    return found


def _direction(gradient: Tensor, history: list[tuple[Tensor, Tensor, Tensor]], curvature: Tensor) -> Tensor:
    direction, amounts = gradient.clone(), []
    for step, change, weight in reversed(history):
        amounts.append(weight * _dot(step, direction))
        direction.addcmul_(change, amounts[-1], value=-1)
    direction /= curvature
    for (step, change, weight), amount in zip(history, reversed(amounts), strict=True):
        direction.addcmul_(step, amount - weight * _dot(change, direction))
    return direction


def _dot(first: Tensor, second: Tensor) -> Tensor:
    return (first * second).sum(dim=1, keepdim=True)
