"""Prepare a language pair's training text."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.data.build.pair_settings import PairSettings
from latentext.data.build.pairs import build_pair
from workflow_scripts.entry import run


def main(
    sources: list[Path], settings: Annotated[str, Option()], record: Annotated[Path, Option()], seed: int = 0
) -> None:
    print(build_pair(PairSettings.model_validate_json(settings), sources, record.parent, seed))


if __name__ == "__main__":
    run(main)
