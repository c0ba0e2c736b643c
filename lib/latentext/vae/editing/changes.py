"""Edits as replaced spans of the user's own text, so that all outside the spans stays byte for byte."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

import regex
from sentencex import get_sentence_boundaries

_LITERAL = r"(?<!\S)(?=\S*(?:[\d_@#/\\]|\w\.\w))\S*[^\s.,;:!?]"  # numbers, codes and addresses
_UNIT = regex.compile(_LITERAL + r"|\w+(?:['’-]\w+)*|(?=\S)\X")
_PLAIN = regex.compile(r"[\p{L}\p{M}'-]+|[.,;:!?]")
_NUMBER = regex.compile(
    r"(?i)(zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|dozen|half|hundred|thousand"
    r"|\w+illion|(twen|thir|fou?r|fif|six|seven|eigh|nine)(ty|teen))s?(-[\w-]+)?"
)
UNCHANGED = {"already": "already on that side", "unsure": "with no good edit", "too long": "too long"}


class Change(NamedTuple):
    start: int
    end: int
    old: str  # input[start:end]
    new: str


class Edit(NamedTuple):
    outcome: Literal["edited", "already", "unsure", "too long"]
    score: float | None
    changes: list[Change]

    @classmethod
    def between(cls, old: str, new: str, score: float | None = None) -> "Edit":
        return cls("edited", score, [change for change, *_ in differences(old, new)])


class Edited(NamedTuple):
    input: str
    sentences: list[Edit]

    @property
    def changes(self) -> list[Change]:
        return [change for edit in self.sentences for change in edit.changes]

    @property
    def text(self) -> str:
        return applied(self.input, self.changes)


def by_sentence(
    texts: Sequence[str], fits: Callable[[str], bool], rewrite: Callable[[list[str]], Iterator[Edit]]
) -> list[Edited]:
    """`rewrite` gives an edit for each sentence, with offsets that start at that sentence."""
    split = [
        [(each["end_index"] - len(own), own.rstrip()) for each in found if (own := each["text"].lstrip())]
        for found in (get_sentence_boundaries("en", text) for text in texts)
    ]
    distinct = list(filter(fits, dict.fromkeys(sentence for own in split for _, sentence in own)))
    edits = dict(zip(distinct, rewrite(distinct), strict=True))

    def placed(start: int, sentence: str) -> Edit:
        outcome, score, changes = edits.get(sentence, Edit("too long", None, []))
        return Edit(outcome, score, [Change(start + at, start + end, *rest) for at, end, *rest in changes])

    return [Edited(text, [placed(*each) for each in own]) for text, own in zip(texts, split, strict=True)]


def applied(source: str, changes: Sequence[Change]) -> str:
    for start, end, _, new in reversed(changes):
        source = source[:start] + new + source[end:]
    return source


def units(text: str) -> list[str]:
    """Words, marks and literals, spelt so that quotes and accents of two forms compare equal."""
    straight = text.translate(str.maketrans("‘’“”", "''\"\""))
    return [unicodedata.normalize("NFC", unit) for unit in _UNIT.findall(straight)]


def words(text: str) -> frozenset[str]:
    return frozenset(unit for unit in units(text.lower()) if unit[0].isalnum())


def facts(text: str, is_common: Callable[[str], bool]) -> list[str | None]:
    """For each unit, the name, number, address or symbol that it holds.

    A capital marks a name, except in "I" and in a word that opens a sentence or a quotation and `is_common`.
    """
    found: list[str | None] = []
    for before, unit in zip([".", *(own := units(text))], own, strict=False):
        head = unit.partition("'")[0]
        is_plain = head in (head.lower(), "I") or (
            before in ".!?:\"'(" and head.istitle() and is_common(head)
        )
        name = head.lower() if _NUMBER.fullmatch(head) else None if is_plain else head
        found.append(name if _PLAIN.fullmatch(unit) else unit)
    return found


def differences(source: str, draft: str) -> Iterator[tuple[Change, range, range]]:
    """Each change, with its units in the source and in the draft. Spacing alone is no change."""
    draft = draft.replace("'", "’") if "’" in source and "'" not in source else draft
    old, new = (
        [*(unit.span() for unit in _UNIT.finditer(text)), (len(text),) * 2] for text in (source, draft)
    )
    for kind, first, last, begin, end in SequenceMatcher(
        None, units(source), units(draft), False
    ).get_opcodes():
        if kind == "replace":
            start, stop, text = old[first][0], old[last - 1][1], draft[new[begin][0] : new[end - 1][1]]
        elif first and begin:  # with the space before it
            start, stop, text = (
                old[first - 1][1],
                old[last - 1][1],
                draft[new[begin - 1][1] : new[end - 1][1]],
            )
        else:
            start, stop, text = 0, old[last][0], draft[: new[end][0]]
        if kind != "equal":  # a word that takes a mark's place must not run into its neighbours
            text += " " * _touch(text, source[stop:])
            text = " " * _touch(source[:start], text + source[stop:]) + text
            yield Change(start, stop, source[start:stop], text), range(first, last), range(begin, end)


def _touch(left: str, right: str) -> bool:
    return left[-1:].isalnum() and right[:1].isalnum()


def safe_drafts(source: str, draft: str, is_common: Callable[[str], bool]) -> list[tuple[str, int]]:
    """The source with those of the draft's changes that leave its facts alone, and their size in words.

    A writer likes to shorten as it goes, so they are also offered without its deletions.
    """
    old, new = facts(source, is_common), facts(draft, is_common)
    sizes = {
        change: max(len(gone), len(come))
        for change, gone, come in differences(source, draft)
        if [old[at] for at in gone if old[at]] == [new[at] for at in come if new[at]]
    }
    added = words(" ".join(change.new for change in sizes))
    fewer = [change for change in sizes if change.new or added & words(change.old)]  # a moved word must go
    return [(applied(source, own), sum(map(sizes.__getitem__, own))) for own in (list(sizes), fewer) if own]
