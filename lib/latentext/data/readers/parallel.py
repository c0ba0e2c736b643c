"""Parallel text: read as a stream of word pairs, and held as arrays of word numbers."""

import itertools
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from latentext.data.readers.ids import ID, IdColumn
from latentext.data.readers.lines import ENCODING_OPTION, file_label, read_lines
from latentext.data.readers.spacing import SpacingCheck
from latentext.errors import LatentextError

SEPARATOR = "|||"
NULL, UNKNOWN, FIRST_WORD = 0, 1, 2
"""Word numbers. A vocabulary lists the real words only, and its first has the number FIRST_WORD."""

_OPENING_TAG = re.compile(r"\s*<(s|seg)\s[^<>=]+=[^<>]*>", re.IGNORECASE)
# In tokenised text a quotation mark is a word, with a space on its inner side, and is never doubled.
_QUOTED_CELL = re.compile(r'"(?! [^"]* "$)((?:[^"]|"")*+)"')

Pair = tuple[Sequence[str], Sequence[str]]
_Sides = Iterator[tuple[int, str, str]]
"""Each line's number, source and target."""


def split_words(line: str) -> list[str]:
    """At spaces and tabs only, as fast_align does, so that positions mean the same."""
    return list(filter(None, line.replace("\t", " ").split(" ")))


def read_pairs(
    path: Path | str,
    target_path: Path | str | None = None,
    encoding: str | None = None,
    lower: bool = True,
    check_spacing: bool = True,
) -> Iterator[Pair]:
    """A user's text: a pair for each line, of `source ||| target` or of two files. Either side may be empty.

    It reads no line ahead, so each line of a pipe can be answered at once.
    """
    labels = file_label(path), file_label(target_path or path)
    sources, targets = (
        SpacingCheck(f"{labels[0]}, line", "source"),
        SpacingCheck(f"{labels[1]}, line", "target"),
    )
    number = 0
    for number, source, target in read_sentences(path, target_path, encoding):
        pair = _words(source, lower), _words(target, lower)
        if check_spacing and not source.isascii():
            sources.add(number, *pair)
        if check_spacing and not target.isascii():
            targets.add(number, *pair[::-1])
        yield pair
    sources.finish(number)
    targets.finish(number)


def read_sentences(
    path: Path | str, target_path: Path | str | None, encoding: str | None, raw: bool = False
) -> _Sides:
    """Not yet split into words. In `raw` text, only a spreadsheet's file has quotes that are no text."""
    labels = file_label(path), file_label(target_path or path)
    lines = _unquoted_lines(path, encoding, raw)
    if target_path:
        others = _unquoted_lines(target_path, encoding, raw)
        return _sentences(_two_files(lines, others, path, target_path), labels, raw)
    sides = _sentences(_one_file(lines, labels[0]), labels, raw)
    return ((number, source.strip(), target.strip()) for number, source, target in sides) if raw else sides


def given_words(column: IdColumn, number: int, line: str) -> list[str]:
    """A line that a program has read for itself gives the words that it would in a file."""
    return _words(_sentence(column, number, line.rstrip("\r\n"))[1], lower=False)


def read_known_pairs(
    path: Path, target_path: Path | None = None, encoding: str = "utf-8", lower: bool = False
) -> Iterator[Pair]:
    """A dataset's text or the workflow's own, which is known to hold nothing but sentences."""
    lines = read_lines(path, encoding, parallel=True)
    if target_path:
        sides = _two_files(lines, read_lines(target_path, encoding, parallel=True), path, target_path)
    else:
        sides = _one_file(lines, str(path))
    return ((_words(source, lower), _words(target, lower)) for _, source, target in sides)


def _words(sentence: str, lower: bool) -> list[str]:
    """The tags that number a corpus's sentences, `<s snum=1>` or `<seg id="1">`, are no words."""
    if tag := _OPENING_TAG.match(sentence):
        sentence = re.sub(f"</{tag[1]}>", " ", sentence[tag.end() :], flags=re.IGNORECASE)
    return split_words(sentence.lower() if lower else sentence)


def _unquoted(cell: str) -> str:
    """Without the quotes that a spreadsheet puts around a cell and doubles inside it."""
    return quoted[1].replace('""', '"') if (quoted := _QUOTED_CELL.fullmatch(cell.strip(" "))) else cell


