"""Sentences with labelled spans, as CoNLL or JSON Lines, in and out."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

from latentext.data.readers.lines import file_label
from latentext.data.readers.parallel import split_words
from latentext.errors import LatentextError

Lines = Sequence[tuple[int, str]]
SPAN_KEYS = ("spans", "entities", "labels", "label")
_CONLL_TAG = re.compile(r"O|[BIESLU]-(.+)")
_DOCUMENT_START = "-DOCSTART-"


class Label(NamedTuple):
    """It counts characters in a text, and words in a list of words. `end` is the place after its last."""

    start: int
    end: int
    label: Any


class Labelled(NamedTuple):
    sentence: str | list[str]
    labels: list[Label]


def checked_labels(given: Any, size: int, where: str) -> list[Label]:
    """Each is `[start, end, label]`, or has those keys."""
    labels = []
    for each in given if isinstance(given, list | tuple) else [given]:
        parts = [each.get(key) for key in Label._fields] if isinstance(each, dict) else each
        match parts:
            case (Integral() as start, Integral() as end, label) if (
                label is not None and 0 <= int(start) < int(end) <= size
            ):
                labels.append(Label(int(start), int(end), label))
            case _:
                raise LatentextError(
                    f"{where}: {each!r:.60} is not a span of this sentence; "
                    f"give a start, a later end up to {size}, and a label"
                )
    return labels


def looks_like_json(lines: Lines) -> bool:
    return bool(re.match(r'\s*\[?\s*\{\s*"[^"]*"\s*:', "".join(line for _, line in lines[:5])))


def looks_like_conll(lines: Lines) -> bool:
    rows = [split_words(line) for _, line in lines[:200] if line.strip() and not _is_comment(line)]
    tags = [row[-1] for row in rows if len(row) > 1 and _CONLL_TAG.fullmatch(row[-1])]
    # A segment may end in E-mail or U-turn.
    return 2 * len(tags) > len(rows) and any(tag[0] in "OB" for tag in tags)


def json_records(lines: Lines, path: Path | str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Where each record stands, and the record, which has a `text`."""
    for number, line in lines:
        if not line.strip():
            continue
        where = f"{file_label(path)}, line {number}"
        try:
            record = json.loads(line)
            json.dumps(record, ensure_ascii=False).encode()
        except UnicodeError:
            raise LatentextError(f"{where} is not valid Unicode; repair or remove it") from None
        except (ValueError, RecursionError):
            record = None
        if not (isinstance(record, dict) and isinstance(record.get("text"), str)):
            raise LatentextError(f'{where}: write one JSON object on each line, with its sentence in "text"')
        yield where, record


def span_keys(records: Sequence[dict[str, Any]], path: Path | str) -> list[str]:
    """Those that hold spans. A list of strings is the classes of the whole text."""
    lists = [(key, each[key]) for each in records for key in SPAN_KEYS if isinstance(each.get(key), list)]
    classes = {key for key, values in lists if values and all(isinstance(each, str) for each in values)}
    if keys := list(dict.fromkeys(key for key, _ in lists if key not in classes)):
        return keys
    raise LatentextError(
        f"{file_label(path)}: no line has a list of spans; put them under one of {', '.join(SPAN_KEYS)}"
    )


def moved_span(span: Any, start: int, end: int, text: str) -> Any:
    """A span of JSON at its place in another `text`. An object keeps what does not count tokens."""
    if not isinstance(span, dict):
        return [start, end, span[2]]
    moved = span | {"start": start, "end": end} | ({"text": text[start:end]} if "text" in span else {})
    return {key: value for key, value in moved.items() if key not in ("token_start", "token_end")}


def conll_rows(lines: Lines) -> Iterator[list[tuple[int, list[str]]]]:
    """For each sentence, each word's line number and columns."""
    rows = ((number, split_words(line)) for number, line in lines if not _is_comment(line))
    for has_words, sentence in groupby(rows, lambda row: bool(row[1]) and row[1][0] != _DOCUMENT_START):
        if has_words:
            yield list(sentence)


def read_conll(lines: Lines, path: Path | str) -> Iterator[Labelled]:
    """The word is in the first column, and its tag in the last: IOB1, IOB2, BIOES or BILOU."""
    for rows in conll_rows(lines):
        labels, goes_on = list[Label](), False
        for place, (number, (*columns, tag)) in enumerate(rows):
            if not (columns and (found := _CONLL_TAG.fullmatch(tag))):
                raise LatentextError(
                    f"{file_label(path)}, line {number}: '{tag[:30]}' is not a tag after a word; "
                    "end each line with O, B-LABEL or I-LABEL"
                )
            if goes_on and tag[0] in "IEL" and labels[-1].label == found[1]:
                labels[-1] = labels[-1]._replace(end=place + 1)
            elif tag != "O":
                labels.append(Label(place, place + 1, found[1]))
            goes_on = tag[0] in "BI"
        yield Labelled([columns[0] for _, columns in rows], labels)


def conll_text(words: Sequence[str], labels: Iterable[Label]) -> str:
    """IOB2, with the empty line that ends a sentence."""
    tags = ["O"] * len(words)
    for start, end, label in labels:
        tags[start:end] = [f"B-{label}", *[f"I-{label}"] * (end - start - 1)]
    return "".join(f"{word}\t{tag}\n" for word, tag in zip(words, tags, strict=True)) + "\n"


def _is_comment(line: str) -> bool:
    """`#` can be a word too."""
    return line.startswith("# ") and not _CONLL_TAG.fullmatch(line.split()[-1])
