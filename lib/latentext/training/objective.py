"""How a model takes part in the training loop."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from torch import Tensor, nn

from latentext.training.batches import Batch


class Objective(nn.Module, ABC):
    """Holds a model and its data, and says what to minimise."""

    averages: ClassVar[bool] = False
    """Whether `loss` is a mean over its rows. If not, the losses of a batch's parts add up to the whole's."""

    @abstractmethod
    def loss(self, batch: Batch, done: float) -> tuple[Tensor, dict[str, float]]:
        """The value to minimise, and figures for the history, `loss` among them. `done` is in [0, 1)."""

    @abstractmethod
    def validation_loss(self) -> float:
        """Called in evaluation mode, without gradients."""

    def validation_figures(self) -> dict[str, float]:
        """More for the history. Called after `validation_loss`, in the same way."""
        return {}

    def inspection_steps(self, steps: int, warmup_steps: int) -> set[int]:
        """After which of a run's steps to call `warning`, however few validations there are."""
        return set()

    def warning(self) -> str | None:
        """What is going wrong, for the log. Called as `validation_loss` is. It must draw no random number."""
        return None

    def parameter_groups(self) -> list[dict[str, Any]]:
        """As for a torch optimiser; a group without `lr` takes the settings' rate.

        A group marked `sparse` has sparse gradients. It gets lazy Adam, without decay or clipping.
        """
        return [{"params": [parameter for parameter in self.parameters() if parameter.requires_grad]}]

    def other_state(self) -> dict[str, Tensor]:
        """What training changes in place besides those groups, and so what a checkpoint also needs."""
        return {}
