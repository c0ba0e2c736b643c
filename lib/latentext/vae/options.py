"""Options of decoding and of moving through the latent space. Checking them needs no torch."""

from typing import Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from latentext.storage.schema import Settings

WRITER = "HuggingFaceTB/SmolLM2-360M"
"""The language model that drafts edits and paraphrases."""
MOST_BEAMS = 10_000
MOST_SAMPLES = 100_000
MOST_SENTENCES = 10_000_000


class DecodingOptions(Settings):
    """Greedy, unless `beams` asks for a search, or `top_k`, `top_p` or `temperature` for sampling."""

    beams: int = Field(1, gt=0, le=MOST_BEAMS)
    top_k: PositiveInt | None = None
    top_p: float | None = Field(None, gt=0, le=1)
    temperature: PositiveFloat | None = None
    seed: NonNegativeInt = 0
    max_tokens: PositiveInt | None = None

    @property
    def samples(self) -> bool:
        return any(option is not None for option in (self.top_k, self.top_p, self.temperature))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.beams > 1 and self.samples:
            raise ValueError("beam search does not sample; give beams, or top_k, top_p and temperature")
        return self


class Movement(Settings):
    steps: int = Field(10, gt=0, le=MOST_SENTENCES)
    count: int = Field(10, gt=0, le=MOST_SENTENCES)
    radius: float | None = Field(None, ge=0)
    dimension: NonNegativeInt | None = None
    amount: float = 1.0


class EncodingOptions(Settings):
    batch_size: PositiveInt | None = None
    truncate_dim: PositiveInt | None = None
    seed: NonNegativeInt = 0


class ScoringOptions(Settings):
    samples: int = Field(10, gt=0, le=MOST_SAMPLES)
    seed: NonNegativeInt = 0
