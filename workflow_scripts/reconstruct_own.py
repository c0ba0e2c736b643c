"""Reconstruct test sentences with an autoencoder from the user's file."""

from pathlib import Path

from transformers import set_seed

from latentext.data.build.corpus import read_split
from latentext.evaluation.reconstruction.own import reconstruct_with
from latentext.report.tables.writing import write_csv


def main(
    code: Path, train: Path, test: Path, record: Path, readable: Path, sentences: int | None, seed: int = 0
) -> None:
    set_seed(seed)
    found = reconstruct_with(code, read_split(train), read_split(test)[:sentences])
    write_csv(readable, found.pairs())
    found.write(record)
