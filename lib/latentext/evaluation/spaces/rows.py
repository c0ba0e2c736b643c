"""The rows of a table of sentence spaces, and where each one's vectors come from."""

from typing import Literal

from latentext.evaluation.spaces.settings import ClassifierSettings, FlowSettings, Pooling
from latentext.storage.schema import Settings


class Source(Settings):
    """The costly part of an encoder. Rows with the same source share its vectors."""

    kind: Literal[
        "sentence-transformers", "token-states", "autoencoder", "vector-file", "vector-dataset", "own"
    ]
    file: str
    """A backbone's or dataset's record, a model.json, the word vectors themselves, or the user's code."""


class Row(Settings):
    name: str
    source: Source
    pooling: Pooling | None = None
    autoencoder: str | None = None
    """Its model.json. Over any other source than itself, only its latent layer is applied."""
    flow: FlowSettings | None = None
    stand_in: str | None = None
    """What the word vectors are, if they replace published ones."""
    note: str | None = None
    is_baseline: bool = True
    """Otherwise the row is named after its autoencoder's kind and beta, as in Table 2."""


class RowGroup(Settings):
    """The rows over one source, which are scored in one job."""

    rows: list[Row]
    classifiers: ClassifierSettings
    senteval: bool | str
    seed: int

    @property
    def files(self) -> list[str]:
        named = (file for row in self.rows for file in (row.source.file, row.autoencoder))
        return list(dict.fromkeys(filter(None, named)))
