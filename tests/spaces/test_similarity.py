import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cosine
from scipy.stats import pearsonr, spearmanr

from latentext.data.tasks import Example, Task
from latentext.errors import LatentextError
from latentext.evaluation.spaces.task_vectors import KnownVectors
from latentext.metrics.correlation import spearman_of_rows
from spaces.support import HashedWords, score


def pairs(*examples):
    return Task("mine", "similarity", {"test": [Example(each[:2], *each[2:]) for each in examples]})


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=20), st.integers(0, 99))
def test_spearman_of_a_resample_with_ties(values, seed):
    first, second = np.array(values).T
    rows = np.random.default_rng(seed).integers(len(values), size=len(values))
    defined = np.ptp(first[rows]) and np.ptp(second[rows])
    wanted = spearmanr(first[rows], second[rows])[0] if defined else None
    assert spearman_of_rows(first, second)(rows) == pytest.approx(wanted)


def test_concatenated_and_weighted_scores_are_scipys():
    generator = np.random.default_rng(0)
    vectors = generator.normal(size=(400, 4))
    cosines = np.array([1 - cosine(vectors[row], vectors[row + 200]) for row in range(200)])
    gold = cosines + generator.normal(scale=0.3, size=200) + 2 * (np.arange(200) < 50)
    task = pairs(*((str(row), str(row + 200), gold[row], "a" if row < 50 else "b") for row in range(200)))
    values = score(task, KnownVectors(list(map(str, range(400))), vectors)).values
    for name, statistic in (("spearman", spearmanr), ("pearson", pearsonr)):
        assert values[name] == pytest.approx(100 * statistic(cosines, gold)[0])
        weighted = 25 * statistic(cosines[:50], gold[:50])[0] + 75 * statistic(cosines[50:], gold[50:])[0]
        assert values[f"{name}_weighted"] == pytest.approx(weighted)
    for name in ("spearman", "spearman_weighted"):
        assert (
            abs(values[f"{name}_shuffled"])
            < 20
            < values[f"{name}_low"]
            < values[name]
            < values[f"{name}_high"]
        )


def test_an_empty_sentence_has_cosine_zero_and_is_counted():
    encoder = KnownVectors(["", "up", "down"], np.array([[0.0], [1.0], [-2.0]]))
    scores = score(pairs(("up", "down", 1.0), ("", "up", 2.0), ("up", "up", 3.0)), encoder)
    assert scores.values["pearson"] == pytest.approx(100)
    assert scores.notes == ["examples with an empty sentence: 1", "examples with a zero vector: 1"]


@pytest.mark.parametrize(
    ("examples", "reason"),
    [
        ([("a", "b", 1.0), ("a", "c", 1.0)], "all gold scores are equal"),
        ([("a", "b", 1.0)], "all gold scores are equal"),
        ([("a b", "a b", 1.0), ("c", "c", 2.0), ("d e f", "d e f", 3.0)], "all predictions are equal"),
        ([("", "", 1.0), ("", "a", 2.0)], "all predictions are equal"),
    ],
)
def test_an_undefined_correlation_is_empty_with_its_reason(examples, reason):
    scores = score(pairs(*examples), HashedWords())
    assert scores.values["spearman"] is scores.values["spearman_low"] is scores.values["pearson"] is None
    assert scores.notes[0] == f"no correlation: {reason}"


def test_a_constant_subset_empties_only_the_weighted_mean():
    task = pairs(("a", "a", 5.0, "x"), ("a", "b", 1.0, "x"), ("c", "d", 2.0, "y"), ("c", "e", 2.0, "y"))
    scores = score(task, HashedWords())
    assert scores.values["spearman"] > 0
    assert scores.values["spearman_weighted"] is None
    assert scores.notes[0].startswith("no weighted mean")


def test_nan_vectors_are_refused():
    with pytest.raises(LatentextError, match="mine: the vector of 'b' holds NaN"):
        score(pairs(("a", "b", 1.0)), KnownVectors(["a", "b"], np.array([[1.0], [np.nan]])))
