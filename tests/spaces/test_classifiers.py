import copy

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from torch import nn

from latentext.evaluation.spaces import logistic
from latentext.evaluation.spaces.classification import score_majority
from latentext.evaluation.spaces.networks import Fit, Recipe, fit_networks, network_logits
from spaces.support import blobs, score, task_of

PROTOCOLS = ["sklearn", "linear", "mlp"]
SMALL = {"hidden_sizes": [8], "dropouts": [0.0], "folds": 3}


def exact_regression(strength=1.0):
    return LogisticRegression(C=strength, solver="newton-cholesky", tol=1e-10)


@pytest.mark.parametrize("classes", [2, 5])
def test_batched_regressions_are_scikit_learns(classes, monkeypatch):
    monkeypatch.setattr(logistic, "LOGITS_AT_ONCE", 1600 * (classes - 1))  # four models, then two
    points, labels = blobs(400, classes)
    points[:, 1] = 3.0
    fits = [np.arange(0, 400, 2), np.arange(30, 400, 3)]
    strengths = np.array([[0.03, 1, 32], [0.25, 8, 100]])
    found = logistic.logistic_predictions(torch.tensor(points), torch.tensor(labels), fits, strengths)
    for rows, grid, predictions in zip(fits, strengths, found, strict=True):
        wanted = [
            exact_regression(c).fit(points[rows].astype(float), labels[rows]).predict(points) for c in grid
        ]
        assert (wanted[0] != wanted[2]).sum() > 10
        assert (predictions != wanted).sum(axis=1).max() <= 1


def test_nested_cross_validation_is_scikit_learns():
    points, labels = blobs(240, 3)
    folds = StratifiedKFold(4, shuffle=True, random_state=1111)
    search = GridSearchCV(exact_regression(), {"C": 2.0 ** np.arange(-2, 4)}, cv=folds)
    wanted = 100 * cross_val_score(search, points.astype(float), labels, cv=folds).mean()
    scores = score(*task_of(points, labels), folds=4)
    assert scores.values["accuracy"] == pytest.approx(wanted)
    assert scores.values["accuracy_low"] < wanted < scores.values["accuracy_high"]
    assert scores.notes == ["4-fold nested cross-validation"]


def train_one(points, labels, fit, decay, recipe):
    """The protocol as written down, with autograd and torch's own Adam."""
    random = np.random.RandomState(1111)
    torch.manual_seed(1111)
    train, validation = fit
    if validation is None:
        validation, train = np.split(train[random.permutation(len(train))], [int(0.05 * len(train))])
    layers = [nn.Linear(6, recipe.hidden or 3)]
    if recipe.hidden:
        layers += [nn.Dropout(recipe.dropout), nn.Sigmoid(), nn.Linear(recipe.hidden, 3)]
    model = nn.Sequential(*layers)
    optimizer = torch.optim.Adam(model.parameters(), weight_decay=decay)
    best, best_loss, failures = None, np.inf, 0
    for _ in range(recipe.checks):
        model.train()
        for _ in range(recipe.epochs_per_check):
            for batch in torch.tensor(train[random.permutation(len(train))]).split(64):
                logits = model(points[batch])
                loss = nn.functional.cross_entropy(logits, labels[batch])
                if recipe.squared_error:
                    loss = nn.functional.mse_loss(logits.softmax(1), torch.eye(3)[labels[batch]])
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
        loss = coarse_loss(model.eval()(points[validation]), labels[validation])
        if loss < best_loss:
            best, best_loss = copy.deepcopy(model), loss
        elif (failures := failures + 1) == recipe.failures:
            break
    return best(points).detach()


def coarse_loss(logits, labels):
    """Rounded, so that some checks fail and models stop at different times."""
    return round(nn.functional.cross_entropy(logits, labels).item() * 150)


