"""Train a count-based aligner in both directions."""

from pathlib import Path

from latentext.align.counts.aligner import fit_counts
from latentext.align.counts.folder import write_counts
from latentext.align.settings import CountSettings
from latentext.data.build.pairs import whole_text
from latentext.report.tables.writing import write_csv
from latentext.storage.backbones import Backbone
from latentext.storage.files import read_record


def main(
    settings: CountSettings,
    pair: Path,
    history: Path,
    gold: Path | None = None,
    backbone: Path | None = None,
    threads: int = 1,
    seed: int = 0,
    device: str = "cpu",
) -> None:
    folder, text = history.parent, whole_text(pair.parent, gold)
    label = f"{pair.parent.name}/{folder.name}"
    aligner = fit_counts(settings, text, "union", threads, label)
    aligner.backbone = Backbone.read(backbone) if backbone else None
    if settings.similarity and settings.similarity.tuning_pairs:
        from latentext.align.counts.tuning import tune_encoder

        aligner.device = device
        tune_encoder(aligner, text, True, seed, label)
    write_csv(history, aligner.history)
    write_counts(folder, aligner, read_record(pair)["source"])
