"""Changes as spans of the user's text, and the writer's drafts against transformers."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModelForCausalLM

from latentext.vae.editing.attribute import Attribute
from latentext.vae.editing.changes import applied, by_sentence, differences, safe_drafts, units
from latentext.vae.editing.editor import Editor
from latentext.vae.editing.sides import Sides
from latentext.vae.editing.writer import Writer
from latentext.vae.inference import TrainedAutoencoder

WORDS = ["we", "are", "here", "café", "isn't", "Tom", "42", "a@b.org", "😀", ",", "!"]
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=7)
gaps = st.sampled_from([" ", "  ", "\t", "\u00a0"])


def is_common(word):
    return word in ("The", "We", "It", "Is", "Order")


def safest(source, draft):
    return [text for text, _ in safe_drafts(source, draft, is_common)]


@given(sentences, sentences, gaps)
def test_the_changes_give_the_drafts_words_and_keep_every_other_byte(old, new, gap):
    source, draft = gap.join(old), " ".join(new)
    changes = [change for change, *_ in differences(source, draft)]
    assert units(applied(source, changes)) == units(draft)
    assert all(source[start:end] == gone for start, end, gone, _ in changes)
    assert not list(differences(source, " ".join(old)))


@given(sentences, sentences)
def test_no_draft_changes_a_name_a_number_an_address_or_an_emoji(old, new):
    held = ["Tom", "42", "a@b.org", "😀"]
    for text in safest(" ".join(old), " ".join(new)):
        assert [word for word in units(text) if word in held] == [word for word in old if word in held]


@pytest.mark.parametrize(
    ("source", "draft", "expected"),
    [
        ("No #A-10293 box is at ACME GmbH.", "No #A- box was at ACME.", "No #A-10293 box was at ACME GmbH."),
        ("It is at sixty-five  now", "It was at fifty-nine now", "It was at sixty-five  now"),
        ("Tom’s  here", "Tom wasn't here", "Tom wasn’t  here"),
        ("for the day, sir", "for the day was sir", "for the day was sir"),
        ("the day,sir", "the day sir", "the day sir"),
        ("it (is) so", "it (never is) so", "it (never is) so"),
        ("it is cold", "it was cold.", "it was cold"),
        ("it too is the third one", "It too was the fourth one", "it too was the third one"),
        ("Tom is here.", "Is Tom here?", "Is Tom here?"),
        ("It is cafe\u0301 (new) .", "It was café new.", "It was cafe\u0301 (new) ."),
        ("It is at O'Neil's", "It was at O'Hara's", "It was at O'Neil's"),
        ("It is for d'Arcy", "It was for d'Orsay", "It was for d'Arcy"),
        ("It is for {name}", "It was for {user}", "It was for {name}"),
        ("It is in `git is slow`", "It was in `git was slow`", "It was in `git is slow`"),
        ("It is a\nvery big one", "It was a big one", "It was a\nvery big one"),
    ],
)
def test_what_a_writer_miscopies_is_put_back(source, draft, expected):
    assert set(safest(source, draft)) == {expected}


def test_a_draft_is_also_offered_without_its_deletions():
    assert safest("It is all very new", "It was all new") == ["It was all new", "It was all very new"]


@given(st.lists(st.sampled_from(["Dr. Ng is 3.5.", "Is it 😀?", "é is!", " ", "\n\n", "\t"]), max_size=6))
def test_each_sentences_changes_lie_at_their_place_in_the_line(parts):
    def rewrite(texts):
        for text in texts:
            yield "edited", None, text.replace(" is", " was")

    (edited,) = by_sentence([line := " ".join(parts)], lambda text: True, rewrite)
    assert edited.text == line.replace(" is", " was")


@pytest.mark.parametrize("kind", ["llama-gqa", "gpt2"])
@torch.no_grad()
def test_each_draft_is_the_stock_models_greedy_one_from_the_best_place(tiny, model_folder, kind):
    writer = Writer(tiny(kind), TrainedAutoencoder(model_folder, "cpu"))
    stock = AutoModelForCausalLM.from_pretrained(tiny(kind).folder(), dtype=torch.float32)
    prompt = writer.prompt([("a b", "a c")])
    bonus = np.random.default_rng(0).normal(size=len(writer.pieces))
    sources = [writer.tokenize(text) for text in ("we sing well", "a fox", "the sea is")]
    drafts = writer._write(prompt, sources, [bonus, bonus, 0 * bonus])
    for row, source in enumerate(sources):
        before = writer._encode("Before: a b\nAfter: a c\n\nBefore:") + source + writer.middle

        def scores(tokens, before=before):
            return stock(torch.tensor([before + tokens])).logits[0, len(before) - 1 : -1].log_softmax(dim=1)

        copying, forks = scores(source), {}
        for place, token in np.ndindex(copying.shape):
            if token != source[place] and not writer.no_word[token]:
                so_far = copying[range(place), source[:place]].sum() + copying[place, token]
                forks[(*source[:place], token)] = float(so_far) + bonus[token] - bonus[source[place]]
        own = [draft for draft in drafts if draft.row == row]
        for draft, start in zip(own, sorted(forks, key=forks.get, reverse=True)[:2], strict=False):
            found = scores(draft.tokens)
            assert draft.tokens == [*start, *found[len(start) :].argmax(dim=1).tolist()]
            assert draft.likelihood == pytest.approx(
                found[range(len(found)), draft.tokens].sum().item(), abs=1e-3
            )


def test_a_word_is_told_from_another_with_the_same_tokens(tiny, model_folder):
    writer = Writer(tiny("llama-gqa"), TrainedAutoencoder(model_folder, "cpu"))
    texts = [f"{start} {word}" for word in ("xqzv", "xzqv") for start in ("a", "the", "one", "no")]
    assert set(writer.tokenize("a xqzv")) == set(writer.tokenize("a xzqv"))
    sides = Sides(writer, texts, np.zeros((8, 2)), np.repeat([False, True], 4))
    worse, better = sides.log_odds(["my xqzv", "my xzqv"], np.zeros((2, 2)))
    assert better > worse + 1 and not len(sides.log_odds([], np.zeros((0, 2))))


@pytest.mark.parametrize("opening", '(["*')
def test_a_word_after_an_opening_mark_comes_and_goes_with_its_space(opening):
    long, short = f"He is {opening}not very) tall.", f"He is {opening}very) tall."
    assert safest(long, short)[0] == short and safest(short, long)[0] == long


def test_pairs_that_change_only_the_order_or_the_punctuation_reach_the_writer(tiny, model_folder):
    pairs = [(f"he is {place} .", f"is he {place} ?") for place in ("here", "in", "out", "up")]
    writer = Writer(tiny("llama-gqa"), TrainedAutoencoder(model_folder, "cpu"))
    attribute = Attribute(np.ones(writer.autoencoder.latent_size), *zip(*pairs, strict=True))
    assert Editor(writer, attribute).pairs == pairs
