import pytest
from hypothesis import given
from hypothesis import strategies as st

from latentext.metrics.smoothness import PathScores, path_scores


def along_a_line(first, second):
    return abs(int(first) - int(second))


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("01234", PathScores(1, 5, 0.25, 1)),
        ("00044", PathScores(1, 2, 1, 0)),
        ("0312", PathScores(2 / 6, 4, 0.5, pytest.approx(1 - (5 / 12 + 1 / 6) / (2 / 3)))),
        ("030", PathScores(0, 2, 0.5, None)),
        ("777", PathScores(None, 1, None, None)),
        ("7", PathScores(None, 1, None, None)),
    ],
)
def test_known_paths(path, expected):
    assert path_scores(list(path), along_a_line) == expected


@given(st.lists(st.sampled_from("0123456789"), min_size=2).filter(lambda path: len(set(path)) > 1))
def test_scores_are_bounded_and_ignore_direction(path):
    scores = path_scores(path, along_a_line)
    assert 0 <= scores.smoothness <= 1
    assert scores.steadiness is None or scores.steadiness <= 1
    assert vars(scores) == pytest.approx(vars(path_scores(path[::-1], along_a_line)))
