"""Train the flows for one autoencoder and one kind of word vector."""

from pathlib import Path

from safetensors.numpy import load_file

from latentext.data.dictionary import Dictionary
from latentext.flow.fit import Pairs, fit_flows
from latentext.flow.folder import write_flow
from latentext.flow.settings import InvertibleSettings
from latentext.interfaces import Posterior
from latentext.report.tables.writing import write_csv
from latentext.training.devices import choose_device


def main(
    dictionary: Path,
    posteriors: Path,
    settings: InvertibleSettings,
    history: Path,
    kind: str,
    splits: tuple[str, ...],
    seed: int = 0,
    device: str = "auto",
) -> None:
    entries, folder = Dictionary.read(dictionary), history.parent
    posterior = Posterior(**load_file(posteriors))
    pairs = Pairs(entries.vectors[kind], posterior, entries.rows(*splits), entries.rows("validation"))
    networks, steps = fit_flows(pairs, settings, seed, choose_device(device), "/".join(folder.parts[-4:]))
    write_csv(history, steps)
    write_flow(folder, networks, settings, posteriors.parent, kind, splits, entries.word_vectors(kind))
