"""A trained EmbedAlign, as an aligner and as a token encoder."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from latentext.align.embedalign.network import EmbedAlign
from latentext.align.kernels import in_parts
from latentext.align.links import UNLINKED, Choices, likeliest
from latentext.align.settings import Direction
from latentext.data.readers.parallel import ParallelText, Side, side_of
from latentext.errors import LatentextError
from latentext.interfaces import WordStates
from latentext.runtime.progress import progress
from latentext.training.batches import equal_length_batches

PAIRS_AT_ONCE = 128


@dataclass
class NeuralAligner:
    network: EmbedAlign
    source_vocabulary: Sequence[str]
    target_vocabularies: Sequence[Sequence[str]]
    language: int = 0

    def read(self, side: Side, rows: np.ndarray) -> torch.Tensor:
        """What the inference network takes for these sentences of one length."""
        return self._tensor(side.padded(rows))

    def readable(self, side: Side) -> Side:
        """The side as `read` needs it."""
        return side.renumbered(self.source_vocabulary)

    def choose(
        self, text: ParallelText, direction: Direction = "forward", threshold: float | None = None
    ) -> Choices:
        if direction != "forward" or not self.target_vocabularies:
            problem = "links in one direction" if self.target_vocabularies else "has no target language"
            raise LatentextError(f"this EmbedAlign model {problem}; use another, or align forward")
        source = self.readable(text.source)
        target = text.target.renumbered(self.target_vocabularies[self.language])
        chosen, lengths = np.full(len(target.tokens), UNLINKED, np.int32), target.lengths
        best = np.zeros(len(chosen), np.float32)
        for batch in progress(equal_length_batches(source.lengths.tolist(), PAIRS_AT_ONCE), "aligning"):
            rows = np.array(batch)
            if not source.lengths[rows[0]]:
                continue
            sources, targets = self.read(source, rows), self._tensor(target.padded(rows))
            found = self.network.link_posteriors(sources, targets, self.language).cpu().numpy()
            found[:, :, 0] = found[:, :, 0].clip(min=self.network.settings.link_threshold)
            is_word = np.arange(found.shape[1]) < lengths[rows, None]
            places = (target.offsets[rows, None] + np.arange(found.shape[1]))[is_word]
            chosen[places], best[places] = _likeliest(found[is_word], lengths[rows], threshold or 0.0)
        return Choices(chosen, None, best)

    @torch.no_grad()
    def encode_words(self, sentences: Sequence[Sequence[str]]) -> list[WordStates]:
        side = self.readable(side_of([word.lower() for word in words] for words in sentences))
        found: dict[int, WordStates] = {}
        for rows in equal_length_batches(side.lengths.tolist(), PAIRS_AT_ONCE):
            words = self.network.encode(self.read(side, np.array(rows)))
            mean, log_variance = (part[:, 1:].cpu().numpy() for part in words)
            found |= dict(zip(rows, map(WordStates, mean, log_variance), strict=True))
        return [found[row] for row in range(len(side))]

    def _tensor(self, tokens: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(tokens).to(self.network.source_words.table.weight.device)


def _likeliest(
    posteriors: np.ndarray, lengths: np.ndarray, threshold: float
) -> tuple[np.ndarray, np.ndarray]:
    """By the count-based aligners' rule. `posteriors` has a row for each target word."""
    width, targets = posteriors.shape[1], np.concatenate([[0], lengths.cumsum()])
    # Equal words of a bag differ in their last bits, by their place in the batch.
    cells, out = posteriors.round(5).ravel(), np.empty(len(posteriors), np.int32)
    best = np.empty(len(posteriors), np.float32)
    sources = np.arange(len(targets)) * (width - 1)
    in_parts(lambda part: likeliest(cells, sources, targets, targets * width, threshold, out, best, part), 1)
    return out, best
