"""Encoded sentences on disk, so that each is encoded once whichever task, table or run asks for it."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock

from latentext.errors import LatentextError, first_line
from latentext.runtime.progress import progress

FORMAT_VERSION = 1
SENTENCES_AT_ONCE = 4096


class Encoded(NamedTuple):
    vectors: np.ndarray  # [sentences, size] float32
    cut: np.ndarray  # [sentences] whether the sentence was too long, so that only its start was encoded


class VectorCache:
    def __init__(self, folder: Path, key: str, encode: Callable[[list[str]], Encoded], label: str) -> None:
        """`key` must change whenever `encode` does."""
        self.path = folder / f"v{FORMAT_VERSION}-{key}.sqlite"
        self.encode, self.label = encode, label

    def __call__(self, texts: Sequence[str]) -> Encoded:
        with self._open() as store:

            def stored(text: str) -> tuple[bytes, bool] | None:
                return store.execute("SELECT vector, cut FROM vectors WHERE text = ?", (text,)).fetchone()

            found = {text: stored(text) for text in dict.fromkeys(texts)}
            # By length, because encoders batch equal lengths together.
            missing = sorted((text for text, entry in found.items() if entry is None), key=len)
            for start in progress(range(0, len(missing), SENTENCES_AT_ONCE), self.label, unit="chunk"):
                part = missing[start : start + SENTENCES_AT_ONCE]
                vectors, cut = self.encode(part)
                require_finite(vectors, part, self.label)
                entries = [
                    (text, vector.astype("<f4").tobytes(), bool(was_cut))
                    for text, vector, was_cut in zip(part, vectors, cut, strict=True)
                ]
                with store:  # an interrupted run keeps its finished chunks
                    store.executemany("INSERT INTO vectors VALUES (?, ?, ?)", entries)
                found |= {text: (vector, was_cut) for text, vector, was_cut in entries}
        blobs, flags = zip(*filter(None, map(found.get, texts)), strict=True)
        return Encoded(np.stack([np.frombuffer(blob, "<f4") for blob in blobs]), np.array(flags, dtype=bool))

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            # Held while encoding, so that a second job waits instead of encoding the same sentences.
            with FileLock(self.path.with_suffix(".lock")), closing(sqlite3.connect(self.path)) as store:
                store.execute(
                    "CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB, cut INT)"
                )
                yield store
        except sqlite3.DatabaseError as error:
            raise LatentextError(
                f"the cache {self.path} cannot be used ({first_line(error)}); delete it, or set "
                "sentence_spaces.cache to a writable folder with room"
            ) from None


def require_finite(vectors: np.ndarray, texts: Sequence[str], label: str) -> None:
    if not (finite := np.isfinite(vectors).all(axis=1)).all():
        raise LatentextError(
            f"{label}: the vector of {texts[int(finite.argmin())][:40]!r} holds NaN or infinity; "
            "check the encoder's weights and precision"
        )
