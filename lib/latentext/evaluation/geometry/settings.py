"""The `geometry` section of the config."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from latentext.storage.schema import Settings

Sentence = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]
Pairs = Annotated[list[tuple[Sentence, Sentence]], Field(min_length=1)]


class ExampleSettings(Settings):
    """The sentences of the paper's example tables."""

    table5: Pairs
    """Pairs of sentences for LlaMaVAE's paths. Table 10 has the other models' paths between them."""
    table11: Pairs
    """Pairs of sentences for Table 11's paths."""
    table12: Pairs
    """Pairs of sentences for Table 12's paths."""
    table7: list[Sentence] = Field(min_length=1)
    """Sentences to traverse around."""
    neighbours: PositiveInt = 10
    """Table 7's sentences for each radius, and in the sweep."""
    radii: list[PositiveFloat | None] = Field(min_length=1)
    """Table 7's neighbours lie within each. `null` is half the root of each model's latent size."""
    dimension: NonNegativeInt | None = None
    """The one to sweep; by default the one with the largest KL for that sentence."""
    sweep_radius: PositiveFloat = 3.0
    """How far the sweep goes on each side."""


class DisentanglementSettings(Settings):
    path: str | None = Field(None, min_length=1)
    """Your own lines of `sentence & ROLE ROLE ...`; by default the test list of `worldtree-explanations`."""
    sentences: int | None = Field(None, ge=10)
    """The most sentences to score; all if unset."""
    factors: dict[str, list[str] | None]
    """Each factor's role tags, by its name. Its value in a sentence is the sequence of those tags."""

    @model_validator(mode="after")
    def _check_factors(self) -> Self:
        if sum(map(bool, self.factors.values())) < 2:
            raise ValueError("the scores compare factors; give at least two")
        return self


class GeometrySettings(Settings):
    pairs: PositiveInt = 100
    """Pairs of test sentences for Table 6."""
    spherical: bool = False
    """Paths follow the arc instead of the line."""
    distance_model: str = Field(min_length=1)
    """A BERT-like model, whose token vectors give Word Mover's Distance."""
    word_vectors: str | None = Field(None, min_length=1)
    """A GloVe, word2vec or fastText file, to use static vectors instead."""
    fluency_model: str = Field("distilbert/distilgpt2", min_length=1)
    """A causal language model, for the perplexities of Table 6 and of the table of control. Where it cannot
    be had, they stay empty."""
    map_sentences: PositiveInt = 300
    """Points on each map."""
    examples: ExampleSettings
    """The sentences of the paper's example tables."""
    disentanglement: DisentanglementSettings
    """The sentences and factors of `disentanglement.csv`."""
