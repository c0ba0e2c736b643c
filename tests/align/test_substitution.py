import json

import numpy as np
import pytest

from latentext.data.readers.substitution import Item, read_items
from latentext.errors import LatentextError
from latentext.evaluation.words.substitution import candidate_scores, score_at_random
from latentext.interfaces import WordStates
from latentext.metrics.gap import gap, is_single_word
from workflow_support import ROOT

GOLDEN = json.loads((ROOT / "tests/golden/gap.json").read_text())


@pytest.mark.parametrize("variant", ["no_mwe", "with_mwe"])
def test_gap_equals_the_official_scorers(variant):
    def entries(parts, kind):
        split = [part.rpartition(" ") for part in parts if part]
        return {
            word: kind(value) for word, _, value in split if variant == "with_mwe" or is_single_word(word)
        }

    found = {}
    for gold_line, ranking_line in zip(GOLDEN["gold_lines"], GOLDEN["ranking_lines"], strict=True):
        name, gold = gold_line.split(" :: ")
        gold, scores = entries(gold.split(";"), int), entries(ranking_line.split("\t")[2:], float)
        if gold:
            found[name] = gap(list(scores), scores.values(), gold)
    assert found == pytest.approx(
        GOLDEN["expected"][variant]["per_instance"], abs=GOLDEN["absolute_tolerance"]
    )


def test_the_whole_test_set_gives_the_official_figures(real_data):
    names = ("lst_test.preprocessed", "lst_test.gold", "lst.gold.candidates")
    items, check = (
        read_items(*(real_data / "lexsub" / name for name in names), "latin-1"),
        GOLDEN["full_data_check"],
    )
    tied = np.mean([gap(item.candidates, [0] * len(item.candidates), item.gold) for item in items])
    assert len(items) == check["instances_scored"]
    assert tied == pytest.approx(check["all_scores_tied_in_candidate_file_order"], abs=1e-9)
    low, high = check["random_scores_range"]
    assert low < score_at_random({"test": items}, 0).values["gap"] / 100 < high


class Spelled:
    """A word "M,V" is a Gaussian with mean (M, 1) and log-variance V."""

    def encode_words(self, sentences):
        numbers = [np.array([word.split(",") for word in words], dtype=float) for words in sentences]
        return [WordStates(np.c_[each[:, 0], np.ones(len(each))], each[:, [1, 1]]) for each in numbers]


def test_kl_runs_from_the_word_to_its_candidates():
    items = [Item(["9,9", "0,0"], 1, ["0,1", "0,-1", "2,0"], {}), Item(["1,0"], 0, ["1,0"], {})]
    scores = candidate_scores(Spelled(), items)
    assert scores["kl"][0] == pytest.approx([-1 / np.e, 2 - np.e, -2], abs=1e-4)
    assert scores["cosine"][0] == pytest.approx([1, 1, 5**-0.5], abs=1e-4)
    assert scores["kl"][1].tolist() == [0]


@pytest.mark.parametrize(
    ("sentence", "gold", "message"),
    [
        ("cat.n\t1\t5\tthe cat", "cat.n 1 :: dog 1;", "line 1: write lemma.pos"),
        ("dog.n\t1\t1\tthe dog", "dog.n 1 :: cat 1;", "lacks 'dog.n'"),
        ("cat.n\t1\t1\tthe cat", "cat.n 1 :: dog;", "line 1: write 'lemma.pos ID"),
        ("cat.n\t1\t1\tthe cat", "cat.n 2 :: dog 1;", "check lemmas and IDs"),
    ],
)
def test_bad_files_are_named(tmp_path, sentence, gold, message):
    for name, text in {"s": sentence, "g": gold, "c": "cat.n::dog;cow"}.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(LatentextError, match=message):
        read_items(*(tmp_path / name for name in "sgc"))
