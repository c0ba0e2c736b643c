"""The `control` section of the config."""

import re
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from latentext.data.readers.settings import FileSettings
from latentext.storage.schema import Settings, named_entries
from latentext.vae.options import WRITER


class AttributeSettings(FileSettings):
    dataset: Literal["yelp", "paradetox"] | None = None
    """Yelp's sentiment, or ParaDetox's rudeness, which is only taken away. Both have people's rewrites. Give
    this, or `having` and `lacking`, or a `pattern` alone to take the sentences from each corpus."""
    having: str | None = Field(None, min_length=1)
    """A file of sentences that have the attribute."""
    lacking: str | None = Field(None, min_length=1)
    """A file of sentences that lack it."""
    pattern: str | None = Field(None, min_length=1)
    """A regular expression that is found, in any case, in the sentences that have it. It judges outputs."""
    opposite: str | None = Field(None, min_length=1)
    """One for those that lack it. A sentence with both or neither is then on no side."""
    classifier: str | None = Field(None, min_length=1)
    """A Hugging Face text classifier, to judge outputs. With neither this nor `pattern`, a logistic
    regression on the examples' words does."""
    label: str | None = Field(None, coerce_numbers_to_str=True)
    """The classifier's label for sentences that have the attribute. It must be the likeliest or, with a
    multi-label classifier, have a probability above one half."""
    sentences: PositiveInt | None = None
    """In place of `control.sentences`."""

    @field_validator("pattern", "opposite")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"not a regular expression ({error}); correct it") from None
        return pattern

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for one, other in (("having", "lacking"), ("classifier", "label")):
            if (dict(self)[one] is None) != (dict(self)[other] is None):
                raise ValueError(f"'{one}' and '{other}' go together; give both")
        if self.opposite and not self.pattern:
            raise ValueError("'opposite' goes with 'pattern'; give both")
        if (self.dataset and self.having) or not (self.dataset or self.having or self.pattern):
            raise ValueError("give one source of sentences: 'dataset', 'having' and 'lacking', or 'pattern'")
        return self


class ControlSettings(Settings):
    attributes: dict[str, AttributeSettings] = Field(default_factory=dict)
    """Every autoencoder moves test sentences from each side of each to the other, by a plain shift."""
    edit_with: list[str] | None = None
    """The models that also run `edit`, each at its first beta. It takes about a CPU second a sentence, and
    hardly depends on the decoder. If unset, `llamavae-plus`, or without it the first model."""
    writer: str = Field(WRITER, min_length=1)
    """The causal language model that drafts the edits."""
    rival: str | None = Field("HuggingFaceTB/SmolLM2-360M-Instruct", min_length=1)
    """An instruction-tuned model that is shown the examples and asked for each rewrite; `null` for none."""
    examples: PositiveInt = 500
    """The most that a model is given for each side."""
    sentences: PositiveInt | None = None
    """The most test sentences for each side; all if unset."""
    split: Literal["test", "validation"] = "test"
    """`validation` is for choosing settings."""
    shift_amount: PositiveFloat = 2.0
    """How far the plain shift moves. `edit` runs at its default amount."""
    curve: list[PositiveFloat] = Field([0.25, 0.5, 1.0, 2.0])
    """Multiples of those amounts, for the plot."""
    curve_sentences: PositiveInt = 50
    """Test sentences from each side, for each point of the plot."""

    @field_validator("attributes", mode="before")
    @classmethod
    def _attributes(cls, attributes: Any) -> Any:
        return named_entries(attributes)