def _has_csv_columns(line: str) -> bool:
    outside_quotes = re.sub(r'"[^"]*"', '"', line)
    return "\t" not in line and bool(re.search(r"[,;](?![\s,;]|\d{3}\b|$)", outside_quotes))


def _unquoted_lines(path: Path | str, encoding: str | None, raw: bool) -> Iterator[tuple[int, str]]:
    suffixes = Path(str(path).lower()).suffixes
    is_sheet = not {".csv", ".tsv", ".tab"}.isdisjoint(suffixes)
    for number, line in read_lines(path, encoding, parallel=True, option=ENCODING_OPTION):
        if number == 1 and ".csv" in suffixes and _has_csv_columns(line):
            raise LatentextError(
                f"{file_label(path)}, line 1: a comma or semicolon starts another column; "
                "name two columns with --columns, or save the file with tabs between them"
            )
        has_cells = '"' in line and (is_sheet or not (raw or SEPARATOR in line))
        yield number, "\t".join(map(_unquoted, line.split("\t"))) if has_cells else line


def _sentences(sides: _Sides, labels: tuple[str, str], raw: bool) -> _Sides:
    """Without their ids. Whatever else would shift the words' positions is refused."""
    columns, shares_ids = (IdColumn(labels[0]), IdColumn(labels[1])), None
    for number, source, target in sides:
        source_id, source = _sentence(columns[0], number, source, raw)
        target_id, target = _sentence(columns[1], number, target, raw)
        if source_id and target_id:
            # Some corpora number each language by itself.
            shares_ids = source_id == target_id if shares_ids is None else shares_ids
            if shares_ids and source_id != target_id:
                raise LatentextError(
                    f"{labels[1]}, line {number}: the target's id is {target_id[:30]} and the source's "
                    f"{source_id[:30]}; put each sentence on the same line as its translation"
                )
        yield number, source, target


def _sentence(column: IdColumn, number: int, line: str, raw: bool = False) -> tuple[str | None, str]:
    name, sentence = column.split(number, line)
    text = sentence.strip()
    # Further down, a tab is a stray one. Text with tabs between all its words has no spaces.
    if "\t" in text and (column.has_ids or (number == column.first_line and " " in text)):
        raise LatentextError(
            f"{column.label}, line {number}: a tab starts another column, '{text.split(chr(9))[1][:30]}'; "
            "keep only the sentence, or an id, a tab and the sentence"
        )
    if text.startswith("<s>") and not raw:
        raise LatentextError(
            f"{column.label}, line {number}: <s> would count as a word and shift every link; "
            "remove <s> and </s>"
        )
    return name, sentence


def _one_file(lines: Iterator[tuple[int, str]], label: str) -> _Sides:
    separator = None
    for number, line in lines:
        if not line.strip():
            yield number, "", ""
            continue
        is_first = separator is None
        separator = separator or ("\t" if SEPARATOR not in line and "\t" in line else SEPARATOR)
        sides = line.split(separator)
        if separator == "\t":
            while len(sides) > 2 and not sides[-1].strip():  # a spreadsheet's empty columns
                sides.pop()
            if len(sides) == 3 and ID.fullmatch(sides[0].strip()):
                sides[:2] = ["\t".join(sides[:2])]
            elif is_first and ID.fullmatch(sides[0]) and " " in sides[1].strip():
                raise LatentextError(
                    f"{label}, line {number}: the first column is an id, so there is only one sentence; "
                    "name the file with the translations too"
                )
        elif f"\t{SEPARATOR}" in line:  # or a sentence that is one number would be an id
            sides[0] = sides[0].removesuffix("\t")
        if len(sides) != 2:
            name = "tabs" if separator == "\t" else f"'{SEPARATOR}'"
            table = ", or name a table's two --columns" if is_first else ""
            raise LatentextError(
                f"{label}, line {number}: {len(sides) - 1} {name} where one is needed; "
                f"write 'source {SEPARATOR} target' on each line, or give two parallel files{table}"
            )
        yield number, sides[0], sides[1]


