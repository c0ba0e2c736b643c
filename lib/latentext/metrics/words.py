"""What counts as a word: what stands between spaces or, in text written without them, a character."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import regex

_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_CHARACTER = regex.compile(rf"[{_SCRIPTS}]\p{{M}}*")
_UNIT = regex.compile(rf"{_CHARACTER.pattern}|[^ {_SCRIPTS}]+| ")

SPACE = " "
LONGEST_MEAN_WORD = 5
"""In characters of those scripts. A sentence that a segmenter has put spaces into stays below it."""
UNSPACED_SHARE = 0.1
"""Of a corpus's sentences. A segmented corpus has fewer that are one word."""


def is_unspaced(text: str) -> bool:
    if text.isascii():
        return False
    characters, words = len(_CHARACTER.findall(text)), len(text.split())
    return characters > (LONGEST_MEAN_WORD * words if words > 1 else 0)


def lacks_spaces(corpus: Sequence[str]) -> bool:
    return sum(map(is_unspaced, corpus)) > UNSPACED_SHARE * len(corpus)


def is_character(unit: str) -> bool:
    """Of a script that is written without spaces, with its marks."""
    return bool(_CHARACTER.fullmatch(unit))


def units(text: str) -> list[str]:
    """Such characters, and whole words of other scripts. A space is a unit unless `joined` adds it."""
    found = _UNIT.findall(SPACE.join(text.split()))
    return [
        unit
        for place, unit in enumerate(found)
        if unit != SPACE or is_character(found[place - 1]) or is_character(found[place + 1])
    ]


def joined(parts: Iterable[str]) -> str:
    """The text that has these `units`."""
    spaced = (
        unit if is_character(before) or is_character(unit) else SPACE + unit
        for before, unit in pairwise(["", *parts])
    )
    return SPACE.join("".join(spaced).split())


def split_words(text: str, unspaced: bool | None = None) -> list[str]:
    """The text itself shows whether it is `unspaced`, unless that is given."""
    if is_unspaced(text) if unspaced is None else unspaced:
        return [unit for unit in units(text) if unit != SPACE]
    return text.split()


def with_spaces(references: Sequence[str], *others: Sequence[str]) -> list[list[str]]:
    """These lists, with spaces between their words. Each reference decides for the texts in its row."""
    everywhere = lacks_spaces(references)
    unspaced = [everywhere or is_unspaced(text) for text in references]
    return [
        [
            SPACE.join(split_words(text, True)) if split else text
            for text, split in zip(texts, unspaced, strict=True)
        ]
        for texts in (references, *others)
    ]
