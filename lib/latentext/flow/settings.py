"""The `definitions` section of the config."""

from typing import Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from latentext.data.catalog.dictionaries import DictionarySettings
from latentext.storage.schema import Settings, named_entries
from latentext.storage.sweeps import with_sweeps
from latentext.training.settings import TrainingSettings

DefinitionTable = Literal["table8", "table9"]


class InvertibleSettings(Settings):
    """Defaults are the paper's method."""

    blocks: PositiveInt = 20
    """The number of blocks. Each has an affine coupling, a permutation and ActNorm."""
    hidden_size: PositiveInt = 512
    """The hidden width of each coupling's network."""
    dropout: float = Field(0.5, ge=0, lt=1)
    """The probability of dropout in each coupling's network."""
    initial_scale: PositiveFloat = 1.0
    """Multiplies the untrained flow's outputs. From 1, a short run only learns to shrink them. It must be 1
    with `joint` or `ridge_start`."""
    joint: bool = False
    """Train one flow on both losses, instead of one for each direction."""
    ridge_start: bool = False
    """Start as ridge regression, through a fixed linear layer. Copies are averaged before the loss."""
    contrastive_weight: NonNegativeFloat = 0.0
    """In reverse, also pull each prediction's cosine with its own word above those with other words."""
    training: TrainingSettings
    """The budget and optimiser."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.joint and self.ridge_start:
            raise ValueError("ridge regression differs by direction; set joint or ridge_start to false")
        if self.initial_scale != 1 and (self.joint or self.ridge_start):
            raise ValueError("initial_scale goes with neither joint nor ridge_start; set it to 1")
        return self

    def departures(self) -> list[str]:
        changes = {
            f"{self.blocks} blocks": self.blocks != 20,
            f"dropout {self.dropout}": self.dropout != 0.5,
            f"outputs started at {self.initial_scale} of their scale": self.initial_scale != 1,
            "both directions at once": self.joint,
            "started as ridge regression": self.ridge_start,
            f"contrastive weight {self.contrastive_weight}": self.contrastive_weight,
        }
        return [change for change, made in changes.items() if made]


class FlowEntry(InvertibleSettings):
    tables: list[DefinitionTable] = Field(["table8", "table9"])
    """Where the flow appears."""

    def method(self) -> InvertibleSettings:
        return InvertibleSettings(**self.model_dump(exclude={"tables"}))


class FineTuning(Settings):
    sentences: PositiveInt | None = None
    """Stop after this many glosses."""
    epochs: PositiveInt = 1
    """Stop after this many passes, if that comes first."""
    rate_scale: PositiveFloat = 1.0
    """Multiplies the learning rates that the model was trained with."""


class DefinitionSettings(Settings):
    corpus: str | None = None
    """Whose models to start from: by default Wikipedia's, or else the first corpus's."""
    beta: NonNegativeFloat = 1.0
    """Start from the LlaMaVAE and Optimus that were trained with this KL weight."""
    fine_tuning: FineTuning = FineTuning()
    """How long those autoencoders are fine-tuned on the training glosses."""
    dictionaries: dict[str, DictionarySettings]
    """Words with their glosses and vectors."""
    flows: dict[str, FlowEntry]
    """The flows to train between word vectors and sentences."""
    distance_model: str = Field(min_length=1)
    """MoverScore's encoder."""
    constant_gloss: str = Field(", or .", min_length=1)
    """The control's answer to every word."""

    @field_validator("dictionaries", "flows", mode="before")
    @classmethod
    def _entries(cls, entries: Any, section: ValidationInfo) -> Any:
        entries = named_entries(entries, at_least_one=True)
        return with_sweeps(entries) if section.field_name == "flows" else entries
