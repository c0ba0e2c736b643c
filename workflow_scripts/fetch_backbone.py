"""Find or download a pretrained model, and record which exact one it is."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.storage.backbone_records import write_backbone_record
from workflow_scripts.entry import run


def main(
    name: Annotated[str, Option()],
    record: Annotated[Path, Option()],
    optional: bool = False,
    attempt: int = 0,
) -> None:
    print(write_backbone_record(name, record, optional, attempt))


if __name__ == "__main__":
    run(main)
