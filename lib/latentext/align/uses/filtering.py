"""Tells translations from copies, mismatched pairs and pairs with one side cut short."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from latentext.align.uses.edges import SENTENCE_ENDS
from latentext.align.uses.linked import Linked, WordPair, is_mark
from latentext.data.readers.segmenting import Words

DECOYS, LEAST_DECOYS = 400, 50
# Chosen on the validation part of the markup set.
USUAL_CUTOFFS = (0.62, 0.45)
"""For text with too few pairs to choose others."""
SURE, LENGTH_POWER, LOST_ENDING, UNRELATED = 0.7, 0.5, 0.85, 0.65
DOUBT = 20.0
"""An aligner takes a pair for a translation, so it links even the unrelated words of two short sentences."""
GOOD_PAIR_COSTS = (1.5, 6.0)
"""Of dropping a good pair, in faulty ones kept. Translators add words more often than they omit any."""


class Verdict(NamedTuple):
    keep: bool
    reason: str | None
    """empty, too long, untranslated, mismatched, truncated or source truncated."""
    scores: tuple[float, float] | None
    """From 0 to 1: how much of the source is in the translation, and the other way round."""


def is_copy(pair: WordPair) -> bool:
    """A few words may be translated by a capital or a hyphen alone, as `link widget` is by `Link-Widget`."""
    source, target = ([word.casefold() for word in side.words if not is_mark(word)] for side in pair)
    return pair[0].words == pair[1].words or (source == target and len(source) > 3)


class Vocabulary:
    """Which words this text's translators leave as they are."""

    def __init__(self, translated: Iterable[WordPair]) -> None:
        self.balance = Counter[str]()
        """For each word, the pairs that translate it less those that keep it."""
        for source, target in translated:
            kept = {word.casefold() for word in target.words}
            for word in {word.casefold() for word in source.words}:
                self.balance[word] += -1 if word in kept else 1

    def needs_translation(self, sentence: str) -> bool:
        """Not if it has only names, numbers and code. An unseen word with a capital is taken for a name."""
        words = [word.strip(".,:;!?()\"'“”") for word in sentence.split()]
        return any(
            self.balance[word.casefold()] >= (1 if word.istitle() else 0)
            for word in filter(_is_ordinary, words)
        )


def _is_ordinary(word: str) -> bool:
    """Letters, with no capital after the first. Scripts without spaces have their punctuation inside."""
    kinds = [unicodedata.category(letter) for letter in word]
    return "Lo" in kinds or (len(word) > 1 and word.replace("-", "").isalpha() and word[1:].islower())


def decoys(pairs: Sequence[WordPair]) -> list[WordPair]:
    """A sample with the translation cut in half, and then the same with the source cut."""
    long = [pair for pair in pairs if min(len(side.words) for side in pair) > 1]
    if len(long) < LEAST_DECOYS:
        return []
    sample = [long[row] for row in np.random.default_rng(0).permutation(len(long))[:DECOYS]]
    return [(one, _half(other)) for one, other in sample] + [(_half(one), other) for one, other in sample]


def _half(side: Words) -> Words:
    return Words(side.words[: len(side.words) // 2], side.spans[: len(side.words) // 2])


def measures(linked: Linked) -> np.ndarray:
    """[3, sides]: the share of letters in linked words, their number, and if it alone has a full stop."""
    found = []
    for axis, side, other in ((1, linked.source, linked.target), (0, linked.target, linked.source)):
        sizes = np.array([_size(word) for word in side.words])
        share = (linked.confidences.max(axis=axis) / SURE).clip(max=1) @ sizes / sizes.sum()
        found.append([share, sizes.sum(), side.words[-1] in SENTENCE_ENDS and not is_mark(other.words[-1])])
    return np.transpose(found)


def _size(word: str) -> int:
    """A Chinese or Japanese character says as much as two letters."""
    return len(word) + (
        0 if word.isascii() else sum(unicodedata.east_asian_width(each) == "W" for each in word)
    )


def judge(measured: np.ndarray, real: int, cutoff: float | None) -> tuple[list[Verdict], Sequence[float]]:
    """With the cut-offs. `measured` is [pairs, 3, sides], with any decoys after the `real` ones."""
    shares, sizes, endings = measured.transpose(1, 0, 2)
    # A side scores less where the other is unusually short, or has lost the end of its sentence.
    ratios = (sizes[:, ::-1] + 4) / (sizes + 4)
    scores = shares * (ratios / np.median(ratios[:real], axis=0)).clip(max=1) ** LENGTH_POWER
    scores *= np.where(endings, LOST_ENDING, 1)
    cutoffs: Sequence[float] = USUAL_CUTOFFS if cutoff is None else (cutoff, cutoff)
    if len(scores) > real:
        cutoffs = [
            _cutoff(scores[:real, side], cut[:, side], GOOD_PAIR_COSTS[side])
            for side, cut in enumerate(np.split(scores[real:], 2))
        ]
    verdicts = []
    for share, (source, target) in zip(shares[:real], scores[:real].round(4).tolist(), strict=True):
        if source >= cutoffs[0] and target >= cutoffs[1]:
            reason = None
        elif share.max() < UNRELATED:
            reason = "mismatched"
        else:
            reason = "truncated" if source < target else "source truncated"
        verdicts.append(Verdict(not reason, reason, (source, target)))
    return verdicts, cutoffs


def _cutoff(scores: np.ndarray, decoys: np.ndarray, cost: float) -> float:
    """The one that best parts the decoys from the good pairs, allowing for faulty pairs among `scores`."""
    choices = np.arange(1, 100) / 100
    dropped, caught = (np.sort(each).searchsorted(choices) / len(each) for each in (scores, decoys))
    low, high = np.quantile(decoys, [0.25, 0.75])
    faulty = min(2 * np.mean((low <= scores) & (scores < high)), 0.5)
    gains = caught - cost * (dropped - faulty * caught) / (1 - faulty)
    # Over a wide gap many are as good, and the middle one is safest.
    return round(float(np.median(choices[gains >= gains.max() - 0.01])), 2)
