"""Tells an attribute's two sides apart, by a sentence's words and its meaning."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from latentext.vae.editing.changes import words
from latentext.vae.editing.writer import Writer


class Sides:
    """The sum of two classifiers, since a joint one leans on the words alone."""

    def __init__(self, writer: Writer, texts: Sequence[str], meanings: np.ndarray, has: np.ndarray) -> None:
        def terms(text: str) -> frozenset[str]:  # tokens find endings, but break a rare word into common ones
            return words(text) | {writer.spellings[token] for token in writer.tokenize(text)}

        self._terms = CountVectorizer(analyzer=terms)
        used = self._terms.fit_transform(texts).toarray()
        wanted, other = (np.log(used[side].mean(axis=0) * len(has) / 2 + 1) for side in (has, ~has))
        odds = wanted - other  # terms are scaled by these, as in Wang and Manning (2012)
        fitted = LogisticRegression(max_iter=1000, class_weight="balanced").fit(used * odds, has)
        self._weights, self._bias = odds * fitted.coef_[0], fitted.intercept_
        self._low = meanings[~has].mean(axis=0)
        self._line = meanings[has].mean(axis=0) - self._low
        noise = sum(meanings[side].var(axis=0).sum() / side.sum() for side in (has, ~has))
        self.signal = max(1 - noise / (self._line @ self._line + 1e-9), 0)
        """The share of the squared gap between the sides' means that is not the examples' noise."""
        self.cues = np.append(odds, 0)[[self._terms.vocabulary_.get(each, -1) for each in writer.spellings]]
        """For each token, the log of how much more often the examples with the attribute use it."""

    def log_odds(self, texts: Sequence[str], meanings: np.ndarray) -> np.ndarray:
        """The meaning adds from -2, at the mean of the examples that lack the attribute, to 2."""
        along = (meanings - self._low) @ self._line / (self._line @ self._line + 1e-9)
        return self._terms.transform(texts) @ self._weights + self._bias + 4 * along - 2

    def has(self, texts: Sequence[str], meanings: np.ndarray) -> np.ndarray:
        """Not if the words speak against it, since a few examples place meanings badly."""
        return (self.log_odds(texts, meanings) > 0) & (self._terms.transform(texts) @ self._weights >= 0)


def held_out_accuracy(writer: Writer, texts: list[str], meanings: np.ndarray, has: np.ndarray) -> float:
    """By five-fold cross-validation. Lines with one number share a fold, since they may be a pair."""
    folds, right = np.concatenate([np.arange(side.sum()) % 5 for side in (~has, has)]), 0
    for held in (folds == fold for fold in np.unique(folds)):
        sides = Sides(writer, list(compress(texts, ~held)), meanings[~held], has[~held])
        right += np.sum((sides.log_odds(list(compress(texts, held)), meanings[held]) > 0) == has[held])
    return float(right / len(has))
