"""Scored pairs: by cosine, as in Table 3, or by SentEval's trained relatedness model."""

import re
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from latentext.data.tasks import Task
from latentext.evaluation.spaces.networks import Fit, Recipe, fit_networks, network_logits
from latentext.evaluation.spaces.task_vectors import (
    KnownVectors,
    Scores,
    example_features,
    percent,
    sides,
    with_bounds,
)
from latentext.metrics.bootstrap import interval
from latentext.metrics.correlation import cosines, pearson, spearman_of_rows

LEVELS = np.arange(1, 6)
RELATEDNESS = Recipe(squared_error=True, epochs_per_check=50, checks=21, failures=4)
Statistic = Callable[[np.ndarray], float | None]


def score_similarity(task: Task, encoder: KnownVectors, seed: int) -> Scores:
    """The control gives each pair the second sentence of another."""
    examples = task.splits["test"]
    first, second = sides(examples, encoder)
    gold, everything = np.array([each.label for each in examples]), np.arange(len(examples))
    found, control = cosines(first, second), cosines(first, second[_others(len(gold), seed)])
    values, notes = _correlations(found, control, gold, seed)

    subsets = np.unique([each.subset for each in examples], return_inverse=True)[1]
    if subsets.any():
        spearman = _weighted(spearman_of_rows(found, gold), subsets)
        values |= with_bounds("spearman_weighted", spearman(everything), interval(spearman, len(gold), seed))
        shuffled = _weighted(spearman_of_rows(control, gold), subsets)
        values["spearman_weighted_shuffled"] = percent(shuffled(everything))
        linear = _weighted(lambda rows: pearson(found[rows], gold[rows]), subsets)
        values["pearson_weighted"] = percent(linear(everything))
        if values["spearman_weighted"] is None and values["spearman"] is not None:
            notes.append("no weighted mean: within one subset, all cosines or all gold scores are equal")
    else:
        values |= {re.sub("^[a-z]+", r"\g<0>_weighted", name): value for name, value in values.items()}
    return Scores("cosine", values, notes)


def score_relatedness(task: Task, encoder: KnownVectors, seed: int, device: torch.device) -> Scores:
    """A five-way softmax over the pair's features. The control gives each pair another's prediction."""
    examples, rows = task.in_toolkit_order(), {name: np.array(each) for name, each in task.rows().items()}
    gold = np.array([each.label for each in examples])
    encoder = encoder.adapted(task.splits["train"])
    features = torch.tensor(example_features(examples, encoder), dtype=torch.float32, device=device)

    def expectation(logits: Tensor) -> np.ndarray:
        return logits[:, 0].softmax(dim=1).cpu().numpy() @ LEVELS

    def judge(logits: Tensor, judged: np.ndarray) -> np.ndarray:
        return np.array([pearson(expectation(logits), gold[judged]) or 0.0])

    targets, fit = features.new_tensor(relatedness_targets(gold)), Fit(rows["train"], rows["validation"])
    (weights,) = fit_networks(features, targets, [fit], np.zeros((1, 1)), RELATEDNESS, judge)
    predicted = expectation(network_logits(weights, features))
    found, wanted = predicted[rows["test"]], gold[rows["test"]]
    values, notes = _correlations(found, found[_others(len(found), seed)], wanted, seed)
    values["mse"] = float(np.mean((found - wanted) ** 2))
    values["validation_pearson"] = percent(pearson(predicted[rows["validation"]], gold[rows["validation"]]))
    return Scores("softmax", values, notes)


def relatedness_targets(scores: np.ndarray) -> np.ndarray:
    """Each score, shared linearly between the two nearest of 1 to 5."""
    return np.clip(1 - np.abs(scores[:, None] - LEVELS), 0, None)


def _correlations(
    found: np.ndarray, control: np.ndarray, gold: np.ndarray, seed: int
) -> tuple[dict[str, float | None], list[str]]:
    everything, spearman = np.arange(len(gold)), spearman_of_rows(found, gold)
    values = with_bounds("spearman", spearman(everything), interval(spearman, len(gold), seed))
    values["spearman_shuffled"] = percent(spearman_of_rows(control, gold)(everything))
    linear = interval(lambda rows: pearson(found[rows], gold[rows]), len(gold), seed)
    values |= with_bounds("pearson", pearson(found, gold), linear)
    if values["spearman"] is None:
        constant = "gold scores" if gold.min() == gold.max() else "predictions"
        return values, [f"no correlation: all {constant} are equal"]
    if values["spearman_shuffled"] is None:
        return values, ["no control: all its predictions are equal"]
    return values, []


def _others(count: int, seed: int) -> np.ndarray:
    """A random permutation that leaves no row in its place."""
    order = np.random.default_rng(seed).permutation(count)
    return np.roll(order, 1)[order.argsort()]


def _weighted(statistic: Statistic, subsets: np.ndarray) -> Statistic:
    """Its mean over the subsets, weighted by their sizes."""

    def mean(rows: np.ndarray) -> float | None:
        total, drawn = 0.0, subsets[rows]
        for subset in np.unique(drawn):
            if (value := statistic(part := rows[drawn == subset])) is None:
                return None
            total += value * len(part)
        return total / len(rows)

    return mean
