"""What an aligner tells besides links, and the files that people bring."""

import json
from pathlib import Path

import numpy as np
import pytest

import latentext
from latentext.align.settings import CountSettings, SimilaritySettings
from latentext.data.readers.links import read_links
from latentext.data.readers.parallel import pair_line, read_pairs
from latentext.storage.backbones import fetch
from parallel_support import cipher

CASES = Path(__file__).with_name("cases")
GOLD = cipher(200)
TEXT = "".join(map(pair_line, GOLD.pairs)).encode()


@pytest.fixture(scope="module")
def aligner():
    return latentext.train_aligner(GOLD.pairs)


def test_sentence_tags_are_no_words(command, tmp_path):
    links = "\n".join(command("align", CASES / "tagged.en", CASES / "tagged.de")[1]).encode()
    assert command("score", "aer", CASES / "tagged.wa", "-", given=links)[1][0] == "aer\t0.00"
    (tmp_path / "text").write_text(
        '<seg id="1">a < b</seg> ||| <S snum=1> c </S>\n<b>d</b> ||| <s snum=2> e\n'
    )
    assert list(read_pairs(tmp_path / "text")) == [(["a", "<", "b"], ["c"]), (["<b>d</b>"], ["e"])]
    (tmp_path / "text").write_text("<s> a </s> ||| <s> b </s>\n")
    with pytest.raises(latentext.LatentextError, match="line 1: <s> would count as a word"):
        next(read_pairs(tmp_path / "text"))


def test_rwths_layout(command, tmp_path):
    assert command("score", "aer", CASES / "rwth.gold", CASES / "rwth.links")[1][0] == "aer\t0.00"
    (tmp_path / "gold").write_text("SENT: 0\nSENT: 1\nP 0 2\nSENT: 2\n")
    assert read_links(tmp_path / "gold").annotations() == [(set(), set()), (set(), {(0, 2)}), (set(), set())]
    (tmp_path / "gold").write_text("SENT: 0\nS 0 0\nSENT: 0\n")
    with pytest.raises(latentext.LatentextError, match="line 3"):
        read_links(tmp_path / "gold")


def test_confidences_are_the_posteriors_that_the_table_implies():
    aligner = latentext.train_aligner([("a b", "x y"), ("a c", "x z"), ("b c", "y z w")], "ibm1")
    table, (found,) = aligner.translations(least=1e-9), aligner.details([("a b", "x")])
    (alone,) = aligner.details([("a", "x")])
    null = table["a"]["x"] / alone.confidences[0] - table["a"]["x"]
    wanted = table["a"]["x"] / (null + table["a"]["x"] + table["b"]["x"])
    assert found.links == [(0, 0)] and found.confidences == pytest.approx([wanted], abs=1e-3)
    assert sum(table["b"].values()) == pytest.approx(1) and next(iter(table["b"])) == "y"


@pytest.mark.parametrize("model", ["joint-hmm", "ibm1"])
def test_a_threshold_keeps_exactly_the_links_that_reach_it(model):
    aligner, pairs = latentext.train_aligner(GOLD.pairs[:8], model), GOLD.pairs[8:60]
    loose, strict = aligner.details(pairs, threshold=0.01), aligner.align(pairs, threshold=0.7)
    assert strict == [
        [link for link, value in zip(each.links, each.confidences, strict=True) if value >= 0.7]
        for each in loose
    ]
    assert 0 < sum(map(len, strict)) < sum(len(each.links) for each in loose)
    with pytest.raises(latentext.LatentextError, match="above 0 and below 1"):
        aligner.align(pairs, threshold=50)


def test_mismatched_pairs_score_lowest(aligner):
    mismatched = [(GOLD.pairs[row][0], GOLD.pairs[row + 1][1]) for row in range(20)]
    scores = [each.score for each in aligner.details(GOLD.pairs[:20] + mismatched)]
    assert max(scores[20:]) < min(scores[:20]) <= 1


