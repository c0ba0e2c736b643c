import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import geometric_slerp

from latentext.evaluation.geometry.path_scores import shuffled_paths
from latentext.vae import moves


@given(st.integers(0, 10**6))
def test_paths_equal_numpys_line_and_scipys_arc(seed):
    ends = np.random.default_rng(seed).normal(size=(2, 1, 6))
    np.testing.assert_allclose(moves.interpolate(*ends, 10)[0], np.linspace(*ends[:, 0], 11), atol=1e-6)
    ends /= np.linalg.norm(ends, axis=2, keepdims=True)
    arc = geometric_slerp(*ends[:, 0], np.linspace(0, 1, 11))
    np.testing.assert_allclose(moves.interpolate(*ends, 10, spherical=True)[0], arc, atol=1e-6)


def test_ends_with_no_single_arc_get_the_line():
    start = np.array([[1.0, 2.0]])
    for end in (start, -start, 0 * start):
        assert np.array_equal(
            moves.interpolate(start, end, 4, spherical=True), moves.interpolate(start, end, 4)
        )


@given(st.floats(0, 10), st.integers(0, 100))
def test_resampling_stays_within_its_radius(radius, seed):
    centres = np.random.default_rng(seed).normal(size=(3, 8))
    distances = np.linalg.norm(moves.resample(centres, 5, radius, seed) - centres[:, None], axis=2)
    free = np.linalg.norm(moves.normal(5, 8, seed) - centres[:, None], axis=2)
    np.testing.assert_allclose(distances, np.minimum(free, radius), atol=1e-6)


def test_a_sweep_moves_one_dimension():
    assert moves.sweep(np.ones((1, 2)), 3, 2, 1).tolist() == [[[1, -1], [1, 1], [1, 3]]]


def test_the_control_keeps_only_the_ends_of_a_path():
    paths = [[f"{row}-{step}" for step in range(5)] for row in range(3)]
    for path, control in zip(paths, shuffled_paths(paths), strict=True):
        assert [a == b for a, b in zip(path, control, strict=True)] == [True, False, False, False, True]
