"""flow.json: what a flow is, and which autoencoder it belongs to. Reading it needs no torch."""

from pathlib import Path

from latentext.errors import LatentextError
from latentext.flow.settings import InvertibleSettings
from latentext.storage.files import read_record, write_record
from latentext.storage.schema import Settings

FORMAT_VERSION = 1
FLOW_FILE = "flow.json"
FLOW_WEIGHTS = "flow.safetensors"


class FlowDescription(Settings):
    settings: InvertibleSettings
    vectors: str
    """The kind of word vector, which is also its key in a CODWOE file."""
    word_size: int
    latent_size: int
    trained_on: list[str]
    autoencoder: str
    """Its folder, relative to this one."""
    autoencoder_sha256: str
    """Of its weights."""
    weights_sha256: str
    words: list[str]

    def write(self, folder: Path) -> None:
        write_record(folder / FLOW_FILE, self.model_dump(mode="json"), FORMAT_VERSION)


def find_flow(name: str | Path) -> tuple[Path, FlowDescription]:
    """From a flow's folder or its flow.json."""
    folder = Path(name).expanduser()
    folder = folder.parent if folder.name == FLOW_FILE else folder
    if not (folder / FLOW_FILE).is_file():
        problem = f"has no {FLOW_FILE}" if folder.exists() else "does not exist"
        raise LatentextError(
            f"{folder} {problem}; name a flow's folder, such as "
            "results/flows/wordnet-words/llamavae-beta1.0/ridge-start/contextual/table8"
        )
    record = read_record(folder / FLOW_FILE, FORMAT_VERSION)
    del record["format_version"]
    return folder, FlowDescription.parse(record, str(folder / FLOW_FILE))
