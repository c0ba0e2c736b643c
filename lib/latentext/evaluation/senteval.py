"""The two callbacks through which the official SentEval toolkit uses any sentence encoder."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from latentext.interfaces import SentenceEncoder


class SentEvalAdapter:
    """For `senteval.engine.SE(params, adapter.batcher, adapter.prepare)`."""

    def __init__(self, encoder: SentenceEncoder) -> None:
        self.encoder = encoder
        self._known: dict[str, np.ndarray] = {}
        self._turn = threading.Lock()  # a user's encoder need not serve two threads

    def prepare(self, params: Any, samples: Sequence[Sequence[str]]) -> None:
        """Encodes a task's new sentences together, which is faster than batch by batch."""
        with self._turn:
            if texts := [text for text in dict.fromkeys(map(" ".join, samples)) if text not in self._known]:
                self._known.update(zip(texts, self.encoder.encode(texts), strict=True))

    def batcher(self, params: Any, batch: Sequence[Sequence[str]]) -> np.ndarray:
        self.prepare(params, batch)
        return np.stack([self._known[" ".join(tokens)] for tokens in batch])
