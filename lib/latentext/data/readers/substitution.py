"""Lexical substitution items, in the layout of Melamud's files."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from latentext.data.readers.lines import read_lines
from latentext.data.store import DatasetFiles
from latentext.errors import LatentextError
from latentext.metrics.gap import is_single_word


class Item(NamedTuple):
    words: list[str]
    position: int
    candidates: list[str]
    gold: dict[str, int]
    """How many annotators gave each substitute."""


def read_splits(sources: Sequence[Path], sample: int, seed: int) -> tuple[str, dict[str, list[Item]]]:
    """A description, and the items. `sources` are the dataset's record or the three files of `read_items`."""
    if len(sources) == 1:
        files, splits = DatasetFiles.read(sources[0]), {}
        for split, name in [("validation", "trial"), ("test", "test")]:
            paths = [
                files.path(file)
                for file in (f"lst_{name}.preprocessed", f"lst_{name}.gold", "lst.gold.candidates")
            ]
            # Latin-1 reads any byte, and the test file holds some that are no UTF-8.
            splits[split] = read_items(paths[0], paths[1], paths[2], "latin-1")
        source = files.source
    else:
        source, splits = sources[0].name, {"test": read_items(sources[0], sources[1], sources[2])}
    if 0 < sample < len(splits["test"]):
        source += f", sampled from {len(splits['test']):,}"
        splits = {
            split: random.Random(seed).sample(items, min(sample, len(items)))
            for split, items in splits.items()
        }
    return source, splits


def read_items(sentences: Path, gold: Path, candidates: Path, encoding: str | None = None) -> list[Item]:
    """Entries of several words are left out, and so are items with no other gold."""
    pools = {key: list(filter(is_single_word, entries)) for _, key, entries in _lists(candidates, encoding)}
    weights = {}
    for number, key, entries in _lists(gold, encoding):
        counted = [entry.rpartition(" ") for entry in entries]
        if not all(count.isdecimal() for _, _, count in counted):
            raise LatentextError(f"{gold}, line {number}: write 'lemma.pos ID :: word COUNT;word COUNT;'")
        weights[key] = {
            word: int(count) for word, _, count in counted if word and is_single_word(word) and int(count)
        }
    items = []
    for number, line in read_lines(sentences, encoding):
        if not line.strip():
            continue
        lemma, name, position, sentence, *_ = [*line.split("\t"), "", "", ""]
        words, pool = sentence.split(" "), pools.get(".".join(lemma.split(".")[:2]))
        if not position.isdecimal() or int(position) >= len(words) or not sentence:
            raise LatentextError(
                f"{sentences}, line {number}: write lemma.pos, ID, the word's position from 0 "
                "and the sentence, with tabs between"
            )
        if pool is None:
            raise LatentextError(
                f"{sentences}, line {number}: {candidates} lacks '{lemma}'; add its candidates"
            )
        if found := weights.get(f"{lemma} {name}"):
            items.append(Item(words, int(position), pool, found))
    if not items:
        raise LatentextError(
            f"no line of {sentences} has a one-word substitute in {gold}; check lemmas and IDs"
        )
    return items


def _lists(path: Path, encoding: str | None) -> Iterator[tuple[int, str, list[str]]]:
    for number, line in read_lines(path, encoding):
        key, mark, entries = line.partition("::")
        if mark:
            # A space after a word stays: the official scorer counts such an entry as several words.
            yield number, key.strip(), list(dict.fromkeys(filter(None, map(str.lstrip, entries.split(";")))))
        elif line.strip():
            raise LatentextError(
                f"{path}, line {number}: '::' is missing between the key and its substitutes"
            )
