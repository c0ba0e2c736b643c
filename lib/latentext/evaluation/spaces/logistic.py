"""scikit-learn's logistic regression, for many folds and values of C at once.

One matrix product serves all models, where separate fits would each read the features from memory.
L-BFGS runs on the features' principal axes, which leaves the optimum as it is and lets a diagonal
preconditioner find it in few steps.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

LOGITS_AT_ONCE = 1 << 21
MAX_STEPS = 200
HISTORY = 10
TOLERANCE = 1e-8
"""The search ends when a step gains less than this, in the sum of the models' mean losses."""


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
    points = inputs.new_zeros(len(shares), outputs, inputs.shape[1])

    def total_loss() -> Tensor:
        """Of all models, which share no weight. It also sets the gradient."""
        weights = points * scale
        logits, pull = weights @ inputs.T, weights * penalties
        if classes == 2:
            margins = logits[:, 0].mul_(signs)
            losses = -functional.logsigmoid(-margins)
            errors = margins.sigmoid_().mul_(signs)[:, None]
        else:
            errors = logits.log_softmax(dim=1)
            losses = -errors[:, labels, examples]
            errors.clamp_(min=-40).exp_()[:, labels, examples] -= 1  # denormal numbers are slow
        points.grad = (errors.mul_(shares[:, None]) @ inputs + pull) * scale
        wide = torch.float32 if inputs.is_mps else torch.float64
        return losses.mul_(shares).sum(dtype=wide) + (pull * weights).sum(dtype=wide) / 2

    optimizer = torch.optim.LBFGS(
        [points],
        max_iter=MAX_STEPS,
        history_size=HISTORY,
        tolerance_change=TOLERANCE,
        line_search_fn="strong_wolfe",
    )
    optimizer.step(total_loss)
    return points * scale
