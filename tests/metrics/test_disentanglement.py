import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from latentext.errors import LatentextError
from latentext.metrics.disentanglement import disentanglement_scores

generator = np.random.default_rng(0)
FACTORS = generator.integers(4, size=(800, 4))
ALIGNED = FACTORS + generator.normal(0, 0.02, FACTORS.shape)
NOISE = generator.normal(size=(800, 48))


def test_aligned_latents_score_high_beside_unused_dimensions():
    scores = disentanglement_scores(np.c_[ALIGNED, np.ones(800)], FACTORS, 0)
    assert min(scores["z_diff"], scores["z_min_var"], scores["mig"], scores["informativeness"]) > 0.97
    # Each split sees a random subset of the dimensions, so the forest's two scores stay well below 1.
    assert min(scores["disentanglement"], scores["completeness"]) > 0.5


def test_rotation_keeps_the_information_and_loses_the_axes():
    rotation = np.linalg.qr(np.ones((4, 4)) - 2 * np.eye(4))[0]  # mixes all four factors equally
    scores = disentanglement_scores(ALIGNED @ rotation, FACTORS, 0)
    assert scores["informativeness"] > 0.7
    assert max(scores["mig"], scores["disentanglement"], scores["completeness"]) < 0.05
    assert scores["z_min_var"] < 0.45


@pytest.mark.parametrize("values", [4, 30])
def test_noise_scores_at_chance_even_when_values_are_rare(values):
    scores = disentanglement_scores(NOISE, np.random.default_rng(1).integers(values, size=(800, 4)), 0)
    assert [scores["z_diff"], scores["z_min_var"]] == pytest.approx([0.25, 0.25], abs=0.1)
    assert scores["informativeness"] == pytest.approx(1 / values, abs=0.06)
    assert max(scores["mig"], scores["disentanglement"], scores["completeness"]) < 0.06


def test_mig_equals_scikit_learn_and_the_seed_decides():
    latents, factors = (ALIGNED + NOISE[:, :4])[:200], FACTORS[:200, :2]
    binned = [np.digitize(column, np.histogram_bin_edges(column, 20)[:-1]) for column in latents.T]
    information = np.sort([[mutual_info_score(values, bins) for bins in binned] for values in factors.T])
    gaps = (information[:, -1] - information[:, -2]) / [entropy(np.bincount(values)) for values in factors.T]
    scores = disentanglement_scores(latents, factors, 0)
    assert scores["mig"] == pytest.approx(gaps.mean())
    assert (
        scores
        == disentanglement_scores(latents, 10 * factors - 5, 0)
        != disentanglement_scores(latents, factors, 1)
    )


def test_collapsed_latents_and_unshared_values_are_defined():
    scores = disentanglement_scores(np.zeros((30, 3)), np.c_[np.arange(30), FACTORS[:30, 0]], 0)
    assert np.isnan([scores["z_diff"], scores["z_min_var"]]).all()
    assert scores["mig"] == scores["disentanglement"] == scores["completeness"] == 0


@pytest.mark.parametrize(
    ("latents", "factors", "message"),
    [
        (ALIGNED, FACTORS[:, :1], "2 factors"),
        (ALIGNED * np.nan, FACTORS, "NaN"),
    ],
)
def test_unusable_input_is_named(latents, factors, message):
    with pytest.raises(LatentextError, match=message):
        disentanglement_scores(latents, factors, 0)
