"""The controls of Tables 2 and 6, on a model whose every answer is known."""

import numpy as np
import pytest

from latentext.evaluation.geometry.paths import held_out_pairs
from latentext.evaluation.reconstruction.outputs import reconstruct
from latentext.interfaces import Likelihood, Posterior
from latentext.metrics.bleu import bleu4_statistics, sentence_bleu1
from latentext.report.tables import table2, table6

TEXTS = [f"w{number}" for number in range(20)]


class Numbering:
    """z is the sentence's number. It can be made to ignore z in decoding or in scoring."""

    def __init__(self, decodes=True, scores=True):
        self.decodes, self.scores = decodes, scores

    def fits(self, texts):
        return [" " not in text for text in texts]

    def posterior(self, texts):
        return Posterior(np.array([[float(text[1:]), 0] for text in texts]), np.zeros((len(texts), 2)))

    def decode(self, latents):
        return [TEXTS[int(z[0]) if self.decodes else 0] for z in latents]

    def score(self, texts, latents):
        right = self.posterior(texts).mean[:, 0] == latents[:, 0]
        return Likelihood(np.where(right & self.scores, 2.0, 6.0), np.full(len(texts), 2))


def row_of(model):
    run = reconstruct(model, ["too long", *TEXTS])
    values = {
        name + suffix: metric(run.references, outputs)
        for name, metric in (("bleu1", sentence_bleu1), ("bleu4", bleu4_statistics))
        for suffix, outputs in (("", run.outputs), ("_shuffled", run.outputs_shuffled))
    }
    row = table2._measured(run, values, 0) | {"encoder": "a", "decoder": "b", "cosine_model": "c"}
    return row, table2._notes(row | {"train_too_long": 3, "near_duplicates": 0}, run, None)


def test_a_perfect_model_beats_its_control():
    row, notes = row_of(Numbering())
    assert [row[key] for key in ("bleu1", "bleu1_shuffled", "loss", "loss_shuffled")] == [1, 0, 1, 3]
    assert (row["kl"], row["active_units"]) == (np.mean(np.arange(20) ** 2) / 2, 1) and row["beats_control"]
    assert notes == [
        "3 training sentences over max_tokens left out",
        "1 test sentences over max_tokens left out",
    ]


@pytest.mark.parametrize("fault", [{"decodes": False}, {"scores": False}])
def test_a_model_that_ignores_z_in_either_way_is_flagged(fault):
    row, notes = row_of(Numbering(**fault))
    assert not row["beats_control"] and "DOES NOT YET BEAT" in notes[0]


def test_a_long_sentence_does_not_shift_the_other_pairs():
    assert held_out_pairs(Numbering(), ["too long", *TEXTS], 3) == [("w1", "w2"), ("w3", "w4")]


def test_undefined_paths_are_counted_and_left_out_of_the_mean():
    keys = ("smoothness", "distinct_sentences", "largest_step_share")
    paths = [dict(zip(keys, values, strict=True)) for values in [(1, 2, 1), (0.5, 6, 0.2), (None, 1, None)]]
    paths = [path | {"steadiness": None} for path in paths]
    row = table6._measured(
        {"paths": paths, "control": paths[1:], "matched": paths[1:], "spherical": False}, 0
    )
    assert row["matched_gain"] == 0.5
    assert [row[key] for key in (*keys, "undefined_paths", "smoothness_shuffled")] == [0.75, 3, 0.6, 1, 0.5]
