"""How long and how fast to train."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from latentext.storage.schema import Settings


class TrainingSettings(Settings):
    sentences: PositiveInt | None = None
    """Stop after this many training examples. Set this, `epochs` or both."""
    epochs: PositiveInt | None = None
    """Stop after this many passes. With both limits, the first one reached counts."""
    batch_size: PositiveInt = 32
    """Examples in each step."""
    accumulation: PositiveInt = 1
    """Each batch is computed in so many parts, which divides the memory for activations and lets several
    `processes` share it."""
    learning_rate: PositiveFloat = 5e-4
    """AdamW's learning rate, at its peak."""
    schedule: Literal["linear", "constant"] = "linear"
    """After the warm-up, the rate falls linearly to zero or stays."""
    warmup: float = Field(0.0, ge=0, lt=1)
    """Share of the steps over which the rate rises from zero."""
    adam_betas: tuple[float, float] = (0.9, 0.999)
    """AdamW's decay rates for its two moments."""
    weight_decay: float = Field(0.0, ge=0)
    """AdamW's weight decay."""
    clip_norm: PositiveFloat | None = 1.0
    """Largest gradient norm of each parameter group."""
    validations: int = Field(1, ge=0)
    """Evenly spaced checks on validation data, the last one at the end."""
    keep_best: bool = False
    """End with the weights of the best check instead of the last."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.sentences is None and self.epochs is None:
            raise ValueError("no budget; set sentences, epochs or both")
        if self.keep_best and not self.validations:
            raise ValueError("keep_best needs validation checks; set validations to 1 or more")
        if not all(0 <= beta < 1 for beta in self.adam_betas):
            raise ValueError("adam_betas must be at least 0 and below 1")
        return self

    def budget(self, examples: int) -> int:
        """The number of examples to train on, given how many one epoch has."""
        limits = [self.sentences, self.epochs and self.epochs * examples]
        return min(limit for limit in limits if limit)
