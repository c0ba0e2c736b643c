"""Parallel text: read as a stream of word pairs, and held as arrays of word numbers."""

import itertools
import re
import sys
import warnings
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from latentext.data.readers.lines import read_lines
from latentext.errors import LatentextError

SEPARATOR = "|||"
NULL, UNKNOWN, FIRST_WORD = 0, 1, 2
"""Word numbers. A vocabulary lists the real words only, and its first has the number FIRST_WORD."""

_OPENING_TAG = re.compile(r"\s*<(s|seg)\s[^<>=]+=[^<>]*>", re.IGNORECASE)

Pair = tuple[Sequence[str], Sequence[str]]


def split_words(line: str) -> list[str]:
    """At spaces and tabs only, as fast_align does, so that positions mean the same."""
    return list(filter(None, line.replace("\t", " ").split(" ")))


def read_pairs(
    path: Path | str, target_path: Path | str | None = None, encoding: str | None = None, lower: bool = True
) -> Iterator[Pair]:
    """One pair for each line, of `source ||| target` or of two files. Either side may be empty."""
    if target_path:
        return _word_pairs(_two_files(path, target_path, encoding), path, lower)
    return _word_pairs(_one_file(read_lines(path, encoding, True), path), path, lower)


def read_piped_pairs(encoding: str | None) -> Iterator[Pair]:
    """From standard input, with their case. It reads no line ahead, so each can be answered at once."""

    def lines() -> Iterator[tuple[int, str]]:
        for number, line in enumerate(sys.stdin.buffer, start=1):
            try:
                yield number, line.decode(encoding or "utf-8-sig").rstrip("\r\n")
            except UnicodeError:
                raise LatentextError(
                    f"standard input, line {number}: not {encoding or 'UTF-8'}; set --encoding"
                ) from None

    return _word_pairs(_one_file(lines(), "-"), "-", lower=False)


def _word_pairs(sides: Iterator[Sequence[str]], path: Path | str, lower: bool) -> Iterator[Pair]:
    """The tags that number a corpus's sentences, `<s snum=1>` or `<seg id="1">`, are no words."""

    def words(sentence: str) -> list[str]:
        if tag := _OPENING_TAG.match(sentence):
            sentence = re.sub(f"</{tag[1]}>", " ", sentence[tag.end() :], flags=re.IGNORECASE)
        return split_words(sentence.lower() if lower else sentence)

    for number, (source, target) in enumerate(sides):
        pair = words(source), words(target)
        if not number and any(side[:1] == ["<s>"] for side in pair):
            warnings.warn(
                f"{path}: <s> and </s> count as words; remove them if your links do not", stacklevel=2
            )
        yield pair


def _one_file(lines: Iterator[tuple[int, str]], path: Path | str) -> Iterator[Sequence[str]]:
    separator = None
    for number, line in lines:
        if not line.strip():
            yield "", ""
            continue
        separator = separator or ("\t" if SEPARATOR not in line and "\t" in line else SEPARATOR)
        if len(sides := line.split(separator)) != 2:
            name = "tabs" if separator == "\t" else f"'{SEPARATOR}'"
            label = "standard input" if str(path) == "-" else path
            raise LatentextError(
                f"{label}, line {number}: {len(sides) - 1} {name} where one is needed; "
                f"write 'source {SEPARATOR} target' on each line, or give two parallel files"
            )
        yield sides


def _two_files(first: Path | str, second: Path | str, encoding: str | None) -> Iterator[Sequence[str]]:
    if str(first) == str(second) == "-":
        raise LatentextError("standard input can be only one of the two files; name the other")
    both = itertools.zip_longest(read_lines(first, encoding, True), read_lines(second, encoding, True))
    for source, target in both:
        if source and target:
            yield source[1], target[1]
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
