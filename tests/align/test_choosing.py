"""The model of the plain command, and the centred similarities that it uses."""

import json
import zlib

import numpy as np
import pytest

import latentext
from latentext.align.hub_words import HubWords
from latentext.data.readers.parallel import pair_line
from latentext.storage.backbones import fetch
from parallel_support import CPU, cipher

PAIR = b"the cat sleeps ||| tsleeps tthecat\n"


class SpellingEncoder:
    """A subword is three letters, and a word's leading t is silent unless it starts `the`."""

    def __init__(self, *_):
        pass

    def tokens(self, sentences):
        found = []
        for sentence in sentences:
            words = [word if word == "the" else word.removeprefix("t") for word in sentence]
            parts = [[word[start : start + 3] for start in range(0, len(word), 3)] for word in words]
            seeds = [zlib.crc32(part.encode()) for word in parts for part in word]
            vectors = [np.random.default_rng(seed).normal(size=(1, 200)) + 0.5 for seed in seeds]
            found.append((np.array(vectors), np.cumsum([0, *map(len, parts)])[:-1]))
        return found


@pytest.fixture
def small_texts(monkeypatch):
    monkeypatch.setattr("latentext.align.choosing.MOST_ENCODED_WORDS", 1500)


@pytest.fixture
def encoder(small_texts, monkeypatch, tiny):
    monkeypatch.setattr("latentext.api.aligner.fetch", lambda _: tiny("bert"))
    monkeypatch.setattr("latentext.align.counts.similarity.HubWords", SpellingEncoder)


def test_little_text_gets_the_encoder_and_links_in_both_directions(encoder, command, tmp_path):
    _, links, said = command("align", "-", "--save", tmp_path, given=PAIR)
    assert links == ["0-1 1-1 2-0"] and said.startswith("model: joint-hmm-labse, the best for 5 words")
    assert command("align", "-", "--model", tmp_path, given=PAIR)[1] == links
    assert latentext.train_aligner([("a", "ta")]).align([("the cat", "tthecat")]) == [[(0, 0), (1, 0)]]
    for options in (["-", "--forward"], ["-i", "-", "-d", "-o", "-v"]):
        assert command("align", *options, given=PAIR)[1][0] in ("0-1 2-0", "1-1 2-0")


@pytest.mark.parametrize(
    ("pairs", "mark", "model"),
    [
        (100, "t", "joint-hmm-labse, the best"),
        (100, "zz", "joint-hmm after all"),
        (300, "t", "joint-hmm, since"),
    ],
)
def test_much_text_or_an_unknown_language_is_counted(encoder, command, pairs, mark, model):
    gold = cipher(pairs, mark=mark)
    _, links, said = command("align", "-", given="".join(map(pair_line, gold.pairs)).encode())
    assert said.splitlines()[-1].startswith(f"model: {model}")
    assert links == [" ".join(f"{i}-{j}" for i, j in sorted(each.sure)) for each in gold.annotations]


def test_without_the_download_it_names_the_other_ways(small_texts, command, monkeypatch):
    monkeypatch.setattr("latentext.api.aligner.fetch", lambda _: fetch("nobody/nothing"))
    status, links, _ = command("align", "-", given=PAIR)
    assert "could not be downloaded" in status and "--model joint-hmm, which needs no" in status and not links


def test_a_saved_aligner_from_before_centring_keeps_its_method(tiny, tmp_path):
    pairs = [("one two red", "red two one two")]
    aligner = latentext.train_aligner(pairs, "joint-hmm-bert", tiny("bert").path)
    aligner.save(tmp_path)
    record = json.loads((tmp_path / "aligner.json").read_text())
    del record["aligner"]["settings"]["similarity"]["centred"]
    (tmp_path / "aligner.json").write_text(json.dumps(record))
    assert latentext.load_aligner(tmp_path).details(pairs) == aligner.details(pairs, "forward")


def test_subwords_average_to_the_words_and_the_last_layer_is_not_special(tiny):
    sentences = [["we", "saw", "a", "fox"], [], ["red"] * 300]
    first, every = HubWords(tiny("bert"), CPU, [1]), HubWords(tiny("bert"), CPU)
    for (vectors, starts), words in zip(first.tokens(sentences), every.words(sentences), strict=True):
        means = [each.mean(axis=0)[0] for each in np.split(vectors, starts[1:]) if len(each)]
        assert np.reshape(means, words[:, 1].shape) == pytest.approx(words[:, 1], abs=1e-4)
