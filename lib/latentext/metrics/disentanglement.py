"""How far single latent dimensions follow single known factors. Every score runs from 0 to 1."""

import math
import warnings
from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.stats import entropy
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from latentext.errors import LatentextError

BATCH = 64
BINS = 20
REPEATS = 10
TRAINING_SHARE = 0.8
TREES = 10
TREE_DEPTH = 16  # unbounded, trees over hundreds of values grow lopsided and take minutes
Z_DIFF_EXAMPLES = 50
Z_MIN_VAR_EXAMPLES = 1000

Groups = list[list[np.ndarray]]  # for each factor, the sets of two or more sentences that share a value


def disentanglement_scores(latents: np.ndarray, factors: np.ndarray, seed: int) -> dict[str, float]:
    """Score latents [n, d] against categorical factor values [n, factors], none of them constant.

    The keys are z_diff, z_min_var, mig, disentanglement, completeness and informativeness. The first
    two are NaN when too few sentences share a factor's value.
    """
    latents = latents.astype(float)
    _check(latents, factors)
    factors = np.stack([np.unique(column, return_inverse=True)[1] for column in factors.T], axis=1)
    varies = np.ptp(latents, axis=0) > 0
    scaled = (latents - latents.mean(axis=0)) / np.where(varies, latents.std(axis=0), 1)
    generator = np.random.default_rng(seed)
    splits = list(_grouped_splits(factors, generator))
    # A constant dimension would win every vote for the least variance.
    voters = np.ascontiguousarray(scaled[:, varies] if varies.any() else scaled)
    return {
        "z_diff": _mean([_z_diff(scaled, split, generator) for split in splits]),
        "z_min_var": _mean([_z_min_var(voters, split, generator) for split in splits]),
        "mig": _mutual_information_gap(scaled, factors),
        **_dci(scaled, factors, generator),
    }


def _check(latents: np.ndarray, factors: np.ndarray) -> None:
    if len(latents) < 10 or latents.shape[1] < 2 or factors.shape[1] < 2:
        raise LatentextError(
            "disentanglement needs at least 10 sentences, 2 latent dimensions and 2 factors, "
            f"and has {len(latents)}, {latents.shape[1]} and {factors.shape[1]}; supply more"
        )
    if not np.isfinite(latents).all():
        raise LatentextError("some latents are NaN or infinite; train the model again")


def _mean(accuracies: list[float]) -> float:
    return float(np.mean(accuracies)) if accuracies else math.nan


def _split(n: int, generator: np.random.Generator) -> list[np.ndarray]:
    return np.split(generator.permutation(n), [int(TRAINING_SHARE * n)])


def _grouped_splits(factors: np.ndarray, generator: np.random.Generator) -> Iterator[list[Groups]]:
    """Split sentences before drawing batches, or rare values are memorised and noise scores high."""
    for _ in range(REPEATS):
        parts = _split(len(factors), generator)
        split = [[_same_value(part, column[part]) for column in factors.T] for part in parts]
        if all(all(groups) for groups in split):
            yield split


def _same_value(indices: np.ndarray, values: np.ndarray) -> list[np.ndarray]:
    return [indices[values == value] for value in np.flatnonzero(np.bincount(values) > 1)]


def _examples(
    split: list[Groups], per_factor: int, size: int, generator: np.random.Generator
) -> Iterator[tuple[list[np.ndarray], np.ndarray]]:
    """For training, then testing: batches of up to `size` same-value sentences, and their factors."""
    training = int(TRAINING_SHARE * per_factor)
    for part, count in zip(split, [training, per_factor - training], strict=True):
        batches = []
        for groups in part:
            sizes = np.array([len(group) for group in groups])
            drawn = generator.choice(len(groups), count, p=sizes / sizes.sum())
            batches += [generator.permutation(groups[index])[:size] for index in drawn]
        yield batches, np.repeat(np.arange(len(part)), count)


def _z_diff(latents: np.ndarray, split: list[Groups], generator: np.random.Generator) -> float:
    def difference(batch: np.ndarray) -> np.ndarray:
        half = len(batch) // 2
        return np.abs(latents[batch[:half]] - latents[batch[-half:]]).mean(axis=0)

    training, test = (
        (np.array([difference(batch) for batch in batches]), labels)
        for batches, labels in _examples(split, Z_DIFF_EXAMPLES, 2 * BATCH, generator)
    )
    return float(LogisticRegression(max_iter=1000).fit(*training).score(*test))


def _z_min_var(latents: np.ndarray, split: list[Groups], generator: np.random.Generator) -> float:
    training, (dimensions, labels) = (
        (_steadiest_dimensions(latents, batches), labels)
        for batches, labels in _examples(split, Z_MIN_VAR_EXAMPLES, BATCH, generator)
    )
    votes = np.zeros((latents.shape[1], len(split[0])), int)
    np.add.at(votes, training, 1)
    return float((votes.argmax(axis=1)[dimensions] == labels).mean())


def _steadiest_dimensions(latents: np.ndarray, batches: list[np.ndarray]) -> np.ndarray:
    sizes = np.array([len(batch) for batch in batches])
    entries = (np.repeat(1 / sizes, sizes), np.concatenate(batches), np.r_[0, sizes.cumsum()])
    average = sparse.csr_array(entries, shape=(len(batches), len(latents)))
    return (average @ latents**2 - (average @ latents) ** 2).argmin(axis=1)


def _mutual_information_gap(latents: np.ndarray, factors: np.ndarray) -> float:
    spans = np.ptp(latents, axis=0)
    positions = (latents - latents.min(axis=0)) / np.where(spans > 0, spans, 1)
    binned = np.minimum((positions * BINS).astype(int), BINS - 1).T
    bin_entropies = np.array([_entropy(bins) for bins in binned])
    gaps = []
    for values in factors.T:
        joint = np.array([_entropy(values * BINS + bins) for bins in binned])
        second, first = np.sort(bin_entropies - joint)[-2:]  # mutual information, less the factor's entropy
        gaps.append((first - second) / _entropy(values))
    return float(np.mean(gaps))


def _entropy(codes: np.ndarray) -> float:
    counts = np.bincount(codes)
    shares = counts[counts > 0] / len(codes)
    return float(-shares @ np.log(shares))


def _dci(latents: np.ndarray, factors: np.ndarray, generator: np.random.Generator) -> dict[str, float]:
    training, test = _split(len(latents), generator)
    importances, accuracies = [], []
    for values in factors.T:
        forest = RandomForestClassifier(
            TREES, max_depth=TREE_DEPTH, random_state=int(generator.integers(2**32))
        )
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about having many classes
            forest.fit(latents[training], values[training])
        importances.append(forest.feature_importances_)
        accuracies.append(forest.score(latents[test], values[test]))
    return {
        "disentanglement": _concentration(np.transpose(importances)),
        "completeness": _concentration(np.array(importances)),
        "informativeness": float(np.mean(accuracies)),
    }


def _concentration(importances: np.ndarray) -> float:
    """One minus each row's normalised entropy, weighted by the row's total."""
    used = importances[importances.sum(axis=1) > 0]
    if not len(used):
        return 0.0
    return float(np.average(1 - entropy(used, base=used.shape[1], axis=1), weights=used.sum(axis=1)))
