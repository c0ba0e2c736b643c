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
        inner, opening = (decoder.detokenize([piece.token for piece in each]) for each in word[:2])
        assert inner == opening and inner in text
        assert sum(piece.usual for piece in word.inner) == pytest.approx(
            sum(each.usual for each in word.opening)
        )
    assert end.inner[0].token == decoder.end_token


@given(st.lists(texts, min_size=1, max_size=3))
@torch.no_grad()
def test_without_a_cue_each_sentence_is_kept_for_nothing(decoder, sentences):
    meanings = torch.ones(len(sentences), 16)
    sources = [
        source_words(decoder, tokens, [-1.0] * (len(tokens) + 1)) for tokens in decoder.tokenize(sentences)
    ]
    found = search.follow(decoder, meanings, -meanings, sources)
    assert [(decoder.detokenize(best.tokens), best.cost) for best, *_ in found] == [
        (each, 0) for each in sentences
    ]


def cost_of(draft, origins, words, toward, away):
    """`origins` has the source's word for each kept token of the draft, and for its end."""
    cost, place, since, new = 0, 0, search.SCOPE, False
    for at, token in enumerate([*draft, None]):
        if at not in origins:
            if token == words[place].inner[0].token:
                return math.inf  # that would be keeping it
            cost, since, new = cost + search.price_of_new(toward[at], away[at], not new), 0, True
            continue
        if dropped := words[place : origins[at]]:
            cost += search.CHANGE * (not new) + sum(search.DROPPED_WORD * (1 - word.cue) for word in dropped)
            since = 0
        word = words[origins[at]]
        cost += search.price_of_kept(toward[at], away[at], word.inner[0].usual, word.cue, since)
        place, since, new = origins[at] + 1, since + 1, False
    return cost


@pytest.mark.parametrize("seed", range(4))
@torch.no_grad()
def test_a_wide_search_finds_the_cheapest_of_all_edits(monkeypatch, seed):
    for name, value in {"BEAMS": 999, "MARGIN": 999, "NEW_TOKENS": 9, "MOST_ADDED": 2}.items():
        monkeypatch.setattr(search, name, value)
    torch.manual_seed(seed)
    blueprint = Blueprint(settings_of("aae", write_unknown=False), vocabulary=list("abc"))
    lstm, source, cheapest = build_network(blueprint, CPU, torch.float32).decoder, [3, 4, 5], {}
    lstm.output.weight *= 30
    lstm.output.bias[lstm.banned_tokens] = -1e9
    meanings, cues = 3 * torch.randn(2, 1, 16), np.roll([1, 0.6, 0], seed).tolist()
    words = source_words(lstm, source, [-1.0] * 4)
    words = [word._replace(cue=cue) for word, cue in zip(words, [*cues, 0], strict=True)]
    for draft in (each for size in range(6) for each in itertools.product(source, repeat=size)):
        scores = [(-lstm.token_losses(meaning, [list(draft)])[0]).tolist() for meaning in meanings]
        for count in range(max(len(draft) - 2, 0), min(len(draft), 3) + 1):
            for places, kept in itertools.product(
                *(itertools.combinations(range(n), count) for n in (len(draft), 3))
            ):
                if [draft[place] for place in places] == [source[own] for own in kept]:
                    origins = dict(zip(places, kept, strict=True)) | {len(draft): 3}
                    cheapest[draft] = min(
                        cost_of(draft, origins, words, *scores), cheapest.get(draft, math.inf)
                    )
    best = search.follow(lstm, *meanings, [words])[0][0]
    assert best.cost == pytest.approx(min(cheapest.values()), abs=1e-3)
    assert best.cost == pytest.approx(cheapest[best.tokens[:-1]], abs=1e-3)


def test_the_probe_is_the_linear_discriminant(monkeypatch):
    monkeypatch.setattr(attribute, "RIDGE", 0)
    random = np.random.default_rng(0)
    lacking, having = random.normal(size=(2, 20_000, 4)) @ random.normal(size=(4, 4)) + [[[0]], [[1]]]
    found, points = Attribute.between(having, lacking, 3, None), np.concatenate([lacking, having])[:, :3]
    expected = LinearDiscriminantAnalysis().fit(points, np.repeat([0, 1], 20_000)).decision_function(points)
    positions = found.readings(points) - found.middles(points)
    assert np.corrcoef(positions, expected)[0, 1] > 0.9999
    assert positions.reshape(2, -1).mean(axis=1) == pytest.approx([-0.5, 0.5], abs=1e-4)
    assert found.reversed().middles(points) == pytest.approx(-found.middles(points))
