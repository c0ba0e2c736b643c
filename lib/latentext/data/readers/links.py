"""Files of word links: Pharaoh, TALP, NAACL and RWTH's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from latentext.data.readers.ids import IdColumn
from latentext.data.readers.lines import ENCODING_OPTION, read_lines
from latentext.errors import LatentextError

Link = tuple[int, int]
"""Source and target position, from 0."""
LinkFormat = Literal["pharaoh", "talp", "naacl", "rwth"]

_LINK = re.compile(r"([0-9]{1,6})([-?p])([0-9]{1,6})(?::[0-9.]+)?")
_SCORE = re.compile(r"\|\|\|\s*-?([0-9.]+(e[-+]?[0-9]+)?|inf|nan)\s*$")
_RWTH_SENTENCE = re.compile(r"SENT\s*:\s*([0-9]{1,12})", re.IGNORECASE)
_RWTH_LINK = re.compile(r"([SPsp])\s+([0-9]{1,6})\s+([0-9]{1,6})")
_NAACL = re.compile(r"([0-9]+)\s+([0-9]+)\s+([0-9]+)(?:\s+([SPsp]))?(?:\s+[0-9.]+)?")
# With so many linked sentences, a file that counts from 0 links some first word.
_ENOUGH_TO_TELL = 10


class Annotation(NamedTuple):
    """One sentence pair's links."""

    sure: frozenset[Link]
    possible: frozenset[Link]
    """Includes the sure ones."""


class Alignment(NamedTuple):
    """What an aligner found in one pair."""

    links: list[Link]
    confidences: list[float]
    """Each link's posterior probability."""
    words: list[tuple[str, str]]
    """Each link's two words, as they were given."""
    score: float
    """From 0 to 1; low for sentences that do not translate each other."""
    spans: list[tuple[tuple[int, int], tuple[int, int]]] | None = None
    """For raw text: where each link's two words start and end, in characters."""
    tokens: tuple[list[str], list[str]] | None = None
    """For raw text: all the words of each side, which the links count."""


class WrittenLink(NamedTuple):
    line: int
    source: int
    target: int
    sure: bool


class LinkFile(NamedTuple):
    path: Path | str
    sentences: list[list[WrittenLink]]

    def annotations(self) -> list[Annotation]:
        return [
            Annotation(
                frozenset((link.source, link.target) for link in links if link.sure),
                frozenset((link.source, link.target) for link in links),
            )
            for links in self.sentences
        ]

    def out_of_range(self, lengths: Iterable[tuple[int, int]]) -> list[str]:
        """A message for each link that lies outside its sentences."""
        return [
            f"{self.path}, line {link.line}: a link joins source word {link.source + 1} and target word "
            f"{link.target + 1}, but the pair has {sources} and {targets} words"
            for links, (sources, targets) in zip(self.sentences, lengths, strict=True)
            for link in links
            if link.source >= sources or link.target >= targets
        ]


def read_links(
    path: Path | str,
    format: LinkFormat | None = None,
    base: int | None = None,
    reverse: bool = False,
    sentences: int | None = None,
    encoding: str | None = None,
    option: str = ENCODING_OPTION,
) -> LinkFile:
    """`base` is 1 for TALP and NAACL, and else 0, unless given. `reverse` is for target-source links.

    `sentences` is how many are expected. Blank lines beyond that are left out. `option` names `encoding`.
    """
    written = list(read_lines(path, encoding, True, option))
    lines = [line.strip() for _, line in written]
    if format is None:
        first = next(filter(None, lines), "")
        is_talp = ".talp" in Path(str(path).lower()).suffixes
        format = "naacl" if _NAACL.fullmatch(first) else "talp" if is_talp else "pharaoh"
        format = "rwth" if _RWTH_SENTENCE.fullmatch(first) else format
    if format in ("naacl", "rwth"):
        found = _in_order(path, _naacl(path, lines) if format == "naacl" else _rwth(path, lines))
    else:
        found = list(link_lines(path, written))
        while sentences is not None and len(found) > sentences and not found[-1]:
            found.pop()
    has_null = format == "naacl" and base == 1
    if base is None:
        base = int(format in ("talp", "naacl"))
        lowest = [min(min(link.source, link.target) for link in links) for links in found if links]
        if not base and len(lowest) >= _ENOUGH_TO_TELL and min(lowest) > 0:
            raise LatentextError(
                f"{path}: no link uses position 0, so it seems to count from 1; give its base, 1 or 0"
            )
    zero = next((link for links in found for link in links if 0 in (link.source, link.target)), None)
    if base and zero and not has_null:
        raise LatentextError(
            f"{path}, line {zero.line}: position 0 in a file read as counting from 1; give its base as 0"
            + (", or as 1 if position 0 is NULL" if format == "naacl" else "")
        )

    def placed(link: WrittenLink) -> WrittenLink:
        source, target = (link.target, link.source) if reverse else (link.source, link.target)
        return link._replace(source=source - base, target=target - base)

    return LinkFile(
        path, [[placed(link) for link in links if min(link.source, link.target) >= base] for links in found]
    )


