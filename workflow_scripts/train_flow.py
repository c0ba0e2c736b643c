"""Train the flows for one autoencoder and one kind of word vector."""

from pathlib import Path
from typing import Annotated

from safetensors.numpy import load_file
from typer import Option

from latentext.data.dictionary import Dictionary
from latentext.experiment.definitions.plan import TRAINED_ON
from latentext.flow.fit import Pairs, fit_flows
from latentext.flow.folder import write_flow
from latentext.flow.settings import InvertibleSettings
from latentext.interfaces import Posterior
from latentext.report.tables.writing import write_csv
from latentext.training.devices import choose_device
from workflow_scripts.entry import run


def main(
    dictionary: Annotated[Path, Option()],
    posteriors: Annotated[Path, Option()],
    settings: Annotated[str, Option()],
    history: Annotated[Path, Option(help="Ends in VECTORS/TABLE/history.csv.")],
    seed: int = 0,
    device: str = "auto",
) -> None:
    entries, method = Dictionary.read(dictionary), InvertibleSettings.model_validate_json(settings)
    folder, kind, splits = history.parent, history.parts[-3], TRAINED_ON[history.parts[-2]]
    posterior = Posterior(**load_file(posteriors))
    pairs = Pairs(entries.vectors[kind], posterior, entries.rows(*splits), entries.rows("validation"))
    networks, steps = fit_flows(pairs, method, seed, choose_device(device), "/".join(folder.parts[-4:]))
    write_csv(history, steps)
    write_flow(folder, networks, method, posteriors.parent, kind, splits, entries.word_vectors(kind))


if __name__ == "__main__":
    run(main)
