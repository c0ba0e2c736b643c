"""A softmax over a vocabulary, whose normaliser training estimates by complementary sum sampling."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

ROWS_AT_ONCE = 512


class Support(NamedTuple):
    """The classes that one batch normalises over."""

    weights: Tensor  # [classes, size]
    biases: Tensor  # [classes], with the negatives' correction
    places: Tensor  # the batch's words as numbers into these

    def normaliser(self, states: Tensor) -> Tensor:
        """The log of the summed scores, for [..., size] states."""
        rows = states.flatten(0, -2)
        parts = [rows] if torch.is_grad_enabled() else rows.split(ROWS_AT_ONCE)
        sums = [torch.addmm(self.biases, part, self.weights.T).logsumexp(dim=1) for part in parts]
        return torch.cat(sums).view(states.shape[:-1])

    def own_words(self, states: Tensor) -> Tensor:
        """log p(word | its state), for one state for each of the batch's words."""
        scores = (states * nn.functional.embedding(self.places, self.weights)).sum(dim=-1)
        return scores + self._own_biases() - self.normaliser(states)

    def every_pair(self, states: Tensor) -> Tensor:
        """log p(word j | state i) as [pairs, j, i], for [pairs, i, size] states."""
        scores = nn.functional.embedding(self.places, self.weights) @ states.mT
        return scores + self._own_biases()[:, :, None] - self.normaliser(states)[:, None]

    def _own_biases(self) -> Tensor:
        # Unlike indexing's, this gradient is summed in a fixed order.
        return nn.functional.embedding(self.places, self.biases[:, None])[..., 0]


class WordSoftmax(nn.Module):
    def __init__(self, words: int, size: int, sparse: bool = False) -> None:
        super().__init__()
        self.table = nn.Embedding(words, size + 1, sparse=sparse)  # the bias is the last column
        nn.init.xavier_uniform_(self.table.weight)
        self.table.weight.data[:, -1] = 0

    def start_at(self, counts: Tensor) -> None:
        """Make an uninformative state predict the words' frequencies."""
        self.table.weight.data[:, -1] = ((counts + 1) / (counts + 1).sum()).log()

    def support(self, words: Tensor, classes: int | None = None, min_negatives: int = 0) -> Support:
        """All classes, or those of `words` topped up to `classes` with a uniform sample of the others."""
        total = self.table.num_embeddings
        if classes is None and not torch.is_grad_enabled():
            return Support(
                self.table.weight[:, :-1].contiguous(), self.table.weight[:, -1].contiguous(), words
            )
        present, places = words.unique(return_inverse=True)
        is_absent = torch.ones(total, dtype=torch.bool, device=words.device).index_fill_(0, present, False)
        absent = is_absent.nonzero()[:, 0]
        wanted = min(max((classes or total) - len(present), min_negatives), len(absent))
        negatives = absent[torch.randperm(len(absent))[:wanted]]
        weights, biases = self.table(torch.cat([present, negatives])).split(
            self.table.embedding_dim - 1, dim=1
        )
        correction = torch.zeros(len(biases), device=words.device)
        correction[len(present) :] = math.log(len(absent) / wanted) if wanted else 0
        return Support(weights, biases[:, 0] + correction, places)
