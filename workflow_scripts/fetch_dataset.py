"""Find or download a dataset, and record where its files are."""

from pathlib import Path

from latentext.data.catalog.registry import dataset
from latentext.data.download.fetch import fetch
from latentext.data.settings import DataSettings


def main(name: str, settings: DataSettings, record: Path) -> None:
    found = fetch(dataset(name), settings)
    found.write(record)
    print(f"{name}: {found.source}, in {found.root}")
