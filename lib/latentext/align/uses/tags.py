"""Puts a segment's inline tags and placeholders into its translation."""

import html
import re
from collections import Counter
from html.entities import html5
from itertools import accumulate, islice, pairwise

import regex

from latentext.align.uses.linked import Linked, words_in
from latentext.align.uses.spans import carry_place, carry_spans
from latentext.data.readers.markup import ENTITY, PLACEHOLDER, TAG, Element, parse_markup
from latentext.data.readers.segmenting import Span, Words, segment
from latentext.errors import LatentextError

_SPECIAL = re.compile(f"{ENTITY.pattern}|&|<|(?<=\\]\\])>")
_JOINT = regex.compile(r"(?V1)(?<=\p{Ll})(?=\p{Lu})|(?<=\p{L})([.:])(?=\p{Lu})")
_HOLE = re.compile(r"(?<=\s)(?=\s|[,.](?!\w)|$)|^(?=\s)")
"""Where a word seems to have been taken out."""


def has_markup(source: str) -> bool:
    return bool(TAG.search(source) or ENTITY.search(source))


def _escaped(translation: str, source: str) -> str:
    """An entity stays if it is HTML's or the source's own. `R&D;` has none."""

    def escaped(found: re.Match[str]) -> str:
        is_entity = found[0][1:] in html5 or found[0].startswith("&#") or found[0] in ENTITY.findall(source)
        return found[0] if is_entity else html.escape(found[0])

    return _SPECIAL.sub(escaped, translation)


def _finer(text: str) -> Words:
    """Where tags were taken out, words may have run together, as in `SettingsSave`."""
    found = Words([], [])
    for word, (start, end) in zip(*segment(text), strict=True):
        is_plain = text[start:end] == word and not PLACEHOLDER.fullmatch(word)
        parts = list(filter(None, _JOINT.split(word))) if is_plain else [word]
        edges = [*accumulate(map(len, parts[:-1]), initial=start), end]
        found.words.extend(parts)
        found.spans.extend(pairwise(edges))
    return found


class TaggedPair:
    def __init__(self, source: str, translation: str, where: str, escape: bool) -> None:
        """With `escape`, a bare & or < in the translation is written as XML needs it."""
        self.root = parse_markup(source, where)
        for tag in TAG.finditer(translation):
            if tag["slash"] or tag[0].endswith("/>") or tag[0] in source:  # or it may be text, as <Enter> is
                raise LatentextError(
                    f"{where}: the translation already has {tag[0][:40]}; give it without tags"
                )
        self.source = source
        self.translation = _escaped(translation, source) if escape else translation
        self.absent: set[int] = set()
        """Where the source's placeholders stand that the translation lacks."""
        ours, theirs = (Counter(PLACEHOLDER.findall(TAG.sub(" ", each))) for each in (source, translation))
        # One under another name was translated, so the source's is not added too.
        renamed = islice((ours - theirs).elements(), (theirs - ours).total())
        self._leave_present(self.root, theirs + Counter(renamed))
        self.emptied = 0
        """Elements that had words, and got none."""
        self.crowded = 0
        """Placeholders that found no gap, in a translation with spaces between its words."""

    def _leave_present(self, parent: Element, present: Counter[str]) -> None:
        """A placeholder that the translation has is a word like any other."""
        for child in list(parent.children):
            if present[child.opening] > 0:
                present[child.opening] -= 1
                parent.children.remove(child)
            elif PLACEHOLDER.fullmatch(child.opening):
                self.absent.add(child.start)
            self._leave_present(child, present)

    def words(self) -> tuple[Words, Words]:
        source = _finer(self.source)
        kept = [row for row, (start, _) in enumerate(source.spans) if start not in self.absent]
        source = Words([source.words[row] for row in kept], [source.spans[row] for row in kept])
        return source, _finer(self.translation)

    def tagged(self, linked: Linked) -> str:
        return self._filled(self.root, linked, (0, len(linked.target.words)), (0, len(self.translation)))

    def _filled(self, parent: Element, linked: Linked, words: Span, characters: Span) -> str:
        """That part of the translation, with the children of `parent`. Each stays inside it, so tags nest."""
        own, places = words_in(linked.source, parent.start, parent.end), linked.target.spans
        spans = [words_in(linked.source, child.start, child.end) for child in parent.children]
        carried = carry_spans(linked, spans, words, brackets=True)
        if own[0] < own[1] and words[0] < words[1]:
            carried = [words if span == own else each for span, each in zip(spans, carried, strict=True)]
        taken = {place for each in carried if each for place in range(each[0] + 1, each[1])}
        free = [place for place in range(words[0], words[1] + 1) if place not in taken]
        parts = []
        for order, (child, span, found) in enumerate(zip(parent.children, spans, carried, strict=True)):
            if found:
                start, end = self._part_of_word(child, places[found[0]][0], places[found[1] - 1][1])
                text = child.opening + self._filled(child, linked, found, (start, end)) + child.closing
            else:
                self.emptied += span[0] < span[1]
                place = self._place(child, linked, span[0], own, free)
                start = end = min(max(place, characters[0]), characters[1])
                text = child.markup()
            parts.append((start, end, order, text))
        pieces, done = [], characters[0]
        for start, end, _, text in sorted(parts):
            pieces += [self.translation[done:start], text]
            done = end
        return "".join(pieces) + self.translation[done : characters[1]]

    def _part_of_word(self, element: Element, start: int, end: int) -> Span:
        """The tag in H<sub>2</sub>O keeps to its characters, if the translation has them."""
        content, text = self.source[element.start : element.end], self.translation[start:end]
        before = self.source[: element.start - len(element.opening)][-1:]
        after = self.source[element.end + len(element.closing) :][:1]
        is_part = (before.isalnum() or after.isalnum()) and content.isalnum() and "&" not in text
        if is_part and not element.children and (before + content + after).strip() in text:
            start += text.index(content)
            return start, start + len(content)
        return start, end

    def _place(self, element: Element, linked: Linked, place: int, parent: Span, free: list[int]) -> int:
        """The character before which an element without text goes."""
        has_placeholder = bool(PLACEHOLDER.search(TAG.sub("", element.markup())))
        stands_for_a_word = has_placeholder or element.name in ("x", "ph")
        holes = {
            words_in(linked.target, hole.start(), hole.start())[0]: hole.start()
            for hole in (_HOLE.finditer(self.translation) if stands_for_a_word else ())
        }
        if place in parent and not holes:
            chosen = free[0] if place == parent[0] else free[-1]
        else:
            chosen = carry_place(linked, place, free, list(holes))
        if chosen in holes:
            return holes[chosen]
        self.crowded += has_placeholder and " " in self.translation
        spans = linked.target.spans
        follows_space = place and any(
            map(str.isspace, TAG.sub("", self.source[linked.source.spans[place - 1][1] : element.start]))
        )
        if follows_space:
            return spans[chosen][0] if chosen < len(spans) else len(self.translation)
        return spans[chosen - 1][1] if chosen else 0
