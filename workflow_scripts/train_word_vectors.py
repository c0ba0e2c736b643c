"""Train word vectors on a corpus, as a stand-in for published ones."""

from pathlib import Path

from latentext.baselines.word_vectors import train_word_vectors
from latentext.data.build.corpus import read_split


def main(train: Path, vectors: Path, replaces: str, size: int, epochs: int, seed: int = 0) -> None:
    # gensim cannot train GloVe.
    train_word_vectors(
        read_split(train), vectors, "fasttext" if replaces == "fasttext" else "word2vec", size, epochs, seed
    )
