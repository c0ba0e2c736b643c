"""Read a language pair's gold links."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.data.build.pair_settings import GoldSettings
from latentext.data.build.pairs import build_gold
from workflow_scripts.entry import run


def main(sources: list[Path], settings: Annotated[str, Option()], record: Annotated[Path, Option()]) -> None:
    build_gold(GoldSettings.model_validate_json(settings), sources, record)


if __name__ == "__main__":
    run(main)
