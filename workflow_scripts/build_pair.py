"""Prepare a language pair's training text."""

from pathlib import Path

from latentext.data.build.pair_settings import PairSettings
from latentext.data.build.pairs import build_pair


def main(sources: list[Path], settings: PairSettings, record: Path, seed: int = 0) -> None:
    print(build_pair(settings, sources, record.parent, seed))
