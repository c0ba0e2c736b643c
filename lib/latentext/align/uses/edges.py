"""Links find a span's middle well. Its edges follow habits of writing, which are here."""

import numpy as np

from latentext.align.uses.linked import Linked, is_mark
from latentext.data.readers.segmenting import Span

NAME_BRACKETS = {"[": "]", "「": "」", "『": "』", "【": "】"}
"""Japanese and Chinese put these around the name of a button or a page."""
BRACKETS = NAME_BRACKETS | {"(": ")", "（": "）", "«": "»", "„": "“", "“": "”"}
SENTENCE_ENDS = tuple(".!?。！？")
SHORT_WORD = 3
"""Letters, as in most articles and prepositions."""


class Edges:
    def __init__(self, linked: Linked, span: Span, free: np.ndarray) -> None:
        """`span` is in the source. Its translation grows only over the target words that are `free`."""
        self.linked, self.span, self.free = linked, span, free
        self.before, self.original = linked.source.words[: span[0]], linked.source.words[slice(*span)]
        self.words = linked.target.words

    def mended(self, start: int, end: int, brackets: bool) -> Span:
        is_sentence = self.original[-1] in SENTENCE_ENDS and (
            not self.before or self.before[-1] in (*SENTENCE_ENDS, ":")
        )
        if copy := self._copy(start, end):
            start, end = copy
        elif is_sentence:
            start, end = self._whole_sentences(start, end)
        else:
            start, end = self._closed(*self._trimmed(start, end))
        return self._in_brackets(start, end) if brackets else (start, end)

    def _at(self, place: int) -> str | None:
        return self.words[place] if 0 <= place < len(self.words) and self.free[place] else None

    def _copy(self, start: int, end: int) -> Span | None:
        """Names and code are copied, and sometimes a translation follows them."""
        size = len(self.original)
        for first in sorted(range(start - size + 1, end), key=lambda first: abs(first - start)):
            if all(self._at(place) == word for place, word in enumerate(self.original, first)):
                return first, first + size
        return None

    def _whole_sentences(self, start: int, end: int) -> Span:
        """Unless that takes words that belong to the rest of the source."""
        elsewhere = np.delete(self.linked.confidences, slice(*self.span), axis=0).sum(axis=0) > 0.5
        while self._at(start - 1) not in (None, ":", *SENTENCE_ENDS) and not elsewhere[start - 1]:
            start -= 1
        while self.words[end - 1] not in SENTENCE_ENDS and self._at(end) and not elsewhere[end]:
            end += 1
        return start, end

    def _trimmed(self, start: int, end: int) -> Span:
        """Without punctuation that the source lacks, or an article that only leans on its noun."""
        confidences = self.linked.confidences[slice(*self.span), start:end]
        partners = set((start + confidences.argmax(axis=1))[confidences.any(axis=1)].tolist())

        def is_spare(place: int, original: str) -> bool:
            word = self.words[place]
            if is_mark(word):
                return word not in self.original and not is_mark(original)
            is_small = len(word) <= SHORT_WORD and (word.islower() or word.istitle())
            return (
                is_small
                and place not in partners
                and "-" not in self.words[max(place - 1, start) : min(place + 2, end)]
            )

        while end - start > 1 and is_spare(start, self.original[0]):
            start += 1
        while end - start > 1 and is_spare(end - 1, self.original[-1]):
            end -= 1
        return start, end

    def _closed(self, start: int, end: int) -> Span:
        """With the source's own punctuation at its edges, and with both brackets of a pair."""
        if is_mark(first := self.original[0]) and self.words[start] != first == self._at(start - 1):
            start -= 1
        if is_mark(last := self.original[-1]) and self.words[end - 1] != last == self._at(end):
            end += 1
        for opening, closing in BRACKETS.items():
            unclosed = self.words[start:end].count(opening) - self.words[start:end].count(closing)
            end += unclosed > 0 and self._at(end) == closing
            start -= unclosed < 0 and self._at(start - 1) == opening
        return start, end

    def _in_brackets(self, start: int, end: int) -> Span:
        """Brackets that the translator added around a name mark it better than any link."""
        is_quoted = self.before.count('"') % 2 or any(
            self.before.count(opening) > self.before.count(closing)
            for opening, closing in BRACKETS.items()
            if opening != "("
        )
        first, last, stops = start, end - 1, (None, *NAME_BRACKETS, *NAME_BRACKETS.values())
        while self._at(first) not in stops:
            first -= 1
        while self._at(last) not in stops:
            last += 1
        opening = self._at(first)
        is_pair = opening in NAME_BRACKETS and NAME_BRACKETS[opening] == self._at(last)
        return (
            (first, last + 1)
            if is_pair and not is_quoted and last - first <= 3 * len(self.original) + 3
            else (start, end)
        )
