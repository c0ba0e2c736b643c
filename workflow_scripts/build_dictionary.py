"""Build one dictionary."""

from pathlib import Path

from latentext.baselines.dictionaries import build_dictionary
from latentext.data.catalog.dictionaries import DictionarySettings


def main(
    settings: DictionarySettings, sources: dict[str, Path], record: Path, seed: int = 0, device: str = "auto"
) -> None:
    dictionary = build_dictionary(settings, sources, seed, device)
    dictionary.write(record)
    print(
        f"{record.parent.name}: {len(dictionary.entries):,} entries; dropped: {dictionary.dropped or 'none'}"
    )
