"""The `data` and `corpora` sections of the config."""

import os
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from latentext.data.catalog.corpora import CORPORA
from latentext.storage.schema import Settings, suggestion

Format = Literal["text", "csv", "tsv", "jsonl", "parquet"]


def _known_encoding(encoding: str | None) -> str | None:
    try:
        "a".encode("utf-8" if encoding is None else encoding)
    except (LookupError, UnicodeError):
        raise ValueError(f"unknown encoding '{encoding}'; use a name such as utf-8 or cp1252") from None
    return encoding


Encoding = Annotated[str | None, AfterValidator(_known_encoding)]


class DataSettings(Settings):
    local: str | None = None
    """A folder of datasets, tried before any download. Falls back to `LATENTEXT_DATA`."""
    dir: str = "data"
    """Where downloads are kept."""

    def local_folder(self) -> Path | None:
        folder = self.local or os.environ.get("LATENTEXT_DATA")
        return Path(folder).expanduser().absolute() if folder else None


class FileSettings(Settings):
    """How to read a user's file. What is left out is detected."""

    column: str | None = Field(None, coerce_numbers_to_str=True)
    """The column or JSON key with the text; a number counts from 1 in a CSV or TSV with no header. By default
    `text`, `sentence` or their plurals, and `gloss` in a dictionary."""
    format: Format | None = None
    """By default from the file's suffix."""
    encoding: Encoding = None
    """Such as `cp1251`; detected if unset."""
    delimiter: str | None = None
    """One character, or `tab`; detected if unset."""

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, delimiter: str | None) -> str | None:
        if delimiter in ("tab", "\\t"):
            return "\t"
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
            raise ValueError(f"give one character, such as ';', or 'tab', not {delimiter!r}")
        return delimiter


class CorpusSettings(FileSettings):
    dataset: str | None = None
    """A built-in corpus: `wordnet`, `worldtree`, `worldtree-explanations`, `wiktionary` or `wikipedia`. Give
    this or `path`."""
    path: str | None = Field(None, min_length=1)
    """A file of your own, compressed or not. A relative path starts at the working directory, or else at the
    Snakefile's folder."""
    min_words: int = Field(1, ge=1)
    """Shorter sentences are dropped and counted. Words are separated by spaces."""
    max_words: int = Field(40, ge=1)
    """Longer sentences are dropped and counted, never cut."""
    validation_size: int | None = Field(None, ge=1)
    """Sentences held out for tuning. By default a tenth of the corpus, from 1 to 1,000."""
    test_size: int | None = Field(None, ge=1)
    """Sentences held out for the tables. By default as for validation, or the dataset's own test list."""
    seed: int = 0
    """Decides the split and the order of sentences."""

    @field_validator("dataset")
    @classmethod
    def _known_dataset(cls, name: str | None) -> str | None:
        if name is not None and name not in CORPORA:
            raise ValueError(f"unknown dataset '{name}'; {suggestion(name, list(CORPORA))}")
        return name

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.dataset is None) == (self.path is None):
            raise ValueError("give exactly one of 'dataset' (built in) and 'path' (your own file)")
        for key in FileSettings.model_fields:
            if self.dataset and getattr(self, key) is not None:
                raise ValueError(f"'{key}' applies to a 'path', not to a 'dataset'; remove it")
        if self.min_words > self.max_words:
            raise ValueError(f"min_words is {self.min_words}, above max_words ({self.max_words}); lower it")
        return self
