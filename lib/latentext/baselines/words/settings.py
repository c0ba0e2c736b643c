"""The entries of `embedalign.representations`."""

from typing import Annotated, Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from latentext.storage.schema import Settings
from latentext.training.settings import TrainingSettings

Layer = int | Literal["mix"]


class TrainedSettings(Settings):
    pair: str
    """The language pair to train on. Of the built-in kinds, only `translation` reads its target side."""
    size: PositiveInt = 128
    """The size of the word vectors and states."""
    vocabulary_size: PositiveInt = 30_000
    """The most words that the model knows."""

    def scored_layer(self) -> Layer:
        return -1


class SkipGramSettings(TrainedSettings):
    kind: Literal["skipgram"]
    """gensim's skip-gram."""
    window: PositiveInt = 5
    """Words on each side."""
    epochs: PositiveInt = 5
    """Passes over the text."""


class NetworkSettings(TrainedSettings):
    max_words: PositiveInt = 49
    """Pairs with a longer side are not trained on."""
    layer: Layer = -1
    """Which layer is scored: 0 is the first and -1 the top. `mix` weighs all, with weights learnt for each
    task."""
    table_learning_rate: PositiveFloat = 0.02
    """For the word tables, of which only the rows that a batch uses are updated."""
    training: TrainingSettings = TrainingSettings(epochs=1, batch_size=64, learning_rate=3e-3, warmup=0.02)
    """The budget and optimiser."""

    def scored_layer(self) -> Layer:
        return self.layer


class BayesianSettings(NetworkSettings):
    kind: Literal["bayesian-skipgram"]
    """A Gaussian prior for each word, and a posterior from its window."""
    window: PositiveInt = 5
    """Words on each side."""
    margin: PositiveFloat = 1.0
    """The margin of the hinge loss."""


class RecurrentSettings(NetworkSettings):
    layers: PositiveInt = 2
    """The number of LSTM layers."""
    support: PositiveInt = 1000
    """Classes in the sampled softmax."""


class TranslationSettings(RecurrentSettings):
    kind: Literal["translation"]
    """The encoder of a translation model."""
    with_inputs: bool = True
    """Join each word's input vector to its state, as CoVe does."""


class ElmoSettings(RecurrentSettings):
    kind: Literal["elmo"]
    """Forward and backward language models."""
    layer: Layer = "mix"
    """As for the other networks, with another default. 0 is the embeddings."""


class OwnSettings(NetworkSettings):
    kind: Literal["own"]
    """A network that you write."""
    file: str = Field(min_length=1)
    """A Python file that defines `Network`."""
    options: dict[str, Any] = Field({})
    """Any settings for it, which it reads as `settings.options`."""


class PretrainedSettings(Settings):
    kind: Literal["pretrained"]
    """A model such as GPT or BERT, which is not trained here."""
    model: str = Field(min_length=1)
    """A Hugging Face id or a folder."""
    layer: Layer = -1
    """Which layer is scored: 0 is the embeddings and -1 the top. `mix` weighs all."""
    pooling: Literal["mean", "first", "last"] = "mean"
    """A sentence's vector: the mean over its words, or the state of one token."""
    required: bool = True
    """If false, a model that cannot be downloaded gets empty rows that say why."""


RepresentationSettings = Annotated[
    SkipGramSettings
    | BayesianSettings
    | TranslationSettings
    | ElmoSettings
    | OwnSettings
    | PretrainedSettings,
    Field(discriminator="kind"),
]
