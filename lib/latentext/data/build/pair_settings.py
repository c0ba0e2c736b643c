"""A language pair in the config: its parallel text and its gold links."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from latentext.data.catalog.parallel import GOLD_SETS, PARALLEL_CORPORA
from latentext.data.readers.links import LinkFormat
from latentext.data.readers.settings import Encoding, check_source
from latentext.storage.schema import Settings

LanguageCode = Annotated[str, Field(pattern=r"^[a-z]{2,3}$")]


class ParallelSource(Settings):
    dataset: str | None = None
    """A built-in corpus or gold set. Give this or `path`."""
    path: str | None = Field(None, min_length=1)
    """Your own text, as for `latentext align`: `source ||| target` lines, or the source side alone."""
    target_path: str | None = Field(None, min_length=1)
    """The target side, if it is in a file of its own."""
    encoding: Encoding = None
    """The encoding of your own text, such as `cp1252`; UTF-8 if unset."""


class GoldSettings(ParallelSource):
    links: str | None = Field(None, min_length=1)
    """The file with the gold links of `path`."""
    links_encoding: Encoding = None
    """The encoding of `links`; UTF-8 if unset."""
    format: LinkFormat | None = None
    """The format of `links`; detected if unset."""
    base: Literal[0, 1] | None = None
    """What `links` counts from: by default 0 for `pharaoh` and `rwth`, and otherwise 1. With `naacl`,
    set 1 to read position 0 as NULL."""
    reverse: bool = False
    """The links are written target-source."""
    validation_size: NonNegativeInt = 0
    """The first so many pairs choose checkpoints, and the rest are scored."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        of_links = ["links", "links_encoding", "format", "base", "reverse", "validation_size"]
        check_source(self, list(GOLD_SETS), ["target_path", "encoding", *of_links])
        if self.path and not self.links:
            raise ValueError("name the file with this text's gold links in 'links'")
        return self


class PairSettings(ParallelSource):
    tokenize: tuple[LanguageCode, LanguageCode] | None = None
    """The two language codes, if Moses' tokeniser should first split your text into words. Gold text is never
    tokenised, since its links count words."""
    train_size: PositiveInt | None = None
    """Train on a random sample of so many pairs; all if unset."""
    validation_size: PositiveInt = 200
    """Pairs held out from the neural models, and at most a tenth of all."""
    gold: GoldSettings | None = None
    """Text with gold links, to score alignments on."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        check_source(self, list(PARALLEL_CORPORA), ["target_path", "encoding", "tokenize"])
        return self
