import pytest

from latentext.report.tables.seeds import over_seeds


def test_seeds_give_a_mean_and_a_sample_deviation():
    results = [
        {"model": "a", "values": {"aer": 10.0}, "notes": ["one"]},
        {"model": "b", "values": {"aer": 5.0}},
        {"model": "a", "values": {"aer": 14.0}, "notes": ["one", "two"]},
        {"model": "c", "values": {"aer": None}},
        {"model": "c", "values": {"aer": 1.0}},
    ]
    rows = over_seeds(results, ["model"], ["aer", "aer_std"], "small")
    assert [(row["aer"], row["aer_std"], row["seeds"]) for row in rows] == [
        (12, pytest.approx(8**0.5), 2),
        (5, None, 1),
        (None, None, 2),
    ]
    assert rows[0]["notes"] == "small; one; two"
