"""Download the pretrained models that have a record, where this machine lacks them."""

import sys
from pathlib import Path

from latentext.errors import plain_errors
from latentext.storage.backbone_records import why_missing
from latentext.storage.backbones import Backbone
from latentext.storage.stamps import SUFFIX


def main(records: Path) -> None:
    for record in sorted([*records.glob("*.json"), *records.glob("optional/*.json")]):
        if not record.name.endswith(SUFFIX) and not why_missing(record):
            backbone = Backbone.read(record)
            print(f"{backbone.name}: {backbone.folder()}")


if __name__ == "__main__":
    with plain_errors():
        main(Path(sys.argv[1]))
