"""Answer a dictionary's test items with one autoencoder's flows and controls."""

from pathlib import Path

from safetensors.numpy import load_file

from latentext.data.dictionary import Dictionary
from latentext.evaluation.definitions import model_answers
from latentext.interfaces import Posterior
from latentext.storage.files import write_record
from latentext.vae.inference import TrainedAutoencoder


def main(
    dictionary: Path,
    posteriors: Path,
    record: Path,
    flows: list[Path],
    splits: tuple[str, ...],
    device: str = "auto",
) -> None:
    model, posterior = TrainedAutoencoder(posteriors.parent, device), Posterior(**load_file(posteriors))
    # Each ends in FLOW/VECTORS/TABLE/flow.json.
    folders = {(flow.parts[-4], flow.parts[-3]): flow.parent for flow in flows}
    answers = model_answers(model, posterior, Dictionary.read(dictionary), folders, splits)
    origin = {"run": posteriors.parent.name, "kind": model.network.settings.kind}
    write_record(record, {"answers": [each | origin for each in answers]})
