"""The settings of the aligners."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from latentext.storage.schema import Settings
from latentext.training.settings import TrainingSettings

Symmetrization = Literal["intersection", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and"]
Direction = Literal["forward", "reverse", Symmetrization]
"""Forward gives each target word at most one link, and reverse each source word."""
DIRECTIONS: tuple[Direction, ...] = get_args(Direction)

_USUAL: dict[str, dict[str, Any]] = {
    "ibm1": {"ibm1_iterations": 0, "iterations": 10},
    "diagonal": {"ibm1_iterations": 0, "null_probability": 0.08, "dirichlet": 0.01},
}


class SimilaritySettings(Settings):
    """A pretrained multilingual encoder, whose word similarities weigh the links when aligning."""

    model: str = Field("google-bert/bert-base-multilingual-cased", min_length=1)
    """A multilingual encoder: a Hugging Face id or a folder."""
    layer: PositiveInt | None = None
    """The one whose word vectors are compared. If unset, 8 of 12, or 7 of 12 if `centred`, and likewise for
    other depths. With a weight it is 8."""
    centred: bool = False
    """Take each sentence's mean vector away, compare subwords too, and let neighbours share a partner. Then
    the direction to use is `union`."""
    weight: PositiveFloat | None = None
    """How much the encoder counts: exp(weight x (cosine - neutral)) multiplies a link's probability. If
    unset, the cosines come first, and the table counts for more as its training text grows."""
    neutral: float | None = Field(None, ge=-1, le=1)
    """The cosine that leaves a link's probability as it is. Setting one of the two gives `weight` 20 or
    `neutral` 0.6."""
    tuning_pairs: NonNegativeInt = 0
    """Fine-tune the encoder on the aligner's own confident links in so many of the training pairs."""

    @model_validator(mode="before")
    @classmethod
    def _complete_a_fixed_weight(cls, values: Any) -> Any:
        given = (
            {key: value for key, value in values.items() if value is not None}
            if isinstance(values, dict)
            else {}
        )
        if "weight" in given or "neutral" in given:
            return {"layer": 8, "weight": 20.0, "neutral": 0.6} | given
        return values

    def describe(self) -> str:
        kind = "centred" if self.centred else "pretrained"
        tuned = f", tuned on its own links in up to {self.tuning_pairs:,} pairs" if self.tuning_pairs else ""
        return f"{kind} similarities from {self.model}{tuned}"


class CountSettings(Settings):
    kind: Literal["ibm1", "ibm2", "diagonal", "hmm"]
    """IBM Model 1 or 2, fast_align's model, or an HMM."""
    ibm1_iterations: NonNegativeInt = 5
    """Iterations of EM with IBM Model 1, to start from. 0 for `ibm1` and `diagonal` unless set."""
    iterations: NonNegativeInt = 5
    """Iterations of EM with the model itself. 10 for `ibm1` unless set. 0 leaves all to `similarity`."""
    null_probability: float = Field(0.2, gt=0, lt=1)
    """The probability that a word has no link. 0.08 for `diagonal` unless set."""
    smoothing: NonNegativeFloat = 0.0
    """Added to the count of every pair of words."""
    dirichlet: PositiveFloat | None = None
    """Variational Bayes under this prior, instead of relative frequencies. 0.01 for `diagonal` unless set."""
    agreement: bool = False
    """Train both directions on the product of their posteriors, and decode their mean."""
    threshold: float = Field(0.5, gt=0, lt=1)
    """With `agreement`, the mean posterior that a link needs."""
    similarity: SimilaritySettings | None = None
    """Weigh the links by a pretrained encoder's word similarities when aligning."""

    @model_validator(mode="before")
    @classmethod
    def _usual_for_the_kind(cls, values: Any) -> Any:
        return _USUAL.get(str(values.get("kind")), {}) | values if isinstance(values, dict) else values

    @model_validator(mode="after")
    def _something_decides(self) -> Self:
        if not self.iterations and not self.encoder_leads:
            raise ValueError("with 0 iterations only an encoder can align; add similarity, without a weight")
        return self

    @property
    def encoder_leads(self) -> bool:
        return self.similarity is not None and self.similarity.weight is None

    @property
    def usual_direction(self) -> Direction:
        return "union" if self.similarity and self.similarity.centred else "forward"

    def describe(self) -> str:
        if self.similarity and not self.iterations:
            return f"untrained {self.kind}, {self.similarity.describe()}"
        parts = [self.kind, f"{self.iterations} iterations"]
        parts += [f"after {self.ibm1_iterations} of IBM1"] if self.ibm1_iterations else []
        parts += ["variational Bayes"] if self.dirichlet else []
        parts += [f"smoothing {self.smoothing:g}"] if self.smoothing else []
        parts += ["both directions trained by agreement"] if self.agreement else []
        parts += [self.similarity.describe()] if self.similarity else []
        return ", ".join(parts)

    def ways(self, direction: Direction) -> list[str]:
        alone = direction in ("forward", "reverse") and not self.agreement
        return [direction] if alone else ["forward", "reverse"]


class EflomalSettings(Settings):
    kind: Literal["eflomal"]
    """The external aligner. It needs the eflomal package, and cannot be seeded."""


