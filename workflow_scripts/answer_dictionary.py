"""Answer a dictionary's test items with one autoencoder's flows and controls."""

from pathlib import Path
from typing import Annotated

from safetensors.numpy import load_file
from typer import Argument, Option

from latentext.data.dictionary import Dictionary
from latentext.evaluation.definitions import model_answers
from latentext.experiment.definitions.plan import TRAINED_ON
from latentext.interfaces import Posterior
from latentext.storage.files import write_record
from latentext.vae.inference import TrainedAutoencoder
from workflow_scripts.entry import run


def main(
    dictionary: Annotated[Path, Option()],
    posteriors: Annotated[Path, Option()],
    record: Annotated[Path, Option(help="Named after its table.")],
    flows: Annotated[list[Path] | None, Argument(help="Each ends in FLOW/VECTORS/TABLE/flow.json.")] = None,
    device: str = "auto",
) -> None:
    model, posterior = TrainedAutoencoder(posteriors.parent, device), Posterior(**load_file(posteriors))
    folders = {(flow.parts[-4], flow.parts[-3]): flow.parent for flow in flows or []}
    answers = model_answers(model, posterior, Dictionary.read(dictionary), folders, TRAINED_ON[record.stem])
    origin = {"run": posteriors.parent.name, "kind": model.network.settings.kind}
    write_record(record, {"answers": [each | origin for each in answers]})


if __name__ == "__main__":
    run(main)
