"""Split a dictionary so that nothing held out is also trained on."""

import random
from collections import Counter
from collections.abc import Collection, Sequence

from latentext.data.catalog.dictionaries import DictionarySettings
from latentext.data.dictionary import SPLITS, Entry, identities, text_key
from latentext.errors import LatentextError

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

    Entries marked as test stay so. Otherwise no word or gloss is in two splits, and no gloss whose
    `text_key` is in `already_seen` is held out.
    """
    order = [row for row, entry in enumerate(entries) if settings.takes(entry.gloss)]
    dropped["outside min_words and max_words"] += len(entries) - len(order)
    random.Random(seed).shuffle(order)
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
    for split in room:
        for row in order:
            entry = entries[row]
            if not room[split] or row in splits or entry.split == "test":
                continue
            keys = identities(entry)
            unseen = split == "train" or text_key(entry.gloss) not in already_seen
            if unseen and all(owners.get(key, split) == split for key in keys):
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