@pytest.mark.parametrize("options", [{}, {"hidden": 5, "dropout": 0.2}, {"squared_error": True}])
def test_batched_networks_are_those_trained_one_by_one(options):
    recipe = Recipe(checks=10, failures=3, **options)
    points, labels = map(torch.tensor, blobs(240, 3))
    rows = np.random.default_rng(0).permutation(240)
    fits = [Fit(rows[:100], rows[200:]), Fit(rows[:170], None), Fit(rows[100:200], rows[:20])]
    decays = np.array([[1e-5, 1.0], [1e-2, 0.3], [0.1, 0.0]])

    def judge(logits, judged):
        return -np.array([coarse_loss(each, labels[judged]) for each in logits.unbind(1)])

    trained = fit_networks(points, torch.eye(3)[labels], fits, decays, recipe, judge)
    for fit, grid, weights in zip(fits, decays, trained, strict=True):
        wanted = torch.stack([train_one(points, labels, fit, decay, recipe) for decay in grid], dim=1)
        torch.testing.assert_close(network_logits(weights, points), wanted, atol=1e-4, rtol=0)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_test_labels_choose_nothing(protocol):
    points, labels = blobs(300, 2, noise=2)
    rows = {"train": range(0, 300, 3), "validation": range(1, 300, 3), "test": range(2, 300, 3)}
    flipped = np.where(np.arange(300) % 3 == 2, 1 - labels, labels)
    options = {"hidden_sizes": [4, 16], "dropouts": [0.1]}
    one, other = (
        score(*task_of(points, each, **rows), protocol, **options).values for each in (labels, flipped)
    )
    assert one["validation_accuracy"] == other["validation_accuracy"]
    assert one["accuracy"] + other["accuracy"] == pytest.approx(100)


def test_only_the_mlp_solves_xor_and_word_content_is_kept_linear():
    points = 8 * np.random.default_rng(0).choice([-1.0, 1.0], size=(2000, 2))
    labels = (points.prod(axis=1) > 0).astype(int)
    rows = {"train": range(1600), "validation": range(1600, 1800), "test": range(1800, 2000)}
    options = {"hidden_sizes": [1, 32], "dropouts": [0.0]}
    assert score(*task_of(points, labels, **rows), "mlp", **options).values["accuracy"] == 100
    linear = score(*task_of(points, labels, "WordContent", **rows), "mlp", **options)
    assert linear.values["accuracy"] < 85
    assert "linear" in linear.notes[0]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_one_class_in_training_is_always_answered(protocol):
    task, encoder = task_of(blobs(20, 2)[0], "b" * 17 + "aaa", train=range(10), test=range(10, 20))
    scores = score(task, encoder, protocol, **SMALL)
    assert scores.values["accuracy"] == pytest.approx(70)
    assert "3 of 3 training folds hold one class, which they always answer" in scores.notes
    assert "test examples of a class that training lacks, counted as errors: 3" in scores.notes


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_class_of_one_example_leaves_some_folds_with_one_class(protocol):
    scores = score(*task_of(blobs(12, 2)[0], "a" * 11 + "b"), protocol, **SMALL)
    assert all(np.isfinite(value) for key, value in scores.values.items() if not key.endswith("_draws"))
    assert "5 of 9 training folds hold one class, which they always answer" in scores.notes


@pytest.mark.parametrize("labels", ["a", "abc", "aab"])
def test_too_few_examples_have_no_accuracy_and_a_reason(labels):
    scores = score(*task_of(blobs(len(labels), 1)[0], labels))
    assert scores.values == {"accuracy": None}
    assert "too few examples" in scores.notes[0]


def test_zero_vectors_score_as_the_majority_class():
    task, encoder = task_of(np.zeros((40, 3)), "aaab" * 10)
    scores = score(task, encoder, folds=5)
    assert scores.values["accuracy"] == score_majority(task, 5, 0).values["accuracy"] == pytest.approx(75)
    assert "examples with a zero vector: 40" in scores.notes


def test_a_collapsed_encoder_is_named():
    points, labels = blobs(40, 2)
    assert "nearly the same vector" in score(*task_of(1 + 1e-4 * points, labels), folds=2).notes[-1]


def test_the_majority_comes_from_training():
    task, _ = task_of(np.zeros((8, 1)), "bba" + "aaaab", train=range(3), test=range(3, 8))
    assert score_majority(task, 5, 0).values["accuracy"] == pytest.approx(20)
