"""CODWOE's official scores, for each item."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from latentext.metrics.words import with_spaces

ROWS_AT_ONCE = 1024


def sense_bleu(gold: Sequence[str], submitted: Sequence[str]) -> np.ndarray:
    return np.array([_bleu(*pair) for pair in zip(gold, submitted, strict=True)], float)


def lemma_bleu(gold: Sequence[str], submitted: Sequence[str], lemmas: Sequence[Hashable]) -> np.ndarray:
    """The best over the gold glosses that share the item's lemma: its word and part of speech."""
    glosses = defaultdict(list)
    for lemma, gloss in zip(lemmas, gold, strict=True):
        glosses[lemma].append(gloss)
    pairs = zip(lemmas, submitted, strict=True)
    return np.array([max(_bleu(gloss, answer) for gloss in glosses[lemma]) for lemma, answer in pairs], float)


def _bleu(gold: str, submitted: str) -> float:
    from nltk.tokenize import word_tokenize
    from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

    (gold,), (submitted,) = with_spaces([gold], [submitted])
    # The official scorer gives the submitted gloss the reference's role.
    reference, hypothesis = (word_tokenize(text, preserve_line=True) for text in (submitted, gold))
    return sentence_bleu([reference], hypothesis, smoothing_function=SmoothingFunction().method4)


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """A zero vector stays zero, so its cosine with anything is 0."""
    exact = vectors.astype(float)
    return exact / np.maximum(np.linalg.norm(exact, axis=-1, keepdims=True), 1e-300)


def vector_scores(gold: np.ndarray, predicted: np.ndarray) -> dict[str, np.ndarray]:
    """`rank` is the share of gold vectors at least as close as the right one, itself included."""
    # Equal gold vectors are compared once, so that rounding cannot break their tie.
    distinct, own, counts = np.unique(gold, axis=0, return_inverse=True, return_counts=True)
    candidates, cosine, rank = unit_rows(distinct), np.empty(len(gold)), np.empty(len(gold))
    for start in range(0, len(gold), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        cosines = unit_rows(predicted[rows]) @ candidates.T
        cosine[rows] = cosines[np.arange(len(cosines)), own[rows]]
        rank[rows] = (cosines >= cosine[rows, None]) @ counts / len(gold)
    return {"mse": np.square(gold.astype(float) - predicted).mean(axis=1), "cosine": cosine, "rank": rank}
