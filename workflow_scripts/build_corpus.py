"""Clean and split one corpus."""

from pathlib import Path

from latentext.data.build.corpus import build_corpus
from latentext.data.settings import CorpusSettings


def main(settings: CorpusSettings, source: Path, record: Path) -> None:
    sizes = build_corpus(settings, source, record.parent)
    print(f"{record.parent.name}: " + ", ".join(f"{size:,} {part}" for part, size in sizes.items()))
