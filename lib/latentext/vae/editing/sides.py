"""Tells an attribute's two sides apart, by a sentence's tokens and its meaning."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from latentext.vae.editing.writer import Writer


class Sides:
    def __init__(self, writer: Writer, away: Sequence[str], toward: Sequence[str]) -> None:
        texts, has = [*away, *toward], np.repeat([False, True], [len(away), len(toward)])
        spellings = [piece.strip().lower().replace("’", "'") for piece in writer.pieces]
        self._tokenize, self._word_of = writer.tokenize, np.unique(spellings, return_inverse=True)[1]
        self._words = np.unique(self._word_of[np.concatenate(list(map(writer.tokenize, texts)))])
        features, right = self._features(texts, writer.meanings(texts)), []
        if (folds := min(5, len(away), len(toward))) > 1:
            for known, held_out in StratifiedKFold(folds).split(features, has):
                weights, bias, _ = self._fit(features[known], has[known])
                right += list((features[held_out] @ weights + bias > 0) == has[held_out])
        self.accuracy = float(np.mean(right)) if right else None
        self._weights, self._bias, odds = self._fit(features, has)
        self.cues = np.bincount(self._words, odds, len(spellings))[self._word_of]
        """For each token, the log of how much more often the examples with the attribute use it."""

    def log_odds(self, texts: Sequence[str], meanings: np.ndarray) -> np.ndarray:
        return self._features(texts, meanings) @ self._weights + self._bias

    def _features(self, texts: Sequence[str], meanings: np.ndarray) -> np.ndarray:
        used = [np.isin(self._words, self._word_of[self._tokenize(text)]) for text in texts]
        return np.hstack([np.reshape(used, (len(texts), len(self._words))), meanings])

    def _fit(self, features: np.ndarray, has: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
        """Logistic regression. Tokens are scaled by their log-odds (Wang and Manning, 2012)."""
        tokens, meanings = np.hsplit(features, [len(self._words)])
        odds = np.subtract(*(np.log(tokens[side].mean(axis=0) * len(has) / 2 + 1) for side in (has, ~has)))
        scale = 4 / np.sqrt(meanings.var(axis=0).sum() + 1e-9)  # about the length of a sentence's tokens
        scales = np.concatenate([odds, np.full(meanings.shape[1], scale)])
        model = LogisticRegression(max_iter=1000, class_weight="balanced").fit(features * scales, has)
        return model.coef_[0] * scales, model.intercept_[0], odds
