"""Edits as replaced spans of the user's own text, so that all outside the spans stays byte for byte."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

import regex
from sentencex import get_sentence_boundaries

_LITERAL = r"(?<!\S)(?=\S*(?:[\d_@#/\\]|\w\.\w))\S*[^\s.,;:!?]"  # numbers, codes and addresses
_MARKED = r"(?<!\w)`[^`\s][^`]*`|\{[^{}]+\}"  # `code` and {placeholders}
_UNIT = regex.compile(rf"{_MARKED}|{_LITERAL}|\w+(?:['’-]\w+)*|(?=\S)\X")
_PLAIN = regex.compile(r"[\p{L}\p{M}'-]+|[.,;:!?]")
_NUMBER = regex.compile(
    r"(?i)(zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|dozen|half|hundred|thousand"
    r"|\w+illion|(twen|thir|fou?r|fif|six|seven|eigh|nine)(ty|teen|th|teenth)|first|second|third|twice)s?"
    r"(-[\w-]+)?"
)
Outcome = Literal["edited", "already", "unsure", "too long"]
Rewrite = tuple[Outcome, float | None, str]  # with the score and the new sentence
Rewriter = Callable[[list[str]], Iterator[Rewrite]]


class Change(NamedTuple):
    start: int
    end: int
    old: str  # input[start:end]
    new: str


class Edit(NamedTuple):
    outcome: Outcome
    score: float | None
    changes: list[Change]


class Edited(NamedTuple):
    input: str
    sentences: list[Edit]

    @property
    def changes(self) -> list[Change]:
        return [change for edit in self.sentences for change in edit.changes]

    @property
    def text(self) -> str:
        return applied(self.input, self.changes)


def by_sentence(texts: Sequence[str], fits: Callable[[str], bool], rewrite: Rewriter) -> list[Edited]:
    split = [
        [(each["end_index"] - len(own), own.rstrip()) for each in found if (own := each["text"].lstrip())]
        for found in (get_sentence_boundaries("en", text) for text in texts)
    ]
    distinct = list(filter(fits, dict.fromkeys(sentence for own in split for _, sentence in own)))
    edits = dict(zip(distinct, rewrite(distinct), strict=True))

    def placed(start: int, sentence: str) -> Edit:
        outcome, score, new = edits.get(sentence, ("too long", None, sentence))
        changes = (change for change, *_ in differences(sentence, new))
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
        head = regex.sub(r"('\p{Ll}*)+$", "", unit)  # "O'Neil" of "O'Neil's"
        opens = before in ".!?:\"'(" and head.istitle()
        is_plain = head in (head.lower(), "I") or (opens and is_common(head))
        name = head.lower() if _NUMBER.fullmatch(head) else None if is_plain else head
        found.append(name if _PLAIN.fullmatch(unit) else unit)
    return found


def differences(source: str, draft: str) -> Iterator[tuple[Change, range, range]]:
    """Each change, with its units in the source and in the draft. Spacing alone is no change."""
    draft = draft.replace("'", "’") if "’" in source and "'" not in source else draft
    draft = draft.removesuffix(".") if source[-1:].isalnum() else draft  # a writer likes to add it
    matcher = SequenceMatcher(None, units(source), units(draft), autojunk=False)
    for kind, first, last, begin, end in matcher.get_opcodes():
        if kind != "equal":
            start, stop = _span(source, first, last, with_space=kind != "replace")
            text = draft[slice(*_span(draft, begin, end, with_space=kind != "replace"))]
            # A word that takes a mark's place must not run into its neighbours.
            text += " " * (text[-1:].isalnum() and source[stop:][:1].isalnum())
            text = " " * (source[:start][-1:].isalnum() and (text + source[stop:])[:1].isalnum()) + text
            yield Change(start, stop, source[start:stop], text), range(first, last), range(begin, end)


def _span(text: str, first: int, last: int, with_space: bool) -> tuple[int, int]:
    """Where these units lie. Their space is the one before them, or if a word has none the next."""
    starts, ends = zip(*(unit.span() for unit in _UNIT.finditer(text)), (len(text), len(text)), strict=True)
    if not with_space:
        return starts[first], ends[last - 1]
    if not first or (first < last and ends[first - 1] == starts[first] and text[starts[first]].isalnum()):
        return starts[first] if first else 0, starts[last]
    return ends[first - 1], ends[last - 1]


def safe_drafts(source: str, draft: str, is_common: Callable[[str], bool]) -> list[tuple[str, int]]:
    """The source with those of the draft's changes that keep its facts and lines, and their size in words.

    A writer likes to shorten as it goes, so they are also offered without its deletions.
    """
    old, new = facts(source, is_common), facts(draft, is_common)
    sizes = {
        change: max(len(gone), len(come))
        for change, gone, come in differences(source, draft)
        if [old[at] for at in gone if old[at]] == [new[at] for at in come if new[at]]
        and "\n" not in change.old
        and change.old.lower() != change.new.lower()
    }
    added = words(" ".join(change.new for change in sizes))
    fewer = [change for change in sizes if change.new or added & words(change.old)]  # a moved word must go
    return [(applied(source, own), sum(sizes[each] for each in own)) for own in (list(sizes), fewer) if own]
