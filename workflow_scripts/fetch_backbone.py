"""Find or download a pretrained model, and record which exact one it is."""

from pathlib import Path

from latentext.storage.backbone_records import write_backbone_record


def main(name: str, record: Path, optional: bool = False, attempt: int = 0) -> None:
    print(write_backbone_record(name, record, optional, attempt))
