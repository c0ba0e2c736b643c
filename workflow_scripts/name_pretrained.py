"""Name a pretrained model as a word representation."""

from pathlib import Path

from latentext.baselines.words.folder import StoredRepresentation
from latentext.baselines.words.settings import PretrainedSettings
from latentext.storage.backbones import Backbone
from latentext.storage.files import read_record


def main(backbone: Path, settings: PretrainedSettings, description: Path) -> None:
    record = read_record(backbone)
    found = record if "missing" in record else record | Backbone.read(backbone).as_record(description.parent)
    StoredRepresentation(settings=settings, backbone=found).write(description)
