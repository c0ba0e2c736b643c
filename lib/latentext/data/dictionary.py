"""Words, their glosses and their vectors, in three splits."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from safetensors.numpy import load_file

from latentext.data.catalog.dictionaries import DictionarySettings
from latentext.errors import LatentextError
from latentext.storage.files import read_record, write_arrays, write_record

SPLITS = ("train", "validation", "test")
VECTORS_FILE = "vectors.safetensors"
DEFAULT_HELD_OUT = 1000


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
        trained = {key for entry in self.entries if entry.split == "train" for key in _keys(entry)}
        return sum(not trained.isdisjoint(_keys(entry)) for entry in self.entries if entry.split == "test")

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


def _keys(entry: Entry) -> list[tuple[str, str]]:
    return [("gloss", text_key(entry.gloss)), *([("word", entry.word.casefold())] if entry.word else [])]


def split_by_word(
    entries: Sequence[Entry],
    settings: DictionarySettings,
    seed: int,
    dropped: Counter[str],
    label: str,
    already_seen: Collection[str] = (),
) -> dict[int, str]:
    """The split of each entry that is kept, in random order.

    Entries marked as test stay so. Otherwise no word or gloss is in two splits, and no gloss whose
    `text_key` is in `already_seen` is held out.
    """
    order = [row for row, entry in enumerate(entries) if settings.takes(entry.gloss)]
    dropped["outside min_words and max_words"] += len(entries) - len(order)
    random.Random(seed).shuffle(order)
    usual = max(2, min(DEFAULT_HELD_OUT, len(order) // 10))
    own_test = any(entry.split == "test" for entry in entries)
    splits = dict.fromkeys(
        [row for row in order if entries[row].split == "test"][: settings.test_size], "test"
    )
    room = {
        "test": 0 if own_test else settings.test_size or usual,
        "validation": settings.validation_size or usual,
    }
    room["train"] = settings.train_size or len(order)

    owners: dict[tuple[str, str], str] = {}
    for split in room:
        for row in order:
            entry = entries[row]
            if not room[split] or row in splits or entry.split == "test":
                continue
            keys = _keys(entry)
            unseen = split == "train" or text_key(entry.gloss) not in already_seen
            if unseen and all(owners.get(key, split) == split for key in keys):
                owners |= dict.fromkeys(keys, split)
                splits[row] = split
                room[split] -= 1
    dropped["beyond the sizes or sharing a held-out word or gloss"] += len(order) - len(splits)
    sizes = Counter(splits.values())
    if min(sizes[split] for split in SPLITS) < 2:
        given = ", ".join(f"{sizes[split]} {split}" for split in SPLITS)
        raise LatentextError(
            f"{label}: {len(order):,} usable entries give {given}, and each "
            "split needs two; add entries, or change test_size, validation_size, min_words or max_words"
        )
    return splits
