"""flow.json: what a flow is, and which autoencoder it belongs to. Reading it needs no torch."""

from pathlib import Path

from pydantic import PositiveInt

from latentext.flow.settings import InvertibleSettings
from latentext.storage.folder import FLOW
from latentext.storage.schema import Settings


class FlowDescription(Settings):
    settings: InvertibleSettings
    vectors: str
    """The kind of word vector, which is also its key in a CODWOE file."""
    word_size: PositiveInt
    latent_size: PositiveInt
    trained_on: list[str]
    autoencoder: str
    """Its folder, relative to this one."""
    autoencoder_sha256: str
    """Of its weights."""
    weights_sha256: str
    words: list[str]


def find_flow(name: str | Path) -> tuple[Path, FlowDescription]:
    """From a flow's folder or its flow.json."""
    folder = FLOW.find(name)
    return folder, FlowDescription.parse(FLOW.read_description(folder), str(folder / FLOW.description_file))
