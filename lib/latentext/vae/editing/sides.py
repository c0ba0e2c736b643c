"""Tells an attribute's two sides apart, by a sentence's tokens and its meaning."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from sklearn.linear_model import LogisticRegression

from latentext.vae.editing.writer import Writer


class Sides:
    """The sum of two classifiers, since a joint one leans on the tokens alone."""

    def __init__(self, writer: Writer, texts: Sequence[str], meanings: np.ndarray, has: np.ndarray) -> None:
        self._writer = writer
        self._words = np.unique(writer.word_of[np.concatenate(list(map(writer.tokenize, texts)))])
        used = self._used(texts)
        wanted, other = (np.log(used[side].mean(axis=0) * len(has) / 2 + 1) for side in (has, ~has))
        odds = wanted - other  # tokens are scaled by these, as in Wang and Manning (2012)
        fitted = LogisticRegression(max_iter=1000, class_weight="balanced").fit(used * odds, has)
        self._weights, self._bias = odds * fitted.coef_[0], fitted.intercept_
        self._low = meanings[~has].mean(axis=0)
        self._line = meanings[has].mean(axis=0) - self._low
        noise = sum(meanings[side].var(axis=0).sum() / side.sum() for side in (has, ~has))
        self.signal = max(1 - noise / (self._line @ self._line + 1e-9), 0)
        """The share of the squared gap between the sides' means that is not the examples' noise."""
        self.cues = np.bincount(self._words, odds, len(writer.word_of))[writer.word_of]
        """For each token, the log of how much more often the examples with the attribute use it."""

    def places(self, meanings: np.ndarray) -> np.ndarray:
        """From -1 at the mean of the examples that lack the attribute, to 1 at the mean of the others."""
        return 2 * (meanings - self._low) @ self._line / (self._line @ self._line + 1e-9) - 1

    def log_odds(self, texts: Sequence[str], meanings: np.ndarray) -> np.ndarray:
        return self._used(texts) @ self._weights + self._bias + 2 * self.places(meanings)

    def has(self, texts: Sequence[str], meanings: np.ndarray) -> np.ndarray:
        """Not if the tokens speak against it, since a few examples place meanings badly."""
        return (self.log_odds(texts, meanings) > 0) & (self._used(texts) @ self._weights >= 0)

    def _used(self, texts: Sequence[str]) -> np.ndarray:
        used = [np.isin(self._words, self._writer.word_of[self._writer.tokenize(text)]) for text in texts]
        return np.reshape(used, (len(texts), len(self._words)))


def held_out_accuracy(writer: Writer, texts: list[str], meanings: np.ndarray, has: np.ndarray) -> float:
    """By five-fold cross-validation. Lines with one number share a fold, since they may be a pair."""
    folds, right = np.concatenate([np.arange(side.sum()) % 5 for side in (~has, has)]), 0
    for held in (folds == fold for fold in np.unique(folds)):
        sides = Sides(writer, list(compress(texts, ~held)), meanings[~held], has[~held])
        right += np.sum((sides.log_odds(list(compress(texts, held)), meanings[held]) > 0) == has[held])
    return float(right / len(has))
