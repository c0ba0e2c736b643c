import gzip
import random

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import save_facebook_model

from latentext.baselines.word_vectors import MeanOfWords, train_word_vectors
from latentext.data.readers.word_vectors import load_word_vectors
from latentext.errors import LatentextError

WORDS = {"café": [1.0, -2.0], "US": [0.5, 4.0], "us": [3.0, 0.0], ".": [0.0, 8.0]}
GLOVE = "".join(f"{word} {x} {y}\n" for word, (x, y) in WORDS.items()).encode()
BINARY = b"4 2\n" + b"".join(
    f"{word} ".encode() + np.array(vector, "<f4").tobytes() + b"\n" for word, vector in WORDS.items()
)
FILES = {
    "glove.txt": GLOVE,
    "glove.txt.gz": gzip.compress(GLOVE),
    "fasttext.vec": b"4 2\n" + GLOVE.replace(b"\n", b" \n"),
    "windows.txt": (b"4 2\n" + GLOVE).replace(b"\n", b"\r\n"),
    "word2vec.bin": BINARY,
}


@pytest.mark.parametrize("name", FILES)
def test_formats_and_the_mean_of_known_words(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    encoder = MeanOfWords(load_word_vectors(tmp_path / name))
    found = encoder.encode(["US", "Us", "Café. unknown", "unknown", ""])
    assert found.tolist() == [[0.5, 4], [3, 0], [0.5, 3], [0, 0], [0, 0]]


def test_a_fasttext_model_spells_out_unknown_words(tmp_path):
    model = FastText([["walking", "talked"]], vector_size=4, min_count=1, bucket=50, workers=1)
    save_facebook_model(model, str(tmp_path / "model.bin"))
    found = MeanOfWords(load_word_vectors(tmp_path / "model.bin")).encode(["walked"])
    np.testing.assert_allclose(found[0], model.wv["walked"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BINARY[:-6], "truncated"),
        (b"5 2\n" + GLOVE, "truncated"),
        (b"some words here\n", "not a GloVe"),
        (b"", "not a GloVe|no vectors"),
        (b"a 1 nan\n", "NaN"),
        (b"\x80\x04anything", "pickle"),
    ],
)
def test_bad_files(tmp_path, content, message):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(LatentextError, match=message):
        load_word_vectors(tmp_path / "vectors")


@pytest.mark.parametrize("method", ["word2vec", "fasttext"])
def test_training_finds_topics_and_repeats(tmp_path, method):
    generator = random.Random(0)
    words = ["".join(generator.choices("abcdefghijklmnop", k=5)) for _ in range(200)]
    sentences = [" ".join(generator.choices(words[row % 2 :: 2], k=10)).title() for row in range(2000)]
    for name in ("one", "two"):
        train_word_vectors(sentences, tmp_path / name, method, 8, 5, 0)
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()
    nearest = load_word_vectors(tmp_path / "one").most_similar(words[0], topn=20)
    assert {word for word, _ in nearest} <= set(words[::2])
