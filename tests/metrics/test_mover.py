import json
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from transformers import BertConfig, BertModel, BertTokenizer

from latentext.errors import LatentextError
from latentext.metrics.mover import MoverDistance, mover_scores
from latentext.metrics.smoothness import path_scores
from latentext.storage.backbones import fetch

GOLDEN = json.loads((Path(__file__).parents[1] / "golden" / "moverscore.json").read_text(encoding="utf-8"))
WORDS = ["a", "dog", "cat", "run", "far"]
VECTORS = dict(zip(WORDS, np.random.default_rng(0).normal(size=(5, 4)), strict=True))


def sentences(min_size):
    return st.lists(st.sampled_from(WORDS), min_size=min_size, max_size=6).map(" ".join)


def linear_programme(source, target):
    source, target = (side / np.linalg.norm(side, axis=1, keepdims=True) for side in (source, target))
    n, m = len(source), len(target)
    costs = np.linalg.norm(source[:, None] - target[None], axis=2)
    marginals = np.vstack([np.kron(np.eye(n), np.ones(m)), np.kron(np.ones(n), np.eye(m))])
    return linprog(costs.ravel(), A_eq=marginals, b_eq=[1 / n] * n + [1 / m] * m).fun


def static_solution(first, second):
    return linear_programme(*(np.array([VECTORS[word] for word in text.split()]) for text in (first, second)))


@pytest.fixture
def tiny_bert(tmp_path):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##s", ".", *WORDS]
    BertTokenizer({piece: index for index, piece in enumerate(pieces)}).save_pretrained(tmp_path)
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=12, max_position_embeddings=16, **sizes)).save_pretrained(tmp_path)
    return tmp_path


@pytest.mark.slow
def test_both_scales_meet_the_official_scorer(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    try:
        folder = fetch(f"{GOLDEN['model']}@{GOLDEN['model_revision']}").folder()
    except LatentextError as error:
        pytest.skip(str(error))
    pairs = GOLDEN["pairs"]
    distances = MoverDistance.contextual(folder).distances(
        [pair["reference"] for pair in pairs], [pair["hypothesis"] for pair in pairs]
    )
    for scale in ["one_minus_d", "inverse_one_plus_d"]:
        expected = [pair[scale] for pair in pairs]
        assert mover_scores(distances)[scale] == pytest.approx(expected, abs=GOLDEN["absolute_tolerance"])


@given(sentences(1), sentences(1))
def test_transport_equals_a_linear_programme(first, second):
    assert MoverDistance.static(VECTORS)(first, second) == pytest.approx(
        static_solution(first, second), abs=1e-6
    )


def test_smoothness_equals_a_linear_programme():
    path = ["a dog", "a dog", "a dog run", "cat run far", "a cat"]
    expected = static_solution(path[0], path[-1]) / sum(map(static_solution, path, path[1:]))
    assert path_scores(path, MoverDistance.static(VECTORS)).smoothness == pytest.approx(expected, abs=1e-6)


@given(sentences(0), sentences(0), sentences(0))
def test_it_is_a_metric_even_with_empty_sentences(a, b, c):
    distance = MoverDistance.static(VECTORS)
    assert distance(a, b) == pytest.approx(distance(b, a))
    assert distance(a, c) <= distance(a, b) + distance(b, c) + 1e-6


def test_unknown_words_and_case():
    distance = MoverDistance.static(VECTORS)
    assert [distance("zebra", "a dog"), distance("zebra", ""), distance("A Dog zebra", "a dog")] == [1, 0, 0]


def test_contextual_distance_drops_continuations_and_punctuation(tiny_bert):
    tokenizer, model = BertTokenizer.from_pretrained(tiny_bert), BertModel.from_pretrained(tiny_bert)
    dogs, empty = (
        model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].detach().numpy()
        for text in ["a dogs run .", ""]
    )
    expected = linear_programme(dogs[[0, 1, 2, 4, 6]], empty)
    assert MoverDistance.contextual(tiny_bert)("a dogs run .", "") == pytest.approx(expected, abs=1e-6)


def test_batches_do_not_change_distances(tiny_bert):
    firsts, seconds = ["a dog", "a cat", "dogs run far ."], ["run", "far far", "a dog"]
    alone = [MoverDistance.contextual(tiny_bert)(*pair) for pair in zip(firsts, seconds, strict=True)]
    assert MoverDistance.contextual(tiny_bert).distances(firsts, seconds) == pytest.approx(alone, abs=1e-6)


def test_each_sentence_is_embedded_once():
    embedded = []

    def embed(texts):
        embedded.extend(texts)
        return [VECTORS[text][None] for text in texts]

    distance = MoverDistance(embed)
    distance.distances(["a", "a", "dog"], ["dog", "cat", "a"])
    distance("cat", "run")
    assert embedded == ["a", "dog", "cat", "run"]


def test_a_long_sentence_is_refused(tiny_bert):
    with pytest.raises(LatentextError, match=r"17 tokens .* reads 16"):
        MoverDistance.contextual(tiny_bert)("dog " * 15, "cat")


def test_a_model_without_its_tokenizer_is_refused(tiny_bert):
    for path in tiny_bert.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(LatentextError, match="tokenizer"):
        MoverDistance.contextual(tiny_bert)
