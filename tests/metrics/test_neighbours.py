import numpy as np
import pytest

from latentext.evaluation.geometry.path_scores import matched_paths
from latentext.metrics import neighbours


@pytest.mark.parametrize("seed", range(5))
def test_overlap_and_retrieval_equal_brute_force(seed, monkeypatch):
    monkeypatch.setattr(neighbours, "PAIRS_AT_ONCE", 50)
    random = np.random.default_rng(seed)
    texts = [
        " ".join(random.choice(["a", "A", "b", "(", "é", "is", "x-y"], random.integers(1, 6)))
        for _ in range(30)
    ]
    sets = [set(text.lower().split()) for text in texts]
    expected = [max(len(one & other) / len(one | other) for other in sets[10:]) for one in sets[:10]]
    assert neighbours.largest_overlap(texts[:10], texts[10:]) == pytest.approx(expected)
    points = random.normal(size=(30, 4))
    nearest = [max(range(20), key=lambda row: query @ points[10 + row]) for query in points[:10]]
    assert neighbours.retrieve(points[:10], points[10:]).tolist() == nearest


def test_a_matched_path_changes_where_its_own_does_but_through_other_sentences():
    paths = [list("aabbcdd"), list("efghijk"), list("lmnopqr")]
    first, *_ = matched_paths(paths)
    assert first[:2] == ["a", "a"] and first[5:] == ["d", "d"] and first[2] == first[3] != first[4]
    assert not set(first[2:5]) & set(paths[0])
