"""A dictionary from CODWOE's files, or from a user's table and word vectors."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from latentext.data.build.dictionary_splits import split_by_word
from latentext.data.catalog.dictionaries import DictionarySettings
from latentext.data.dictionary import Dictionary, Entry
from latentext.data.readers import codwoe
from latentext.data.readers.sentences import read_columns
from latentext.data.readers.word_vectors import load_word_vectors
from latentext.errors import LatentextError

Found = tuple[list[Entry], dict[str, np.ndarray]]


def dictionary_from_files(
    settings: DictionarySettings,
    files: Mapping[str, Path],
    vector_files: Mapping[str, Path],
    source: str,
    seed: int,
) -> Dictionary:
    """`files` has "train", and may have "test"."""
    dropped: Counter[str] = Counter()
    if vector_files:
        entries, vectors = _from_tables(settings, files, vector_files, dropped)
    else:
        entries, vectors = _from_codwoe(settings, files)
    splits = split_by_word(entries, settings, seed, dropped, str(files["train"]))
    return Dictionary(
        source,
        [entries[row]._replace(split=split) for row, split in splits.items()],
        {kind: each[list(splits)] for kind, each in vectors.items()},
        {kind: vector_files[kind].name if vector_files else "given with the data" for kind in vectors},
        dict(+dropped),
    )


def _from_codwoe(settings: DictionarySettings, files: Mapping[str, Path]) -> Found:
    entries: list[Entry] = []
    parts: dict[str, list[np.ndarray]] = {kind: [] for kind in settings.kinds}
    for split, path in files.items():
        items = codwoe.read_items(path, settings.encoding)
        entries += codwoe.entries_of(items, path, split)
        for kind, earlier in parts.items():
            earlier.append(codwoe.vectors_of(items, kind, path, earlier[0].shape[1] if earlier else None))
    return entries, {kind: np.concatenate(each) for kind, each in parts.items()}


def _from_tables(
    settings: DictionarySettings,
    files: Mapping[str, Path],
    vector_files: Mapping[str, Path],
    dropped: Counter[str],
) -> Found:
    rows = [
        Entry(f"{path.name}:{number}", word, None, gloss, split)
        for split, path in files.items()
        for number, (word, gloss) in read_columns(
            path, [settings.word_column, settings.column or "gloss"], settings
        )
    ]
    whole = [entry for entry in rows if entry.word and entry.gloss]
    entries = list({(entry.word, entry.gloss, entry.split): entry for entry in whole}.values())
    dropped.update(
        {"without a word or gloss": len(rows) - len(whole), "duplicate": len(whole) - len(entries)}
    )

    tables = {}
    for kind in settings.kinds:
        known = load_word_vectors(vector_files[kind])
        forms = {
            word: word if word in known else word.lower() for word in (str(entry.word) for entry in entries)
        }
        tables[kind] = {word: np.array(known[form]) for word, form in forms.items() if form in known}
        if entries and not tables[kind]:
            raise LatentextError(
                f"{vector_files[kind]} has no word of {files['train']}, such as {entries[0].word!r}; "
                "check word_column and the vectors' language"
            )
    covered = [entry for entry in entries if all(entry.word in table for table in tables.values())]
    dropped["without a word vector"] = len(entries) - len(covered)
    return covered, {
        kind: np.array([table[str(entry.word)] for entry in covered]) for kind, table in tables.items()
    }
