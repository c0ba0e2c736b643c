"""Train one EmbedAlign."""

from pathlib import Path

import torch

from latentext.align.embedalign.fit import Language, fit_embedalign
from latentext.align.embedalign.folder import write_embedalign
from latentext.align.settings import EmbedAlignSettings
from latentext.data.build.pairs import read_gold, read_splits
from latentext.report.tables.writing import write_csv
from latentext.storage.backbones import Backbone
from latentext.storage.files import read_record
from latentext.training.devices import choose_device


def main(
    pairs: list[Path],
    golds: list[Path],
    settings: EmbedAlignSettings,
    history: Path,
    translate: bool = True,
    seed: int = 0,
    device: str = "auto",
    backbone: Path | None = None,
) -> None:
    torch.set_flush_denormal(True)  # a peaked softmax gives numbers so small that a CPU crawls over them
    folder, links = history.parent, {file.parent: read_gold(file).get("validation") for file in golds}
    languages = [Language(*read_splits(pair.parent), links.get(pair.parent)) for pair in pairs]
    label = f"{folder.parent.name}/{folder.name}"
    encoder = Backbone.read(backbone) if backbone else None
    fitted = fit_embedalign(settings, languages, translate, seed, choose_device(device), label, encoder)
    write_csv(history, fitted.history)
    write_embedalign(folder, fitted, {pair.parent.name: read_record(pair)["source"] for pair in pairs}, seed)
    print(
        f"{label}: {fitted.history[-1]['sentences']:,} pairs seen, {fitted.too_long:,} left out as too long"
    )
