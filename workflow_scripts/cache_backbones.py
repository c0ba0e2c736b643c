"""Download the pretrained models that have a record, where this machine lacks them."""

from pathlib import Path

from latentext.storage.backbone_records import why_missing
from latentext.storage.backbones import Backbone
from latentext.storage.stamps import SUFFIX


def main(records: Path) -> None:
    for record in sorted([*records.glob("*.json"), *records.glob("optional/*.json")]):
        if not record.name.endswith(SUFFIX) and not why_missing(record):
            backbone = Backbone.read(record)
            print(f"{backbone.name}: {backbone.folder()}")
