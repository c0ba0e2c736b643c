"""Split a dictionary so that nothing held out is also trained on."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from latentext.data.catalog.dictionaries import DictionarySettings
from latentext.data.dictionary import SPLITS, Entry, identities, text_key
from latentext.errors import LatentextError
from latentext.metrics.near_duplicates import NearDuplicates

DEFAULT_HELD_OUT = 1000


def split_by_word(
    entries: Sequence[Entry],
    settings: DictionarySettings,
    seed: int,
    dropped: Counter[str],
    label: str,
    already_seen: Collection[str] = (),
) -> dict[int, str]:
    """The split of each entry that is kept, in random order.

    Entries marked as test stay so. Otherwise no word is in two splits, nor are a gloss and its
    near-duplicates, and no gloss that nearly repeats a text of `already_seen` is held out.
    """
    order = [row for row, entry in enumerate(entries) if settings.takes(entry.gloss)]
    dropped["outside min_words and max_words"] += len(entries) - len(order)
    random.Random(seed).shuffle(order)
    if not order:
        raise LatentextError(f"{label}: 0 usable entries; add entries, or change min_words or max_words")
    usual = max(2, min(DEFAULT_HELD_OUT, len(order) // 10))
    own_test = any(entry.split == "test" for entry in entries)
    splits = dict.fromkeys(
        [row for row in order if entries[row].split == "test"][: settings.test_size], "test"
    )
    room = {
        "test": 0 if own_test else settings.test_size or usual,
        "validation": settings.validation_size or usual,
    }
    room["train"] = settings.train_size or len(order)

    owners: dict[tuple[str, str], str] = {}
    seen = set(map(text_key, already_seen))
    index = NearDuplicates([*(entry.gloss for entry in entries), *already_seen])
    near_splits: defaultdict[int, set[str]] = defaultdict(set)  # where a row's near-duplicates are held out
    for split in room:
        for row in order:
            entry = entries[row]
            if not room[split] or row in splits or entry.split == "test":
                continue
            keys = identities(entry)
            if near_splits[row] - {split} or any(owners.get(key, split) != split for key in keys):
                continue
            if split != "train":
                if text_key(entry.gloss) in seen or ((near := index.of(row)) >= len(entries)).any():
                    continue
                for other in near.tolist():
                    near_splits[other].add(split)
            owners |= dict.fromkeys(keys, split)
            splits[row] = split
            room[split] -= 1
    dropped["beyond the sizes or sharing a held-out word or gloss"] += len(order) - len(splits)
    sizes = Counter(splits.values())
    if min(sizes[split] for split in SPLITS) < 2:
        given = ", ".join(f"{sizes[split]} {split}" for split in SPLITS)
        raise LatentextError(
            f"{label}: {len(order):,} usable entries give {given}, and each "
            "split needs two; add entries, or change test_size, validation_size, min_words or max_words"
        )
    return splits
