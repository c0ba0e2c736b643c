"""Train word vectors on a corpus, as a stand-in for published ones."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.baselines.word_vectors import train_word_vectors
from latentext.data.build.corpus import read_split
from workflow_scripts.entry import run


def main(
    train: Annotated[Path, Option()],
    vectors: Annotated[Path, Option()],
    replaces: Annotated[str, Option()],
    size: Annotated[int, Option()],
    epochs: Annotated[int, Option()],
    seed: int = 0,
) -> None:
    # gensim cannot train GloVe.
    train_word_vectors(
        read_split(train), vectors, "fasttext" if replaces == "fasttext" else "word2vec", size, epochs, seed
    )


if __name__ == "__main__":
    run(main)
