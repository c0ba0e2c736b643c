"""Settings of BERT-flow."""

from pydantic import PositiveInt

from latentext.storage.schema import Settings
from latentext.training.settings import TrainingSettings


class FlowSettings(Settings):
    blocks: PositiveInt = 6
    """The number of additive couplings."""
    hidden_size: PositiveInt = 32
    """The hidden width of each coupling's network."""
    training: TrainingSettings = TrainingSettings(
        epochs=10, batch_size=64, learning_rate=1e-3, validations=10, keep_best=True
    )
    """The budget and optimiser."""
