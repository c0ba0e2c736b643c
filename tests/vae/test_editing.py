"""The search that follows a source, against every possible draft; and attributes, against scikit-learn."""

import itertools
import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from latentext.vae.description import Blueprint
from latentext.vae.editing import attribute, search
from latentext.vae.editing.attribute import Attribute
from latentext.vae.editing.source import source_words
from latentext.vae.kinds import build_network
from training_support import CPU, settings_of, untrained

texts = st.text("abz é猫,'7", min_size=1, max_size=16).map(lambda text: " ".join(text.split())).filter(bool)


@pytest.fixture(scope="module")
def decoder(tiny):
    parts = {"encoder": tiny("sentence-t5"), "decoder": tiny("llama")}
    return untrained("llamavae", parts, tune_embeddings=False).decoder


@given(texts)
def test_words_spell_their_sentence_and_split_no_character(decoder, text):
    (tokens,) = decoder.tokenize([text])
    first, *others, end = source_words(decoder, tokens, [-1.0] * (len(tokens) + 1))
    assert [
        piece.token for word in (first.opening, *(each.inner for each in others)) for piece in word
    ] == tokens
    for word in (first, *others):
        inner, opening = (decoder.detokenize([piece.token for piece in each]) for each in word)
        assert inner == opening and inner in text
        assert sum(piece.usual for piece in word.inner) == pytest.approx(
            sum(each.usual for each in word.opening)
        )
    assert end.inner[0].token == decoder.end_token


@given(st.lists(texts, min_size=1, max_size=3))
@torch.no_grad()
def test_an_unmoved_meaning_keeps_each_sentence_for_nothing(decoder, sentences):
    meanings = torch.ones(3, len(sentences), 16)
    found = search.follow(decoder, meanings, decoder.tokenize(sentences), search.Prices())
    assert [decoder.detokenize(drafts[0].tokens) for drafts in found] == sentences
    assert max(drafts[0].cost for drafts in found) < 1e-3


@pytest.mark.parametrize("seed", range(4))
@torch.no_grad()
def test_a_wide_search_finds_the_cheapest_of_all_edits(monkeypatch, seed):
    for name, value in {"BEAMS": 999, "MARGIN": 999, "NEW_TOKENS": 9, "MOST_ADDED": 2}.items():
        monkeypatch.setattr(search, name, value)
    torch.manual_seed(seed)
    blueprint = Blueprint(settings_of("aae", write_unknown=False), vocabulary=list("abc"))
    lstm, prices = build_network(blueprint, CPU, torch.float32).decoder, search.Prices(change=0, harmless=0)
    lstm.output.weight *= 30
    lstm.output.bias[lstm.banned_tokens] = -1e9
    meanings, source = 3 * torch.randn(3, 1, 16), [3, 4, 5]

    def scores(meaning, tokens):
        return (-lstm.token_losses(meaning, [list(tokens)])[0]).tolist()

    usual, cheapest = scores(meanings[2], source), {}
    for draft in (each for size in range(6) for each in itertools.product([3, 4, 5], repeat=size)):
        toward, away = (scores(meaning, draft) for meaning in meanings[:2])
        for count in range(max(len(draft) - 2, 0), min(len(draft), 3) + 1):
            for places, kept in itertools.product(
                *(itertools.combinations(range(n), count) for n in (len(draft), 3))
            ):
                origins = dict(zip(places, kept, strict=True)) | {len(draft): 3}
                if all(draft[place] == source[own] for place, own in zip(places, kept, strict=True)):
                    cost = (3 - count) * prices.dropped_word + sum(
                        prices.of_token(toward[at], away[at], usual[origins[at]] if at in origins else None)
                        for at in range(len(draft) + 1)
                    )
                    cheapest[draft] = min(cost, cheapest.get(draft, math.inf))
    best = search.follow(lstm, meanings, [source], prices)[0][0]
    assert best.cost == pytest.approx(min(cheapest.values()), abs=1e-3)
    assert best.cost == pytest.approx(cheapest[best.tokens[:-1]], abs=1e-3)


def test_the_probe_is_the_linear_discriminant(monkeypatch):
    monkeypatch.setattr(attribute, "RIDGE", 0)
    random = np.random.default_rng(0)
    lacking, having = random.normal(size=(2, 20_000, 4)) @ random.normal(size=(4, 4)) + [[[0]], [[1]]]
    found, points = Attribute.between(having, lacking, 3, None), np.concatenate([lacking, having])[:, :3]
    expected = LinearDiscriminantAnalysis().fit(points, np.repeat([0, 1], 20_000)).decision_function(points)
    positions = found.positions(points, points)
    assert np.corrcoef(positions, expected)[0, 1] > 0.9999
    assert positions.reshape(2, -1).mean(axis=1) == pytest.approx([-0.5, 0.5], abs=1e-4)
    assert found.reversed().positions(points, points) == pytest.approx(-positions)