def link_lines(path: Path | str, lines: Iterable[tuple[int, str]]) -> Iterator[list[WrittenLink]]:
    """An id or the sentences before the links, a score after them, and confidences are passed over."""
    ids, last = IdColumn(str(path), unless=_LINK), -1
    for number, line in lines:
        name, words = ids.split(number, _SCORE.sub("", line).rpartition("|||")[2])
        if name and name.isdecimal() and len(name) < 20:
            if int(name) < last:
                raise LatentextError(
                    f"{path}, line {number}: the id {name} follows {last}, and pairs are matched by line; "
                    "sort the lines, or remove the ids if this is the text's order"
                )
            last = int(name)
        yield [_link(path, number, word) for word in words.split()]


def _link(path: Path | str, number: int, word: str) -> WrittenLink:
    if not (match := _LINK.fullmatch(word)):
        raise LatentextError(
            f"{path}, line {number}: '{word[:30]}' is not a link; write 3-4, or 3?4 or 3p4 for a possible one"
        )
    return WrittenLink(number, int(match[1]), int(match[3]), match[2] == "-")


def _naacl(path: Path | str, lines: list[str]) -> dict[int, list[WrittenLink]]:
    found = defaultdict(list)
    for number, line in enumerate(lines, start=1):
        if match := _NAACL.fullmatch(line):
            sure = match[4] not in ("P", "p")
            found[int(match[1])].append(WrittenLink(number, int(match[2]), int(match[3]), sure))
        elif line:
            raise LatentextError(
                f"{path}, line {number}: '{line[:30]}' is not a NAACL link; "
                "write SENTENCE SOURCE TARGET and S or P"
            )
    return found


def _rwth(path: Path | str, lines: list[str]) -> dict[int, list[WrittenLink]]:
    found: dict[int, list[WrittenLink]] = {}
    sentence = None
    for number, line in enumerate(lines, start=1):
        if (match := _RWTH_SENTENCE.fullmatch(line)) and int(match[1]) not in found:
            found[sentence := int(match[1])] = []
        elif sentence is not None and (match := _RWTH_LINK.fullmatch(line)):
            found[sentence].append(WrittenLink(number, int(match[2]), int(match[3]), match[1] in "Ss"))
        elif line:
            raise LatentextError(
                f"{path}, line {number}: '{line[:30]}' does not fit RWTH's layout; "
                "write SENT: and a new number, then S or P, SOURCE and TARGET on each line"
            )
    return found


def _in_order(path: Path | str, found: dict[int, list[WrittenLink]]) -> list[list[WrittenLink]]:
    if not found or min(found) > len(found) + 100:
        # Numbers that start far off, as in the Hansards trial set, give only the order.
        return [found[number] for number in sorted(found)]
    if max(found) > 100 * (len(found) + 100):
        raise LatentextError(f"{path}: sentence {max(found)} is far past the others; number them in order")
    return [found.get(number, []) for number in range(min(1, *found), max(found) + 1)]


def require_equal_counts(counts: Sequence[tuple[Path | str, int]]) -> None:
    (shortest, fewest), *_, (longest, most) = sorted(counts, key=lambda each: each[1])
    if fewest != most:
        raise LatentextError(
            f"{shortest} ends after sentence pair {fewest:,}, but {longest} has {most:,}; "
            "give each pair one line, an empty one if it has no links"
        )
