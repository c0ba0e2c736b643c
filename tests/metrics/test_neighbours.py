import numpy as np
import pytest

from latentext.evaluation.geometry.path_scores import matched_paths
from latentext.metrics import neighbours


@pytest.mark.parametrize("seed", range(5))
def test_retrieval_equals_brute_force(seed, monkeypatch):
    monkeypatch.setattr(neighbours, "PAIRS_AT_ONCE", 50)
    random = np.random.default_rng(seed)
    points = random.normal(size=(30, 4))
    nearest = [max(range(20), key=lambda row: query @ points[10 + row]) for query in points[:10]]
    assert neighbours.retrieve(points[:10], points[10:]).tolist() == nearest


def test_a_matched_path_changes_where_its_own_does_but_through_other_sentences():
    paths = [list("aabbcdd"), list("efghijk"), list("lmnopqr")]
    first, *_ = matched_paths(paths)
    assert first[:2] == ["a", "a"] and first[5:] == ["d", "d"] and first[2] == first[3] != first[4]
    assert not set(first[2:5]) & set(paths[0])
