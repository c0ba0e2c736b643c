"""What a representation that is trained here has to define."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from torch import Tensor, nn


class WordNetwork(nn.Module, ABC):
    """Words come as numbers from 1. The sources of a batch have one length, so they hold no padding.

    An `nn.Embedding` with `sparse=True` is updated lazily, at `table_learning_rate`.
    """

    objective: ClassVar[str] = "loss"
    """What `loss` measures, for the tables."""

    def __init__(self, settings: Any, source_counts: Tensor, target_counts: Tensor) -> None:
        """The counts have an element for each word number, and are all zero for a model being opened."""
        super().__init__()
        self.settings = settings

    @abstractmethod
    def layers(self, source: Tensor) -> Tensor:
        """[sentences, words, layers, size] from [sentences, words]."""

    @abstractmethod
    def loss(self, source: Tensor, target: Tensor) -> tuple[Tensor, int]:
        """Summed over the batch, and over how many things. `target` is the translation, padded with 0."""

    def substitute_scores(self, source: Tensor, position: int, candidates: Tensor) -> dict[str, Tensor]:
        """For each measure of the network's own, a score for each candidate. Higher is better."""
        return {}
