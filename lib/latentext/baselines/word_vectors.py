"""Word vectors: training them, and their mean over a sentence."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from latentext.storage.files import atomic_path
from latentext.training.skipgrams import train_gensim

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

PIECE = re.compile(r"\w+|[^\w\s]")


def train_word_vectors(
    sentences: Iterable[str],
    path: Path,
    method: Literal["word2vec", "fasttext"],
    size: int,
    epochs: int,
    seed: int,
) -> None:
    """Write skip-gram vectors of lower-cased words, in word2vec's binary format."""
    from gensim.models import FastText, Word2Vec

    words = [PIECE.findall(sentence.lower()) for sentence in sentences]
    options: dict[str, float] = {"vector_size": size, "epochs": epochs, "seed": seed, "workers": 1}
    # gensim's own rate and subsampling leave a small corpus's vectors all but parallel.
    options |= {"sg": 1, "min_count": 1, "alpha": 0.1, "sample": 1e-4}
    model = Word2Vec(**options) if method == "word2vec" else FastText(bucket=200_000, **options)
    train_gensim(model, words, method)
    with atomic_path(path) as temporary:
        model.wv.save_word2vec_format(str(temporary.absolute()), binary=True)


class MeanOfWords:
    """The mean of a sentence's known words, or zeros if it has none."""

    def __init__(self, vectors: "KeyedVectors") -> None:
        self.vectors = vectors

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        means = np.zeros((len(texts), self.vectors.vector_size), dtype=np.float32)
        for row, text in enumerate(texts):
            if words := [word for token in text.split() for word in self._known(token)]:
                means[row] = self.vectors[words].mean(axis=0)
        return means

    def _known(self, token: str) -> list[str]:
        """The token as written, else in lower case, else its words and punctuation one by one."""
        for form in (token, token.lower()):
            if form in self.vectors.key_to_index:
                return [form]
        pieces = PIECE.findall(token)
        if len(pieces) > 1:
            return [word for piece in pieces for word in self._known(piece)]
        return [token] if token in self.vectors else []  # a fastText model spells out any word