def _two_files(
    sources: Iterator[tuple[int, str]],
    targets: Iterator[tuple[int, str]],
    first: Path | str,
    second: Path | str,
) -> _Sides:
    if str(first) == str(second) == "-":
        raise LatentextError("standard input can be only one of the two files; name the other")
    for source, target in itertools.zip_longest(sources, targets):
        if source and target:
            yield source[0], source[1], target[1]
        elif (extra := source or target)[1].strip():  # blank lines at the end are no difference
            longer, shorter = (first, second) if source else (second, first)
            raise LatentextError(
                f"{longer}, line {extra[0]}: {shorter} has ended before it; "
                "parallel files need one line each for every pair"
            )


def pair_line(pair: Pair) -> str:
    return f"{' '.join(pair[0])} {SEPARATOR} {' '.join(pair[1])}\n"


@dataclass(frozen=True)
class Side:
    """The sentences of one language."""

    tokens: np.ndarray  # [words] int32
    offsets: np.ndarray  # [sentences + 1] int64
    vocabulary: Sequence[str]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def types(self) -> int:
        return FIRST_WORD + len(self.vocabulary)

    def words(self, sentence: int) -> list[str]:
        tokens = self.tokens[self.offsets[sentence] : self.offsets[sentence + 1]]
        return [self.vocabulary[token - FIRST_WORD] for token in tokens.tolist()]

    def renumbered(self, vocabulary: Sequence[str]) -> "Side":
        """In another vocabulary. Words outside it become UNKNOWN."""
        if vocabulary is self.vocabulary:
            return self
        known = word_numbers(vocabulary)
        numbers = [NULL, UNKNOWN, *(known.get(word, UNKNOWN) for word in self.vocabulary)]
        return Side(np.array(numbers, np.int32)[self.tokens], self.offsets, vocabulary)

    def lower_cased(self) -> "Side":
        lowered = side_of([[word.lower() for word in self.vocabulary]])
        if lowered.vocabulary == self.vocabulary:
            return self
        numbers = np.concatenate([np.array([NULL, UNKNOWN], np.int32), lowered.tokens])
        return Side(numbers[self.tokens], self.offsets, lowered.vocabulary)

    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.tokens, minlength=self.types)[FIRST_WORD:]
        return dict(zip(self.vocabulary, counts.tolist(), strict=True))

    def padded(self, sentences: np.ndarray) -> np.ndarray:
        """[sentences, longest], filled up with NULL."""
        starts, ends = self.offsets[sentences, None], self.offsets[sentences + 1, None]
        places = starts + np.arange((ends - starts).max())
        return np.where(places < ends, self.tokens.take(places, mode="clip"), NULL).astype(np.int64)


def word_numbers(vocabulary: Sequence[str]) -> dict[str, int]:
    return {word: number for number, word in enumerate(vocabulary, FIRST_WORD)}


def commonest(sides: Sequence[Side], size: int) -> list[str]:
    counts = sum((Counter(side.counts()) for side in sides), Counter[str]())
    # Words seen once are left to UNKNOWN, which new text needs to have been trained.
    words = counts.most_common(size)
    return [word for word, count in words if count > 1] or [word for word, _ in words]


class SideBuilder:
    def __init__(self) -> None:
        self.numbers: dict[str, int] = defaultdict(itertools.count(FIRST_WORD).__next__)
        self.tokens, self.offsets = array("i"), array("q", [0])

    def add(self, words: Sequence[str]) -> None:
        self.tokens.extend(map(self.numbers.__getitem__, words))
        self.offsets.append(len(self.tokens))

    def finish(self) -> Side:
        return Side(np.asarray(self.tokens, np.int32), np.asarray(self.offsets, np.int64), list(self.numbers))


def side_of(sentences: Iterable[Sequence[str]]) -> Side:
    builder = SideBuilder()
    for words in sentences:
        builder.add(words)
    return builder.finish()


class ParallelText(NamedTuple):
    source: Side
    target: Side

    @classmethod
    def of(cls, pairs: Iterable[Pair]) -> Self:
        sources, targets = SideBuilder(), SideBuilder()
        for source, target in pairs:
            sources.add(source)
            targets.add(target)
        return cls(sources.finish(), targets.finish())

    def swapped(self) -> "ParallelText":
        return ParallelText(self.target, self.source)

    def lower_cased(self) -> "ParallelText":
        return ParallelText(self.source.lower_cased(), self.target.lower_cased())
