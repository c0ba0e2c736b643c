"""Accuracy, BLEU, their geometric mean and perplexity of rewritten sentences, with intervals."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from latentext.evaluation.control.judges import Judge
from latentext.evaluation.control.tasks import Sides, Task
from latentext.metrics.bleu import corpus_bleu4, tokenised_bleu4_statistics
from latentext.metrics.bootstrap import interval
from latentext.metrics.fluency import Fluency
from latentext.metrics.perplexity import perplexity


class Scorer:
    """Scores run from 0 to 100. Without references, BLEU is against the sources."""

    def __init__(self, task: Task, judge: Judge, fluency: Fluency | None, seed: int) -> None:
        self.task, self.judge, self.fluency, self.seed = task, judge, fluency, seed
        self._judged: dict[str, int | None] = {"": None}

    def __call__(self, outputs: Sides) -> dict[str, Any]:
        """`outputs` may cover only the first sentences of each side."""

        def flat(sides: Sides) -> list[str]:
            return [text for side, own in zip(sides, outputs, strict=True) for text in side[: len(own)]]

        if self.task.dataset == "paradetox":  # Yelp's protocol scores outputs as they are
            outputs = self.task.tokenised(outputs)
        texts, sources = flat(outputs), flat(self.task.sources)
        if new := sorted(set(texts) - self._judged.keys(), key=lambda text: (len(text), text)):
            self._judged |= dict(zip(new, self.judge.sides(new), strict=True))
        right = np.array([self._judged[text] == 1 - side for side in (0, 1) for text in outputs[side]])
        counts = tokenised_bleu4_statistics(list(map(flat, self.task.references)) or [sources], texts)
        losses = self.fluency.losses(texts) if self.fluency else np.zeros((len(texts), 2))
        scores: dict[str, Callable[[np.ndarray], float | None]] = {
            "accuracy": lambda rows: 100 * right[rows].mean(),
            "bleu": lambda rows: 100 * corpus_bleu4(counts[rows]),
            "g": lambda rows: 100 * math.sqrt(right[rows].mean() * corpus_bleu4(counts[rows])),
            "perplexity": lambda rows: perplexity(losses[rows]),
        }
        row = {"sentences": len(texts), **{name: of(np.arange(len(texts))) for name, of in scores.items()}}
        row["self_bleu"] = 100 * corpus_bleu4(tokenised_bleu4_statistics([sources], texts))
        row["unchanged"] = 100 * np.mean(
            [text == source for text, source in zip(texts, sources, strict=True)]
        )
        for name, of in scores.items():
            row |= interval(of, len(texts), self.seed).columns(name)
        return row
