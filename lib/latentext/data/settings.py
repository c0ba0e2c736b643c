"""The `data` and `corpora` sections of the config."""

from typing import Self

from pydantic import Field, model_validator

from latentext.data.catalog.corpora import CORPORA
from latentext.data.readers.settings import FileSettings, check_source
from latentext.data.store import DataSettings

__all__ = ["CorpusSettings", "DataSettings", "FileSettings"]


class CorpusSettings(FileSettings):
    dataset: str | None = None
    """A built-in corpus: `wordnet`, `worldtree`, `worldtree-explanations`, `wiktionary`, `wikipedia` or
    `yelp`. Give this or `path`."""
    path: str | None = Field(None, min_length=1)
    """A file of your own, compressed or not. A relative path starts at the working directory, or else at the
    Snakefile's folder."""
    min_words: int = Field(1, ge=1)
    """Shorter sentences are dropped and counted. In text without spaces, a character is a word."""
    max_words: int = Field(40, ge=1)
    """Longer sentences are dropped and counted, never cut."""
    validation_size: int | None = Field(None, ge=1)
    """Sentences held out for tuning. By default a tenth of the corpus, from 1 to 1,000."""
    test_size: int | None = Field(None, ge=1)
    """Sentences held out for the tables. By default as for validation, or the dataset's own test list."""
    seed: int = 0
    """Decides the split and the order of sentences."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        check_source(self, list(CORPORA), FileSettings.model_fields)
        if self.min_words > self.max_words:
            raise ValueError(f"min_words is {self.min_words}, above max_words ({self.max_words}); lower it")
        return self
