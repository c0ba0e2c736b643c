"""The `reconstruction` section of the config."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from latentext.storage.schema import Settings, named_entries
from latentext.vae.options import MOST_SAMPLES


class BleurtSettings(Settings):
    checkpoint: str = Field(min_length=1)
    """A Hugging Face id or a folder: an original BLEURT checkpoint or one of bleurt-pytorch's."""
    required: bool = False
    """If the checkpoint cannot be had: true stops the run, false leaves the cells empty and says why."""
    engine: Literal["transformers", "bleurt-pytorch"] = "transformers"
    """What runs the checkpoint. `bleurt-pytorch` needs `python`."""
    python: str | None = None
    """The interpreter of the bleurt-pytorch engine's environment."""

    @model_validator(mode="after")
    def _check_engine(self) -> Self:
        if self.engine == "bleurt-pytorch" and not self.python:
            raise ValueError(
                "the bleurt-pytorch engine needs its own environment; run "
                "`python -m latentext.metrics.bleurt_setup FOLDER` and set python: FOLDER/bin/python"
            )
        if self.python and self.engine != "bleurt-pytorch":
            raise ValueError(
                "only the bleurt-pytorch engine uses 'python'; set that engine or remove the key"
            )
        return self


class OwnMetric(Settings):
    file: str = Field(min_length=1)
    """A Python file that defines `score(references, outputs)`, which gives a number for each sentence."""
    lower_is_better: bool = False
    """For the table's arrow and its bold figures."""


class OwnAutoencoder(Settings):
    file: str = Field(min_length=1)
    """A Python file that defines the class `Autoencoder(sentences)`, with `encode` and `decode`."""


class ReconstructionSettings(Settings):
    sentences: int | None = Field(None, ge=2)
    """How many test sentences to reconstruct; all if unset."""
    split: Literal["test", "validation"] = "test"
    """Where the sentences come from. Choose among settings on `validation`."""
    sampled: bool = False
    """Also decode from a draw from each posterior."""
    importance_samples: int = Field(5, ge=0, le=MOST_SAMPLES)
    """Draws from each posterior for the importance-weighted perplexity. Each is one more pass of the decoder
    over the test sentences; 0 leaves the columns out."""
    retrieval: bool = False
    """Also answer with the nearest training sentence."""
    cosine_model: str = Field(min_length=1)
    """A sentence-transformers model, best one that no autoencoder uses as its encoder."""
    bleurt: BleurtSettings
    """The `bleurt` column's model."""
    metrics: dict[str, OwnMetric] = Field({})
    """Further columns, from your own files."""
    autoencoders: dict[str, OwnAutoencoder] = Field({})
    """Further rows, from your own files."""

    @field_validator("metrics", "autoencoders", mode="before")
    @classmethod
    def _entries(cls, entries: Any) -> Any:
        return named_entries({} if entries is None else entries)
