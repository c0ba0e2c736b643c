"""What training cannot change, computed once: encoder features, and the decoder's lower layers."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from latentext.runtime.progress import progress
from latentext.vae.network import Network

SENTENCES_AT_ONCE = 2048
STATES_AT_ONCE = 48
STATE_BYTES = 2**31


class FeatureCache:
    @torch.no_grad()
    def __init__(self, network: Network, texts: Iterable[str]) -> None:
        distinct = list(dict.fromkeys(texts))
        self.rows = {text: row for row, text in enumerate(distinct)}
        self.device = network.device
        self.features = torch.empty(len(distinct), network.encoder.size)
        for start in progress(range(0, len(distinct), SENTENCES_AT_ONCE), "encoding", unit="chunk"):
            rows = slice(start, start + SENTENCES_AT_ONCE)
            with network.precision():
                self.features[rows] = network.encoder(distinct[rows])

    def __getitem__(self, texts: Sequence[str]) -> Tensor:
        return self.features[[self.rows[text] for text in texts]].to(self.device)


def remember_lower_states(network: Network, sentences: Sequence[str], rows: np.ndarray) -> bool:
    """If the run repeats sentences and their states fit in memory. Returns whether it did.

    All at the start and in a fixed order, so that a resumed run has the same states to the last bit.
    """
    decoder: Any = network.decoder
    distinct = np.unique(rows)
    if len(distinct) == len(rows) or not getattr(decoder, "fixed_layers", None):
        return False
    room = STATE_BYTES // (4 * decoder.head()[0].shape[1])
    tokens = sorted(decoder.tokenize([sentences[row] for row in distinct[:room]]), key=len)
    if sum(len(each) + 1 for each in tokens) >= room:
        return False
    for start in progress(range(0, len(tokens), STATES_AT_ONCE), "lower layers", unit="batch"):
        with network.precision():
            decoder.remember_states(tokens[start : start + STATES_AT_ONCE])
    return True


def forget_lower_states(network: Network) -> None:
    getattr(network.decoder, "known_states", {}).clear()
