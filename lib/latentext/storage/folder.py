"""The one kind of stored folder: a JSON description, and the safetensors weights whose hash it holds."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from latentext.errors import LatentextError
from latentext.storage.files import array_bytes, atomic_path, read_record, record_text, sha256

FORMAT_VERSION = 1


@dataclass(frozen=True)
class FolderKind:
    owner: str
    """Whose folder it is, for messages."""
    description_file: str
    weights_file: str
    example: str

    def find(self, place: str | Path) -> Path:
        """The folder, from itself or from its description."""
        folder = Path(place).expanduser()
        if folder.name == self.description_file:
            folder = folder.parent
        if not (folder / self.description_file).is_file():
            problem = f"has no {self.description_file}" if folder.exists() else "does not exist"
            raise LatentextError(f"{folder} {problem}; name {self.owner}'s folder, such as {self.example}")
        return folder

    def read_description(self, folder: Path) -> dict[str, Any]:
        record = read_record(self.find(folder) / self.description_file, FORMAT_VERSION)
        del record["format_version"]
        return record

    def read_weights(self, folder: Path, weights_sha256: str | None) -> dict[str, Any]:
        """Refuses any but the weights that the description was written with."""
        from safetensors import SafetensorError
        from safetensors.numpy import load_file  # late, so that reading a description needs no NumPy

        path = folder / self.weights_file
        try:
            arrays = load_file(path)
        except (OSError, SafetensorError, TypeError):
            problem = "missing or truncated"
        else:
            # Hashed after reading, so that a file which is replaced meanwhile is refused too.
            if sha256(path) == weights_sha256:
                return arrays
            problem = "damaged or another model's"
        raise LatentextError(f"{path} is {problem}; copy the whole folder again or retrain it")

    def write(
        self, folder: Path, describe: Callable[[str], Mapping[str, Any]], arrays: Mapping[str, Any]
    ) -> None:
        """`describe` gives the description, from the weights' hash.

        Both files are complete before either replaces an older one, and the description comes last.
        """
        weights = array_bytes(arrays)
        description = record_text(describe(hashlib.sha256(weights).hexdigest()), FORMAT_VERSION)
        with atomic_path(folder / self.description_file) as new_description:
            new_description.write_bytes(description.encode())
            with atomic_path(folder / self.weights_file) as new_weights:
                new_weights.write_bytes(weights)

    def misfit(self, folder: Path) -> LatentextError:
        return LatentextError(
            f"{folder / self.weights_file} does not fit its {self.description_file} or the pretrained models "
            "named there; restore the folder or retrain it"
        )


AUTOENCODER = FolderKind(
    "an autoencoder", "model.json", "weights.safetensors", "results/models/wordnet/llamavae-plus-beta0.0"
)
FLOW = FolderKind(
    "a flow",
    "flow.json",
    "flow.safetensors",
    "results/flows/wordnet-words/llamavae-beta1.0/ridge-start/contextual/table8",
)
ALIGNER = FolderKind(
    "an aligner", "aligner.json", "aligner.safetensors", "results/models/en-fr/embedalign-seed0"
)
REPRESENTATION = FolderKind(
    "a representation", "representation.json", "representation.safetensors", "results/models/en-fr/elmo"
)
KINDS = (AUTOENCODER, FLOW, ALIGNER, REPRESENTATION)
