"""Word overlap between candidates and their references, from 0 to 1. Case counts unless stated."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from latentext.metrics.words import with_spaces

ORDER = 4


def sentence_bleu1(references: Sequence[str], candidates: Sequence[str]) -> np.ndarray:
    """Clipped precision of words times the brevity penalty. An empty candidate scores 0."""
    scores = _scores([references], candidates, tokenize="none", max_ngram_order=1)
    return np.array([score.bp * score.precisions[0] / 100 for score in scores])


def bleu4_statistics(references: Sequence[str], candidates: Sequence[str]) -> np.ndarray:
    """[n, 10]: candidate length, reference length, then matching and total n-grams of each order."""
    return _statistics(_scores([references], candidates))


def tokenised_bleu4_statistics(references: Sequence[Sequence[str]], candidates: Sequence[str]) -> np.ndarray:
    """As `bleu4_statistics`, against several sets of references, lower-cased and with no tokeniser."""
    return _statistics(_scores(references, candidates, tokenize="none", lowercase=True))


def _scores(references: Sequence[Sequence[str]], candidates: Sequence[str], **options: Any) -> list[Any]:
    from sacrebleu.metrics import BLEU

    # Counts do not depend on effective_order; without it sacrebleu warns at every sentence.
    scorer, rows = BLEU(effective_order=True, **options), with_spaces(*references, candidates)
    return [scorer.sentence_score(candidate, own) for *own, candidate in zip(*rows, strict=True)]


def _statistics(scores: list[Any]) -> np.ndarray:
    counts = [[score.sys_len, score.ref_len, *score.counts, *score.totals] for score in scores]
    return np.array(counts, np.int64).reshape(-1, 2 + 2 * ORDER)


def corpus_bleu4(statistics: np.ndarray) -> float:
    """sacrebleu's default corpus BLEU, divided by 100, from any selection of `bleu4_statistics` rows."""
    from sacrebleu.metrics import BLEU

    candidate_length, reference_length, *counts = statistics.sum(axis=0).tolist()
    bleu = BLEU.compute_bleu(counts[:ORDER], counts[ORDER:], candidate_length, reference_length, "exp")
    return min(1.0, bleu.score / 100)


def exact_match(references: Sequence[str], candidates: Sequence[str]) -> np.ndarray:
    """1 where the two have the same words, however they are spaced, and 0 elsewhere."""
    pairs = zip(*with_spaces(references, candidates), strict=True)
    return np.array([reference.split() == candidate.split() for reference, candidate in pairs], float)