AlignerSettings = Annotated[CountSettings | EflomalSettings, Field(discriminator="kind")]
_LABSE = SimilaritySettings(model="sentence-transformers/LaBSE", centred=True)
NAMED_ALIGNERS = {
    **{kind: CountSettings(kind=kind) for kind in ("ibm1", "ibm2", "diagonal", "hmm")},
    "joint-hmm": CountSettings(kind="hmm", agreement=True),
    "joint-hmm-bert": CountSettings(kind="hmm", agreement=True, similarity=SimilaritySettings()),
    "bert": CountSettings(kind="hmm", agreement=True, iterations=0, similarity=SimilaritySettings()),
    "joint-hmm-labse": CountSettings(kind="hmm", agreement=True, similarity=_LABSE),
    "labse": CountSettings(kind="hmm", agreement=True, iterations=0, similarity=_LABSE),
}
AUTO = "auto"
"""In place of an aligner's name: choose one for the text."""


class FastAlignOptions(Settings):
    """Under fast_align's own names, and with its defaults."""

    favor_diagonal: bool = False
    optimize_tension: bool = False
    variational_bayes: bool = False
    iterations: int = Field(5, ge=1, le=10_000)
    p0: float = Field(0.08, ge=0, lt=1)
    no_null_word: bool = False
    alpha: float = Field(0.01, ge=1e-20, le=1e6)
    diagonal_tension: float = Field(4.0, ge=1e-3, le=100)
    print_scores: bool = False
    conditional_probabilities: Path | None = None
    beam_threshold: float = -4.0
    force_align: Path | None = None
    mean_srclen_multiplier: float = Field(1.0, gt=0, le=1000)
    thread_buffer_size: PositiveInt = 10_000


class EmbedAlignSettings(Settings):
    """The defaults are the published EmbedAlign's for Hansards."""

    inference: Literal["bilstm", "bow", "pretrained"] = "bilstm"
    """`bow` reads each word alone, so it has the same Gaussian in every context. `pretrained` takes the
    states of `encoder`, frozen, and learns a correction to them."""
    encoder: str = Field("sentence-transformers/all-mpnet-base-v2", min_length=1)
    """For `inference: pretrained`: a Hugging Face id or a folder. Its width replaces `latent_size`."""
    encoder_layer: PositiveInt | None = None
    """The layer of `encoder` that is read. If unset, the middle one."""
    prior: Literal["uniform", "jump", "hmm"] = "uniform"
    """Over source positions: IBM1's, IBM2's by offset, or one that depends on the last link."""
    sentence_latent: bool = False
    """Add a Gaussian for the sentence, on which the words' prior depends."""
    gate: bool = False
    """Let each target word choose between alignment and a bigram model (collocation)."""
    gate_limit: float = Field(1.0, gt=0, le=1)
    """The most probability that the gate can give to collocation. Unlimited, the bigram model takes words
    that have a translation."""
    link_threshold: float = Field(0.0, ge=0, lt=1)
    """The posterior that a link needs, besides being its word's likeliest."""
    embedding_size: PositiveInt = 128
    """The size of each word's embedding."""
    hidden_size: PositiveInt = 100
    """The hidden size of the inference network, and of the gate's bigram model."""
    latent_size: PositiveInt = 100
    """The dimensions of each word's Gaussian."""
    sentence_size: PositiveInt = 64
    """The dimensions of the sentence's Gaussian."""
    vocabulary_size: PositiveInt = 30_000
    """The most words in each language."""
    max_words: PositiveInt = 49
    """Pairs with a longer side are not trained on."""
    support: PositiveInt | None = 1000
    """Classes in each sampled softmax: the batch's words and random others. `null` takes all."""
    min_negatives: NonNegativeInt = 0
    """The least number of random classes, for when the batch's words fill `support`."""
    kl_weight: NonNegativeFloat = 1.0
    """The final weight of the words' KL."""
    kl_ramp: float = Field(1.0, ge=0, le=1)
    """Share of the run over which the weight of the words' KL rises from 0."""
    kl_power: PositiveFloat = 1.0
    """That weight rises as this power of the progress. Above 1, it stays low for longer."""
    orthogonal_start: bool = False
    """Start the layers between a word and its mean as scaled rotations. From the usual small weights, a
    BiLSTM's means grow along a few directions only, and then tell words apart badly."""
    initial_log_variance: float = 0.0
    """The posterior's log-variance before training."""
    table_learning_rate: PositiveFloat | None = None
    """Update only the rows of the word tables that a batch uses, at this rate."""
    prior_learning_rate: PositiveFloat | None = None
    """For the jump weights; `training.learning_rate` if unset."""
    training: TrainingSettings = TrainingSettings(
        epochs=30, batch_size=100, learning_rate=1e-3, schedule="constant", validations=60, keep_best=True
    )
    """The budget, in pairs, and the optimiser."""

    @model_validator(mode="after")
    def _checks_at_the_end(self) -> Self:
        if not self.training.validations:
            raise ValueError(
                "training.validations must be 1 or more, because the weights to keep are chosen there"
            )
        return self

    def departures(self) -> list[str]:
        """How the method differs from the published code's, apart from sizes, rates and budget."""
        return [
            *([f"KL weight up to {self.kl_weight:g}"] if self.kl_weight != 1 else []),
            *([f"KL weight rising as power {self.kl_power:g}"] if self.kl_power != 1 else []),
            *([f"collocation limited to {self.gate_limit:g}"] if self.gate and self.gate_limit < 1 else []),
            *([f"links need a posterior of {self.link_threshold:g}"] if self.link_threshold else []),
            *(["orthogonal start"] if self.orthogonal_start else []),
            *(["lazy Adam for the word tables"] if self.table_learning_rate else []),
            *([f"at least {self.min_negatives} negatives"] if self.min_negatives else []),
        ]