def test_every_kind_of_output(command, aligner, tmp_path, monkeypatch):
    monkeypatch.setattr("latentext.align.links.PAIRS_AT_ONCE", 7)
    given = TEXT + b"W3 w9 ||| tw9 TW3\n"

    def last(*options):
        status, lines, _ = command("align", "-", *options, given=given)
        assert status == 0 and len(lines) == 201
        return lines[-1]

    assert last("--words") == "W3<sep>TW3 w9<sep>tw9"
    found = json.loads(last("--json"))
    (one, other), score = found.pop("confidences"), found.pop("score")
    assert found == {"links": [[0, 1], [1, 0]], "words": [["W3", "TW3"], ["w9", "tw9"]]}
    assert min(one, other) > 0.9 and score == pytest.approx((one + other) / 3, abs=1e-3)
    assert (
        last("--confidences", "--scores", "--symmetrize", "grow-diag")
        == f"0-1:{one:.3f} 1-0:{other:.3f} ||| {score:.4f}"
    )
    last("--table", tmp_path / "table", "-r")
    assert "tw3\tw3\t1" in (tmp_path / "table").read_text().splitlines()
    assert aligner.translations()["w3"] == pytest.approx({"tw3": 1}, abs=1e-3)
    (tmp_path / "links").write_text(last("--confidences", "--scores"))
    assert read_links(tmp_path / "links").annotations()[0].sure == {(0, 1), (1, 0)}


class SpellingEncoder:
    """Words are alike if they are the same but for a leading t."""

    def __init__(self, *_):
        self.vectors = {}

    def words(self, sentences):
        random = np.random.default_rng(len(self.vectors))
        for word in (word.removeprefix("t") for words in sentences for word in words):
            self.vectors.setdefault(word, random.normal(size=200) + 3)
        return [np.array([[self.vectors[word.removeprefix("t")]] for word in words]) for words in sentences]


@pytest.mark.parametrize("model", ["bert", "joint-hmm-bert"])
def test_on_little_text_the_encoder_decides_and_sees_the_case(tiny, monkeypatch, model):
    monkeypatch.setattr("latentext.align.counts.similarity.HubWords", SpellingEncoder)
    pairs = [("a A b c", "tc tb tA ta"), ("d e", "te td")]
    aligner = latentext.train_aligner(pairs if model != "bert" else [], model, tiny("bert").path)
    assert aligner.align(pairs) == [[(0, 3), (1, 2), (2, 1), (3, 0)], [(0, 1), (1, 0)]]


def test_the_table_has_more_say_with_more_text(tiny, monkeypatch, tmp_path):
    monkeypatch.setattr("latentext.align.counts.similarity.HubWords", SpellingEncoder)
    monkeypatch.setattr("latentext.align.counts.similarity.WEIGHT", 0)
    confidences = []
    for copies in (1, 10, 100):
        latentext.train_aligner(GOLD.pairs * copies, "joint-hmm-bert", tiny("bert").path).save(
            tmp_path / f"{copies}"
        )
        (found,) = latentext.load_aligner(tmp_path / f"{copies}").details(
            [("w1 w2", "tw2 tw1")], threshold=0.01
        )
        confidences.append(dict(zip(found.links, found.confidences, strict=True)).get((1, 0), 0))
    assert confidences[0] < confidences[1] < confidences[2] and confidences[2] > 0.5


def test_the_encoder_alone_from_the_command_line(command, tiny, tmp_path):
    options, given = ["--model", "bert", "--encoder", tiny("bert").path], b"one two red ||| one two red\n"
    assert command("align", "-", *options, "--save", tmp_path, given=given)[1] == ["0-0 1-1 2-2"]
    assert command("align", "-", "--model", tmp_path, given=given)[1] == ["0-0 1-1 2-2"]
    assert "no table" in command("align", "-", *options, "--table", tmp_path / "table", given=given)[0]
    assert "uses no encoder" in command("align", "-", "--model", "hmm", *options[2:], given=given)[0]


def test_a_fixed_weight_keeps_its_layer_and_neutral_cosine():
    for given, wanted in [({"weight": 5}, (8, 5, 0.6)), ({"neutral": 0.4, "layer": 2}, (2, 20, 0.4))]:
        settings = CountSettings(kind="hmm", similarity=given)
        similarity = settings.similarity
        assert (
            similarity.layer,
            similarity.weight,
            similarity.neutral,
        ) == wanted and not settings.encoder_leads


@pytest.mark.slow
def test_multilingual_bert_aligns_three_pairs(command):
    try:
        fetch(SimilaritySettings().model, offline=True)
    except latentext.LatentextError:
        pytest.skip("needs multilingual BERT in the Hugging Face cache")
    links = "\n".join(command("align", CASES / "few-pairs.txt", "--model", "joint-hmm-bert")[1]).encode()
    (scores,) = command("score", "aer", CASES / "few-pairs.gold", "-", "--json", given=links)[1]
    assert json.loads(scores)["predicted_and_sure"] >= 15
