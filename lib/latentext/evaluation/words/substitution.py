"""Lexical substitution: each candidate takes the word's place, and the two are compared there."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from torch.distributions import Normal, kl_divergence

from latentext.data.build.pairs import MAX_WORDS
from latentext.data.readers.substitution import Item
from latentext.errors import LatentextError
from latentext.evaluation.spaces.task_vectors import Scores, percent, with_bounds
from latentext.interfaces import RanksSubstitutes, ReadsCandidates, TokenEncoder, WordStates
from latentext.metrics.bootstrap import mean_interval
from latentext.metrics.correlation import cosines
from latentext.metrics.gap import gap
from latentext.runtime.progress import progress

SENTENCES_AT_ONCE = 1024
WORDS_AT_ONCE = 200_000
RANDOM_DRAWS = 20
COMMON_WORDS = 5000
"""The candidates of a user who names none."""


def _item_states(encoder: TokenEncoder, items: Sequence[Item]) -> Iterator[WordStates]:
    """For each item, the word itself and then each candidate in its place."""
    if isinstance(encoder, ReadsCandidates):
        for item in progress(items, "substituting", unit="item"):
            yield encoder.encode_candidates(item.words, item.position, item.candidates)
        return
    asked = [(item, word) for item in items for word in [item.words[item.position], *item.candidates]]
    means, variances = [], []
    step = min(SENTENCES_AT_ONCE, WORDS_AT_ONCE // max((len(item.words) for item in items), default=1) + 1)
    for start in progress(range(0, len(asked), step), "substituting", unit="chunk"):
        part = asked[start : start + step]
        sentences = [
            [*item.words[: item.position], word, *item.words[item.position + 1 :]] for item, word in part
        ]
        for (item, _), states in zip(part, encoder.encode_words(sentences), strict=True):
            means.append(states.mean[item.position].copy())
            if states.log_variance is not None:
                variances.append(states.log_variance[item.position].copy())
    start = 0
    for item in items:
        rows = slice(start, start := start + 1 + len(item.candidates))
        yield WordStates(np.array(means[rows]), np.array(variances[rows]) if variances else None)


def candidate_scores(encoder: TokenEncoder, items: Sequence[Item]) -> dict[str, list[np.ndarray]]:
    """For each ranking, each item's scores. Higher is better, so "kl" is negated."""
    found: dict[str, list[np.ndarray]] = {}
    for item, (mean, spread) in zip(items, _item_states(encoder, items), strict=True):
        scores = {}
        if spread is not None:
            means, deviations = torch.tensor(mean).double(), (torch.tensor(spread).double() / 2).exp()
            word, candidates = Normal(means[:1], deviations[:1]), Normal(means[1:], deviations[1:])
            scores["kl"] = -kl_divergence(word, candidates).sum(dim=1).numpy()
        scores["cosine"] = cosines(np.broadcast_to(mean[0], mean[1:].shape), mean[1:])
        if isinstance(encoder, RanksSubstitutes):
            scores |= encoder.substitute_scores(item.words, item.position, item.candidates)
        for name, values in scores.items():
            # Candidates that the model cannot tell apart must tie, whatever their place in a batch.
            found.setdefault(name, []).append(values.round(4))
    return found


def score_substitution(
    encoder: TokenEncoder, splits: Mapping[str, Sequence[Item]], seed: int
) -> list[Scores]:
    """One result for each ranking that the encoder allows."""
    gaps = {
        split: {
            name: [gap(item.candidates, each, item.gold) for item, each in zip(items, scores, strict=True)]
            for name, scores in candidate_scores(encoder, items).items()
        }
        for split, items in splits.items()
    }
    return [_summary(name, {split: gaps[split][name] for split in gaps}, seed) for name in gaps["test"]]


def score_at_random(splits: Mapping[str, Sequence[Item]], seed: int) -> Scores:
    random = np.random.default_rng(seed)

    def expected(item: Item) -> float:
        draws = random.random((RANDOM_DRAWS, len(item.candidates))).tolist()
        return sum(gap(item.candidates, draw, item.gold) for draw in draws) / RANDOM_DRAWS

    return _summary("random", {split: list(map(expected, items)) for split, items in splits.items()}, seed)


def _summary(ranking: str, gaps: Mapping[str, list[float]], seed: int) -> Scores:
    values = with_bounds("gap", float(np.mean(gaps["test"])), mean_interval(gaps["test"], seed))
    validation = percent(float(np.mean(gaps["validation"]))) if "validation" in gaps else None
    return Scores(ranking, values | {"validation_gap": validation, "items": len(gaps["test"])})


def ranked_substitutes(
    encoder: TokenEncoder,
    vocabulary: Sequence[str],
    words: list[str],
    position: int,
    candidates: Sequence[str] | None,
    by: str,
) -> list[tuple[str, float]]:
    if by not in ("kl", "cosine"):
        raise LatentextError(f"there is no ranking '{by}'; choose kl or cosine")
    if not 0 <= position < len(words):
        raise LatentextError(f"position {position} is not among the {len(words)} words; count from 0")
    if len(words) > MAX_WORDS:
        raise LatentextError(f"the sentence has over {MAX_WORDS:,} words; give a shorter one")
    if candidates is None:
        candidates = [word for word in vocabulary[:COMMON_WORDS] if word != words[position]]
    elif isinstance(candidates, str) or any(len(word.split()) != 1 for word in candidates):
        raise LatentextError("each candidate is one word; give a list of them")
    knows = encoder.knows if isinstance(encoder, ReadsCandidates) else set(vocabulary).__contains__
    if unknown := [word for word in [words[position], *candidates] if not knows(word.lower())]:
        raise LatentextError(f"the model does not know {', '.join(unknown)}; choose other words")
    scores = candidate_scores(encoder, [Item(words, position, list(candidates), {})])[by][0].tolist()
    ranked = sorted(zip(candidates, scores, strict=True), key=lambda each: -each[1])
    return [(word, round(abs(score) if by == "kl" else score, 4)) for word, score in ranked]
