"""Tells parallel text that has not been split into words, in the scripts that are written without spaces."""

import re
from collections.abc import Sequence

from latentext.errors import LatentextError

# Each script's letters, and a mean word length that text split into words stays well under.
_SCRIPTS = (
    # Han and hiragana. Katakana spells long single words.
    (re.compile("[\\u3041-\\u309f\\u3400-\\u9fff\\uf900-\\ufaff\\U00020000-\\U0003ffff]"), 4),
    # Thai, Lao, Tibetan, Myanmar and Khmer, whose vowel and tone marks count too.
    (re.compile("[\\u0e00-\\u109f\\u1780-\\u17ff]"), 12),
)
_ANY_SCRIPT = re.compile("[" + "".join(letters.pattern[1:-1] for letters, _ in _SCRIPTS) + "]")
_ENOUGH_PAIRS = 1000


class SpacingCheck:
    """Refuses a side if over a quarter of its sentences in those scripts, and 1% of all, look unsplit.

    Fewer are long names, or stray lines in a corpus of another language.
    """

    def __init__(self, label: str, side: str) -> None:
        """`label` and a number name a pair."""
        self.label, self.side = label, side
        self.seen = self.unsplit = 0
        self.example = (0, "")

    def add(self, number: int, words: Sequence[str], translation: Sequence[str]) -> None:
        if not _ANY_SCRIPT.search(" ".join(words)):
            return
        self.seen += 1
        if _looks_unsplit(words, translation):
            if not self.unsplit:
                self.example = number, max(words, key=len)
            self.unsplit += 1
        if self.seen % _ENOUGH_PAIRS == 0:
            self.finish(number)

    def finish(self, pairs: int) -> None:
        if self.unsplit > max(self.seen / 4, pairs / 100):
            number, word = self.example
            raise LatentextError(
                f"{self.label} {number}: the {self.side} has no spaces between its words, "
                f"so '{word[:20]}' would be one word; add --raw (in Python, raw=True), "
                "or split it with a segmenter first"
            )


def _looks_unsplit(words: Sequence[str], translation: Sequence[str]) -> bool:
    for letters, longest in _SCRIPTS:
        lengths = [length for word in words if (length := len(letters.findall(word)))]
        # A short sentence shows only beside a translation with many more words.
        limit = longest / 2 if len(translation) >= 3 * len(words) else longest
        if sum(lengths) > limit * len(lengths):
            return True
    return False
