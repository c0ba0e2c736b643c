"""Train a word representation."""

from pathlib import Path

import torch

from latentext.baselines.words.fit import fit_network
from latentext.baselines.words.folder import write_fitted
from latentext.baselines.words.kinds import network_class
from latentext.baselines.words.settings import PretrainedSettings, RepresentationSettings
from latentext.data.build.pairs import read_splits
from latentext.report.tables.writing import write_csv
from latentext.storage.files import read_record
from latentext.training.devices import choose_device


def main(
    pair: Path,
    settings: RepresentationSettings,
    description: Path,
    own_file: Path | None = None,
    untrained: bool = False,
    seed: int = 0,
    device: str = "auto",
) -> None:
    torch.set_flush_denormal(True)  # a peaked softmax gives numbers so small that a CPU crawls over them
    assert not isinstance(settings, PretrainedSettings)
    folder = description.parent
    build = network_class(settings.kind, own_file)
    fitted = fit_network(
        build, settings, read_splits(pair.parent), seed, choose_device(device), folder.name, untrained
    )
    write_csv(folder / "history.csv", fitted.history)
    write_fitted(description, fitted, read_record(pair)["source"], untrained)
    print(f"{folder.name}: {fitted.validation_loss:.3f} on held-out text ({build.objective})")
