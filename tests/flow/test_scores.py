import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from latentext.data.dictionary import Dictionary, Entry
from latentext.evaluation.definitions import control_answers
from latentext.flow.ridge import PENALTIES, fit_ridge
from latentext.metrics.codwoe import lemma_bleu, sense_bleu, vector_scores
from latentext.report.tables.definitions import _measured, _notes, _published
from workflow_support import ROOT


def golden(track):
    return json.loads((ROOT / f"tests/golden/codwoe_{track}.json").read_text(encoding="utf-8"))


def test_bleu_equals_the_official_scorers():
    expected = golden("defmod")
    gold, submitted = ([item["gloss"] for item in expected[part]] for part in ("reference", "submission"))
    lemmas = [(item["word"], item["pos"]) for item in expected["reference"]]
    for name, scores in [
        ("sense", sense_bleu(gold, submitted)),
        ("lemma", lemma_bleu(gold, submitted, lemmas)),
    ]:
        close = {"abs": expected["absolute_tolerance"]}
        assert scores == pytest.approx([item[f"{name}_bleu"] for item in expected["per_item"]], **close)
        assert scores.mean() == pytest.approx(expected["scores"][f"BLEU_{name}_en"], **close)


@pytest.mark.parametrize("kind", ["sgns", "char", "electra"])
def test_vector_scores_equal_the_official_scorers(kind):
    expected = golden("revdict")
    scores = vector_scores(
        *(np.float32([item[kind] for item in expected[part]]) for part in ("reference", "submission"))
    )
    for ours, theirs in {"mse": "MSE", "cosine": "cos", "rank": "rnk"}.items():
        official = expected["scores"][f"{theirs}_en_{kind}"]
        assert scores[ours].mean() == pytest.approx(official, abs=expected["absolute_tolerance"])


@given(st.integers(0, 10**6))
def test_ridge_equals_scikit_learns_best_on_validation(seed):
    random = np.random.default_rng(seed)
    inputs = random.normal(3, 2, size=(40, 5))
    targets = inputs @ random.normal(size=(5, 3)) + random.normal(0, 5, size=(40, 3))
    train, validation = np.arange(30), np.arange(30, 40)
    unit = inputs[train].var(axis=0).mean() * len(train)
    fits = [Ridge(penalty * unit).fit(inputs[train], targets[train]) for penalty in PENALTIES]
    best = min(fits, key=lambda fit: np.square(fit.predict(inputs[validation]) - targets[validation]).sum())
    np.testing.assert_allclose(
        fit_ridge(inputs, targets, train, validation)(inputs), best.predict(inputs), atol=1e-4
    )


def test_controls_use_only_the_splits_trained_on():
    entries = [
        Entry(str(row), None, None, f"gloss {row}", split)
        for row, split in enumerate(["train", "test", "test"])
    ]
    dictionary = Dictionary("", entries, {"sgns": np.float32([[0, 3], [3, 0], [3, 3]])}, {}, {})
    shuffled, constant, mean = control_answers(dictionary, ["train"], "or")
    assert (shuffled["glosses"], constant["glosses"]) == (["gloss 2", "gloss 1"], ["or", "or"])
    assert mean["scores"]["mse"] == [9, 4.5]
    assert list(control_answers(dictionary, ["train", "test"], "or"))[2]["scores"]["mse"] == [2.5, 1]


@pytest.mark.parametrize(("gain", "beats"), [(0.1, True), (0.0, False), (-0.1, False)])
def test_definitions_must_beat_their_shuffled_control(gain, beats):
    control = np.random.default_rng(0).uniform(0.5, 1, 30)
    scores = {"distance": control - gain, "distance_shuffled": control, "sense_bleu": control}
    row = _measured(scores, 0) | {"flow": "paper"}
    assert row["moverscore"] - row["moverscore_shuffled"] == pytest.approx(gain)
    assert row["moverscore_inverse"] == pytest.approx(np.mean(1 / (1 + control - gain)))
    assert any("DO NOT YET BEAT" in note for note in _notes(row, {})) != beats


def test_published_values_stand_beside_the_official_data_only():
    row = {
        "model": "llamavae",
        "flow": "paper",
        "vectors": "sgns",
        "data": "CODWOE (en), scored on its dev split",
    }
    assert _published("table8", row)["published_rank"] == 0.2235
    assert _published("table8", row | {"data": "WordNet"})["published_rank"] is None
