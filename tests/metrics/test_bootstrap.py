import numpy as np
import pytest
from scipy import stats

from latentext.metrics.bootstrap import interval, mean_interval, paired_p_value, ratio_interval

VALUES = np.random.default_rng(0).normal(size=400)


def test_mean_interval_matches_normal_theory():
    error = stats.sem(VALUES)
    assert mean_interval(VALUES, 1) == pytest.approx(
        stats.norm.interval(0.95, VALUES.mean(), error), abs=error / 4
    )


def test_ratio_interval_matches_scipy():
    lengths = np.random.default_rng(1).integers(1, 30, 400)
    losses = lengths**1.5 + VALUES
    low, high = stats.bootstrap(
        (losses, lengths),
        lambda a, b: a.sum() / b.sum(),
        paired=True,
        method="percentile",
        n_resamples=3000,
        rng=0,
    ).confidence_interval
    assert ratio_interval(losses, lengths, 1) == pytest.approx((low, high), abs=(high - low) / 15)


def test_the_seed_decides():
    assert mean_interval(VALUES, 1) == mean_interval(VALUES, 1) != mean_interval(VALUES, 2)


def test_undefined_results_are_nan():
    undefined = [mean_interval([], 0), mean_interval([1, np.nan], 0), ratio_interval([1], [0], 0)]
    assert np.isnan(undefined).all()
    assert np.isnan(paired_p_value([], [], 0))
    assert interval(lambda indices: 3.0 if indices[0] else None, 2, 0) == (3, 3)


@pytest.mark.parametrize("shift", [0, 0.05, 0.1])
def test_paired_p_value_matches_the_t_test(shift):
    other = VALUES + np.random.default_rng(2).normal(shift, size=400)
    assert paired_p_value(VALUES, other, 0) == pytest.approx(stats.ttest_rel(VALUES, other).pvalue, abs=0.04)


def test_paired_p_value_at_its_extremes():
    assert paired_p_value(VALUES, VALUES, 0) == 1
    assert paired_p_value(VALUES, VALUES + 0.01, 0) == 1 / 1001
    with pytest.raises(ValueError):
        paired_p_value([1, 2], [1], 0)
