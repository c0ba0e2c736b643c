"""Splits text as people write it into words, and keeps where each word stands."""

import html
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from icu4py.breakers import WordBreaker

from latentext.data.readers.markup import ENTITY, PLACEHOLDER, TAG
from latentext.data.readers.parallel import Pair
from latentext.errors import LatentextError

Span = tuple[int, int]
"""A start, and the place after the end, as in a Python slice."""

_MARKUP = re.compile(f"{TAG.pattern}|(?P<entity>{ENTITY.pattern})", re.DOTALL)
# ICU would split a placeholder, and leave "l'eau" and "Ann's" whole.
_OWN_WORDS = re.compile(f"({PLACEHOLDER.pattern}|['’])")
_VISIBLE = re.compile("[^\\s\u200b\u200e\u200f\ufeff]+")
_GLUED = re.compile(r"[^\W\d]{2}(?:[,;!?](?= |$)|\.$)")
_APART = re.compile(r"(?:^| )[,;!?.](?= |$)")
PAIRS_CHECKED = 1000


class Words(NamedTuple):
    words: list[str]
    spans: list[Span]
    """In characters of the text as it was given."""


def segment(text: str, markup: bool = True) -> Words:
    """By Unicode's rules, and ICU's dictionaries for scripts without spaces.

    With `markup`, a tag is no word, and an entity such as `&amp;` is the character that it stands for.
    """
    plain, places = _without_markup(text) if markup else (text, range(len(text) + 1))
    found, start = Words([], []), 0
    for number, part in enumerate(_OWN_WORDS.split(plain)):
        for piece in [part] if number % 2 else WordBreaker(part, "und"):
            if number % 2 or (piece != " " and _VISIBLE.search(piece)):
                found.words.append(_word(piece))
                found.spans.append(_span(places[start], places[start + len(piece)]))
            start += len(piece)
    return found


# A corpus repeats its words and spans, so these share one object for each.
@lru_cache(2**17)
def _word(piece: str) -> str:
    return unicodedata.normalize("NFC", "".join(piece.split()))


@lru_cache(2**16)
def _span(start: int, end: int) -> Span:
    return start, end


def plain_text(text: str) -> str:
    """Without tags or entities, and with single spaces."""
    return (
        " ".join(html.unescape(TAG.sub(_gap, text)).split())
        if _MARKUP.search(text)
        else " ".join(text.split())
    )


def _gap(tag: re.Match[str]) -> str:
    """A space where a tag alone keeps two words apart."""
    before, after = tag.string[: tag.start()][-1:], tag.string[tag.end() :][:1]
    return " " if (before.isalnum() or before == ">") and (after.isalnum() or after == "<") else ""


def spaced(words: Iterable[str]) -> Words:
    """Words that are already split, as if a space stood between them."""
    found, start = Words(list(words), []), 0
    for word in found.words:
        found.spans.append((start, start + len(word)))
        start += len(word) + 1
    return found


def _without_markup(text: str) -> tuple[str, list[int]]:
    """With the place in `text` of each character, and of the end."""
    parts, places, done = [], list[int](), 0
    for found in _MARKUP.finditer(text) if "<" in text or "&" in text else ():
        meant = html.unescape(found[0]) if found["entity"] else " "
        meant = meant if len(meant) == 1 else "\ufffd"  # an entity of the document's own
        parts += [text[done : found.start()], meant]
        places += range(done, found.start() + 1)
        done = found.end()
    return "".join(parts) + text[done:], [*places, *range(done, len(text) + 1)]


def require_tokenised(first: Sequence[Pair], unit: str, fix: str) -> None:
    """Refuses a side whose first sentences have more punctuation stuck to words than apart from them."""
    for side, name in enumerate(("source", "target")):
        sentences = [" ".join(pair[side]) for pair in first]
        glued = [(row, found) for row, each in enumerate(sentences, 1) for found in _GLUED.finditer(each)]
        # A few abbreviations in text that has lost its punctuation are no reason.
        if len(glued) > max(sum(len(_APART.findall(each)) for each in sentences), len(first) / 20):
            row, found = glued[0]
            word = found.string[: found.end()].rpartition(" ")[2]
            raise LatentextError(
                f"{unit} {row}: the {name} is not tokenised, so '{word[-30:]}' would be one word; {fix}"
            )
