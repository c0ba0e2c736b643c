"""Clean and split one corpus."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.data.build.corpus import build_corpus
from latentext.data.settings import CorpusSettings
from workflow_scripts.entry import run


def main(
    settings: Annotated[str, Option()], source: Annotated[Path, Option()], record: Annotated[Path, Option()]
) -> None:
    sizes = build_corpus(CorpusSettings.model_validate_json(settings), source, record.parent)
    print(f"{record.parent.name}: " + ", ".join(f"{size:,} {part}" for part, size in sizes.items()))


if __name__ == "__main__":
    run(main)
