"""WordNet's words and definitions as a dictionary, with text to compute their vectors from."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

from latentext.data.build.dictionary_splits import split_by_word
from latentext.data.catalog.corpora import Synset
from latentext.data.catalog.dictionaries import DictionarySettings
from latentext.data.dictionary import Entry, text_key

MOST_SENSES = 4
"""One vector has to stand for all of a word's senses."""
FEWEST_USES = 3
QUOTED_WORDS = 4
"""A line that contains a gloss of this length or more is left out like the gloss itself."""
WORD = re.compile(r"[a-z]+")


class Selection(NamedTuple):
    entries: list[Entry]
    text: list[str]
    """Definitions and examples from the synsets that hold none of the entries' words or glosses."""
    dropped: dict[str, int]


def select_entries(
    synsets: Sequence[Synset], settings: DictionarySettings, already_seen: Collection[str], seed: int
) -> Selection:
    senses = Counter(lemma.lower() for synset in synsets for lemma in synset.lemmas)
    candidates = [
        Entry(f"wordnet.{number}", word, synset.part_of_speech, synset.definition)
        for number, synset in enumerate(synsets, start=1)
        if WORD.fullmatch(word := synset.lemmas[0])
        and senses[word] <= MOST_SENSES
        and word not in WORD.findall(synset.definition.lower())
        and settings.takes(synset.definition)
    ]
    candidates = _used_in(_text_without(synsets, []), candidates)
    # Dropping an entry only ever adds text, so the words that pass this count keep their uses.
    candidates = _used_in(_text_without(synsets, candidates), candidates)
    dropped: Counter[str] = Counter()
    splits = split_by_word(candidates, settings, seed, dropped, "WordNet", already_seen)
    entries = [candidates[row]._replace(split=split) for row, split in splits.items()]
    return Selection(entries, _text_without(synsets, entries), dict(+dropped))


def _used_in(text: Sequence[str], entries: Sequence[Entry]) -> list[Entry]:
    uses = Counter(word for line in text for word in re.findall(r"\w+", line.lower()))
    return [entry for entry in entries if uses[entry.word] >= FEWEST_USES]


def _text_without(synsets: Sequence[Synset], entries: Sequence[Entry]) -> list[str]:
    words = {entry.word for entry in entries}
    own = [any(lemma.lower() in words for lemma in synset.lemmas) for synset in synsets]
    definitions = [synset.definition for synset in compress(synsets, own)]
    glosses = set(map(text_key, definitions))
    quotable: dict[tuple[str, ...], list[str]] = {}
    for gloss in map(str.lower, definitions):
        if len(start := tuple(gloss.split()[:QUOTED_WORDS])) == QUOTED_WORDS:
            quotable.setdefault(start, []).append(gloss)
    lines = (
        line
        for synset, mine in zip(synsets, own, strict=True)
        if not mine
        for line in (synset.definition, *synset.examples)
    )
    return [line for line in lines if text_key(line) not in glosses and not _quotes(line, quotable)]


def _quotes(line: str, glosses: Mapping[tuple[str, ...], list[str]]) -> bool:
    """`glosses` are filed under their first words."""
    words = line.lower().split()
    starts = (tuple(words[start : start + QUOTED_WORDS]) for start in range(len(words)))
    return any(gloss in line.lower() for start in starts for gloss in glosses.get(start, ()))
