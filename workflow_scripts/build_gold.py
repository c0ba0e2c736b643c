"""Read a language pair's gold links."""

from pathlib import Path

from latentext.data.build.pair_settings import GoldSettings
from latentext.data.build.pairs import build_gold


def main(sources: list[Path], settings: GoldSettings, record: Path) -> None:
    build_gold(settings, sources, record)
