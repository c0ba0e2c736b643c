"""Find or download a dataset, and record where its files are."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.data.catalog.registry import dataset
from latentext.data.download.fetch import fetch
from latentext.data.settings import DataSettings
from workflow_scripts.entry import run


def main(
    name: Annotated[str, Option()], settings: Annotated[str, Option()], record: Annotated[Path, Option()]
) -> None:
    found = fetch(dataset(name), DataSettings.model_validate_json(settings))
    found.write(record)
    print(f"{name}: {found.source}, in {found.root}")


if __name__ == "__main__":
    run(main)
