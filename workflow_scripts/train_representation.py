"""Train a word representation, or name a pretrained one."""

from pathlib import Path
from typing import Annotated

from pydantic import TypeAdapter
from typer import Argument, Option

from latentext.baselines.words.fit import fit_network
from latentext.baselines.words.folder import StoredRepresentation, write_fitted
from latentext.baselines.words.kinds import network_class
from latentext.baselines.words.settings import PretrainedSettings, RepresentationSettings
from latentext.data.build.pairs import read_splits
from latentext.report.tables.writing import write_csv
from latentext.storage.backbones import Backbone
from latentext.storage.files import read_record
from latentext.training.cpu_tuning import flush_denormals
from latentext.training.devices import choose_device
from workflow_scripts.entry import run


def main(
    source: Annotated[Path, Argument(help="A pair.json, or a backbone's record.")],
    settings: Annotated[str, Option()],
    description: Annotated[Path, Option()],
    own_file: Path | None = None,
    untrained: bool = False,
    seed: int = 0,
    device: str = "auto",
) -> None:
    flush_denormals()
    entry: RepresentationSettings = TypeAdapter(RepresentationSettings).validate_json(settings)
    record, folder = read_record(source), description.parent
    if isinstance(entry, PretrainedSettings):
        found = record if "missing" in record else record | Backbone.read(source).as_record(folder)
        StoredRepresentation(settings=entry, backbone=found).write(description)
        return
    build = network_class(entry.kind, own_file)
    fitted = fit_network(
        build, entry, read_splits(source.parent), seed, choose_device(device), folder.name, untrained
    )
    write_csv(folder / "history.csv", fitted.history)
    write_fitted(description, fitted, record["source"], untrained)
    print(f"{folder.name}: {fitted.validation_loss:.3f} on held-out text ({build.objective})")


if __name__ == "__main__":
    run(main)
