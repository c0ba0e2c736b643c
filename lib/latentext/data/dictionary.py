"""Words, their glosses and their vectors, in three splits."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from safetensors.numpy import load_file

from latentext.storage.files import read_record, write_arrays, write_record

SPLITS = ("train", "validation", "test")
VECTORS_FILE = "vectors.safetensors"


class Entry(NamedTuple):
    id: str
    word: str | None  # CODWOE's train and dev files have none
    pos: str | None
    gloss: str
    split: str = "train"


@dataclass(frozen=True)
class Dictionary:
    source: str
    entries: list[Entry]
    vectors: dict[str, np.ndarray]  # by kind: [entries, size]
    vector_sources: dict[str, str]
    dropped: dict[str, int]

    def rows(self, *splits: str) -> np.ndarray:
        return np.flatnonzero([entry.split in splits for entry in self.entries])

    def glosses(self, *splits: str) -> list[str]:
        return [entry.gloss for entry in self.entries if entry.split in splits]

    def repeated_in_training(self) -> int:
        """Test items whose word or gloss is also trained on. Only a given test file can have any."""
        trained = {key for entry in self.entries if entry.split == "train" for key in identities(entry)}
        tested = (entry for entry in self.entries if entry.split == "test")
        return sum(not trained.isdisjoint(identities(entry)) for entry in tested)

    def word_vectors(self, kind: str) -> tuple[list[str], np.ndarray]:
        """Each word once, with the mean of its entries' vectors."""
        rows: dict[str, list[int]] = {}
        for row, entry in enumerate(self.entries):
            if entry.word:
                rows.setdefault(entry.word, []).append(row)
        vectors = self.vectors[kind]
        means = np.array([vectors[each].mean(axis=0) for each in rows.values()], np.float32)
        return list(rows), means.reshape(len(rows), vectors.shape[1])

    def write(self, path: Path) -> None:
        digest = write_arrays(path.with_name(VECTORS_FILE), self.vectors)
        about = {key: getattr(self, key) for key in ("source", "vector_sources", "dropped", "entries")}
        write_record(path, {"vectors_sha256": digest, **about})

    @classmethod
    def read(cls, path: Path) -> Self:
        record, vectors = read_record(path), load_file(path.with_name(VECTORS_FILE))
        entries = [Entry(*entry) for entry in record["entries"]]
        return cls(record["source"], entries, vectors, record["vector_sources"], record["dropped"])


def text_key(text: str) -> str:
    """As for a corpus, case and spacing do not make two texts differ."""
    return text.casefold().replace(" ", "")


def identities(entry: Entry) -> list[tuple[str, str]]:
    """What may not be in two splits: its gloss, and its word."""
    return [("gloss", text_key(entry.gloss)), *([("word", entry.word.casefold())] if entry.word else [])]
