"""SentEval's ways to choose and test a classifier. The task's splits decide which one applies."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from torch import Tensor

from latentext.data.tasks import Task
from latentext.evaluation.spaces.logistic import logistic_predictions
from latentext.evaluation.spaces.networks import SEED, Fit, Recipe, fit_networks, network_logits
from latentext.evaluation.spaces.settings import ClassifierSettings, Protocol
from latentext.evaluation.spaces.task_vectors import (
    KnownVectors,
    Scores,
    example_features,
    percent,
    with_bounds,
)
from latentext.metrics.bootstrap import mean_interval

DECAYS = np.array([1e-5, 1e-4, 1e-3, 1e-2])
STRENGTHS = 2.0 ** np.arange(-2, 4)
STRENGTHS_WITH_TEST_SET = 2.0 ** np.arange(-1, 6)  # SentEval's grid for TREC and MRPC


class Trial(NamedTuple):
    """One final model: chosen by `inner`, trained on `train` and scored on `test`."""

    inner: list[Fit]
    train: np.ndarray
    test: np.ndarray


class TooFewExamples(Exception):
    pass


class _Learner:
    """Fits a grid of classifiers: every recipe with every penalty. None is logistic regression."""

    def __init__(
        self, features: Tensor, labels: np.ndarray, recipes: Sequence[Recipe | None], penalties: np.ndarray
    ) -> None:
        self.features, self.labels, self.recipes, self.penalties = features, labels, recipes, penalties
        self.classes = torch.tensor(labels, device=features.device)

    def whole_grid(self, fits: Sequence[Fit], asked: Sequence[np.ndarray]) -> list[np.ndarray]:
        """For each fit, [grid, asked rows] classes."""
        penalties = np.tile(self.penalties, (len(fits), 1))
        found = [self._predict(recipe, fits, asked, penalties) for recipe in self.recipes]
        return [np.concatenate(parts) for parts in zip(*found, strict=True)]

    def chosen(
        self, fits: Sequence[Fit], asked: Sequence[np.ndarray], choices: Sequence[int]
    ) -> list[np.ndarray]:
        """For each fit, the classes from one point of the grid."""
        by_recipe, found = defaultdict(list), dict[int, np.ndarray]()
        for index, choice in enumerate(choices):
            by_recipe[self.recipes[choice // len(self.penalties)]].append(index)
        for recipe, indices in by_recipe.items():
            penalties = self.penalties[[choices[index] % len(self.penalties) for index in indices], None]
            part = self._predict(recipe, [fits[i] for i in indices], [asked[i] for i in indices], penalties)
            found |= {index: classes[0] for index, classes in zip(indices, part, strict=True)}
        return [found[index] for index in range(len(fits))]

    def _predict(
        self, recipe: Recipe | None, fits: Sequence[Fit], asked: Sequence[np.ndarray], penalties: np.ndarray
    ) -> list[np.ndarray]:
        found = [
            np.full((penalties.shape[1], len(rows)), self.labels[fit.train[0]])
            for fit, rows in zip(fits, asked, strict=True)
        ]
        # A fit that sees one class answers with that class.
        varied = [index for index, fit in enumerate(fits) if np.ptp(self.labels[fit.train])]
        if varied and recipe is None:
            rows = [fits[index].train for index in varied]
            everywhere = logistic_predictions(self.features, self.classes, rows, penalties[varied])
            for index, classes in zip(varied, everywhere, strict=True):
                found[index] = classes[:, asked[index]]
        elif varied and recipe is not None:
            targets = self.features.new_zeros(len(self.labels), self.labels.max() + 1)
            targets.scatter_(1, self.classes[:, None], 1)
            trained = fit_networks(
                self.features, targets, [fits[i] for i in varied], penalties[varied], recipe, self._correct
            )
            for index, weights in zip(varied, trained, strict=True):
                logits = network_logits(weights, self.features[asked[index]])
                found[index] = logits.max(dim=2).indices.T.cpu().numpy()
        return found

    def _correct(self, logits: Tensor, rows: np.ndarray) -> np.ndarray:
        return (logits.max(dim=2).indices == self.classes[rows, None]).sum(dim=0).cpu().numpy()


def score_classification(
    task: Task,
    encoder: KnownVectors,
    protocol: Protocol,
    settings: ClassifierSettings,
    seed: int,
    device: torch.device,
) -> Scores:
    """`seed` is the bootstrap's. Folds and weights use SentEval's own."""
    labels = _labels(task)
    try:
        trials = _trials(task, labels, settings.folds)
    except TooFewExamples:
        return Scores(protocol, {"accuracy": None}, ["no accuracy: too few examples of each class for folds"])
    examples, (recipes, notes) = task.in_toolkit_order(), _recipes(task, protocol, settings)
    strengths = STRENGTHS_WITH_TEST_SET if task.splits.keys() == {"train", "test"} else STRENGTHS
    # Trials with the same vectors are fitted together. A learnt mix of layers differs in each.
    groups = defaultdict(list)
    for trial in trials:
        groups[encoder.adapted([examples[row] for row in trial.train])].append(trial)
    validations, predictions = [], []
    for vectors, group in groups.items():
        features = torch.tensor(example_features(examples, vectors), dtype=torch.float32, device=device)
        learner = _Learner(features, labels, recipes, strengths if protocol == "sklearn" else DECAYS)
        validation, found = _run(learner, group, refit="validation" not in task.splits)
        validations.append(validation)
        predictions += found

    correct = [found == labels[trial.test] for trial, found in zip(trials, predictions, strict=True)]
    values = accuracy_columns(correct, seed) | {"validation_accuracy": float(np.mean(validations))}
    if task.name == "MRPC":
        wanted, found = labels[trials[0].test] == 1, predictions[0] == 1
        values["f1"] = percent(2 * (wanted & found).sum() / max(wanted.sum() + found.sum(), 1))
    return Scores(protocol, values, notes + _oddities(task, labels, trials))


def score_majority(task: Task, folds: int, seed: int) -> Scores:
    """The control: always the commonest class of the training examples."""
    labels = _labels(task)
    try:
        parts = _outer(task, labels, folds)
    except TooFewExamples:
        return Scores(
            "majority", {"accuracy": None}, ["no accuracy: too few examples of each class for folds"]
        )
    correct = [labels[test] == np.bincount(labels[train]).argmax() for train, test in parts]
    return Scores("majority", accuracy_columns(correct, seed))


def accuracy_columns(correct: Sequence[np.ndarray], seed: int) -> dict[str, float | None]:
    """The mean over test folds, with an interval over examples."""
    accuracy = float(np.mean([fold.mean() for fold in correct]))
    return with_bounds("accuracy", accuracy, mean_interval(np.concatenate(correct), seed))


def _labels(task: Task) -> np.ndarray:
    return np.unique([example.label for example in task.in_toolkit_order()], return_inverse=True)[1]


def _recipes(
    task: Task, protocol: Protocol, settings: ClassifierSettings
) -> tuple[list[Recipe | None], list[str]]:
    if protocol != "mlp":
        return [Recipe() if protocol == "linear" else None], []
    if task.name == "WordContent":
        return [Recipe()], ["linear under the MLP protocol too, as in SentEval"]
    return [Recipe(*each) for each in product(settings.hidden_sizes, settings.dropouts)], []


def _folds(
    task: Task, labels: np.ndarray, rows: np.ndarray, folds: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    groups = np.array([example.subset for example in task.in_toolkit_order()])[rows]
    grouped = bool(groups[0])
    folds = min(folds, np.bincount(labels[rows]).max(), len(set(groups)) if grouped else folds)
    if folds < 2:
        raise TooFewExamples
    with warnings.catch_warnings(action="ignore"):  # about classes too rare to be in every fold
        splitter = (StratifiedGroupKFold if grouped else StratifiedKFold)(
            folds, shuffle=True, random_state=SEED
        )
        parts = list(splitter.split(rows, labels[rows], groups))
    return [(rows[train], rows[held]) for train, held in parts if len(held)]


def _outer(task: Task, labels: np.ndarray, folds: int) -> list[tuple[np.ndarray, np.ndarray]]:
    rows = {split: np.array(each, dtype=int) for split, each in task.rows().items()}
    if not all(map(len, rows.values())):
        raise TooFewExamples
    return [(rows["train"], rows["test"])] if "test" in rows else _folds(task, labels, rows["train"], folds)


def _trials(task: Task, labels: np.ndarray, folds: int) -> list[Trial]:
    trials = []
    for train, test in _outer(task, labels, folds):
        if "validation" in task.splits:
            inner = [Fit(train, np.array(task.rows()["validation"]))]
        else:
            inner = [Fit(*fold) for fold in _folds(task, labels, train, folds)]
        trials.append(Trial(inner, train, test))
    return trials


def _run(learner: _Learner, trials: list[Trial], refit: bool) -> tuple[float, list[np.ndarray]]:
    """The chosen models' mean validation accuracy, and each trial's test predictions."""
    fits = [fit for trial in trials for fit in trial.inner]
    held = [fit.validation for fit in fits if fit.validation is not None]
    # With a validation split, the toolkit's final fit repeats the chosen one exactly, so we keep that.
    found = learner.whole_grid(fits, held if refit else [np.concatenate([held[0], trials[0].test])])
    accuracies = iter(
        (classes[:, : len(rows)] == learner.labels[rows]).mean(axis=1)
        for classes, rows in zip(found, held, strict=True)
    )
    # Rounded as in the toolkit, where ties go to the first value of the grid.
    scores = np.array(
        [100 * np.mean([next(accuracies) for _ in trial.inner], axis=0) for trial in trials]
    ).round(2)
    choices = scores.argmax(axis=1).tolist()
    if refit:
        final = [Fit(trial.train, None) for trial in trials]
        predictions = learner.chosen(final, [trial.test for trial in trials], choices)
    else:
        predictions = [found[0][choices[0], len(held[0]) :]]
    return float(scores.max(axis=1).mean()), predictions


def _oddities(task: Task, labels: np.ndarray, trials: list[Trial]) -> list[str]:
    notes, fits = [], [fit for trial in trials for fit in trial.inner]
    if "validation" not in task.splits:
        scheme = "cross-validation" if "test" in task.splits else "nested cross-validation"
        notes.append(f"{len(trials[0].inner) if 'test' in task.splits else len(trials)}-fold {scheme}")
    if alone := sum(not np.ptp(labels[fit.train]) for fit in fits):
        notes.append(f"{alone} of {len(fits)} training folds hold one class, which they always answer")
    if unseen := sum(np.isin(labels[each.test], labels[each.train], invert=True).sum() for each in trials):
        notes.append(f"test examples of a class that training lacks, counted as errors: {unseen:,}")
    return notes
