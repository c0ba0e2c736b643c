"""A frozen encoder's features, computed once for all epochs."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from latentext.runtime.progress import progress
from latentext.vae.network import Network

SENTENCES_AT_ONCE = 2048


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
