"""Settings of each kind of autoencoder. Defaults are the papers' methods; config.yaml scales them down."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from latentext.errors import LatentextError
from latentext.storage.schema import Settings
from latentext.training.settings import TrainingSettings


class AutoencoderSettings(Settings):
    latent_size: PositiveInt = 768
    """Dimensions of z."""
    max_tokens: PositiveInt = 64
    """The longest sentence that is trained on or generated, in the decoder's tokens. Longer ones are left out
    and counted, never cut."""
    initial_log_variance: float = 0.0
    """The posterior's log-variance before training."""
    posterior_learning_rate: PositiveFloat | None = None
    """For the layers that give the posterior's mean and variance; `training.learning_rate` if unset."""
    validation_sentences: PositiveInt = 1000
    """How many validation sentences each check during training scores."""
    init_from: str | None = Field(None, min_length=1)
    """A model's folder, to fine-tune instead of starting afresh. The keys that shape the network have to be
    that model's."""
    training: TrainingSettings
    """The budget and optimiser."""

    @property
    def meaning_size(self) -> int:
        """The dimensions of z that come from the encoder."""
        return self.latent_size

    def _other_rate(self) -> list[str]:
        rate = self.training.learning_rate
        return (
            [f"learning rate {rate}"]
            if rate != TrainingSettings.model_fields["learning_rate"].default
            else []
        )

    def _changed(self, **descriptions: str) -> list[str]:
        """The descriptions, filled in, of the named settings that are not at their defaults."""
        fields, values = type(self).model_fields, dict(self)
        return [
            text.format(values[name])
            for name, text in descriptions.items()
            if values[name] != fields[name].default
        ]


class Continuation(Settings):
    sentences: PositiveInt
    """Further sentences that each beta trains on, 0 included."""
    rate_scale: PositiveFloat = 1.0
    """Multiplies every learning rate but the posterior's, which has to follow the new KL term."""
    posterior_learning_rate: PositiveFloat | None = None
    """In place of the model's own. A low threshold on the total KL needs the means to move."""
    noise_learning_rate: PositiveFloat | None = None
    """For the bias of the posterior's log-variance, which has far to go in few steps."""


class PretrainedVaeSettings(AutoencoderSettings):
    encoder: str = Field(min_length=1)
    """A Hugging Face id, with an optional `@revision`, or a folder. Any sentence-transformers model for
    LlaMaVAE; a BERT-like one for Optimus."""
    decoder: str = Field(min_length=1)
    """Named like `encoder`: a causal language model, such as Llama, Qwen3, Gemma 3 or GPT-2."""
    betas: list[NonNegativeFloat] = Field([0.0, 0.1, 0.5, 1.0], min_length=1)
    """One model is trained for each ceiling of the cyclical KL weight."""
    beta_cycles: PositiveInt = 10
    """Cycles of the KL weight in a run."""
    beta_hold: float = Field(0.5, ge=0, le=1)
    """Share of each cycle in which beta is zero."""
    beta_ramp: float = Field(0.25, ge=0, le=1)
    """Share of each cycle in which beta rises to its ceiling."""
    kl_threshold: NonNegativeFloat = 1.0
    """The λ of max(λ, KL)."""
    kl_threshold_on: Literal["dimension", "total"] = "dimension"
    """Whether λ applies to each dimension's KL or to their sum."""
    continuation: Continuation | None = None
    """If set, one model `NAME-start` trains without the KL term, and every beta continues from it."""
    tune_embeddings: bool = True
    """Add BOS and EOS, and train word embeddings and head (LlaMaVAE's in the first epoch only). If false,
    they are frozen, a newline starts and ends each sentence, and a bias on the output is trained."""
    leading_space: bool = False
    """A space precedes each sentence, so that a word has the same tokens at its start as inside it."""
    whiten: bool = False
    """Whiten the encoder's features, and start the posterior's mean as a rotation of them."""
    whitening_ridge: PositiveFloat = 0.01
    """Added to each direction's variance, in units of the mean. More keeps the encoder's geometry."""
    latent_scale: PositiveFloat = 1.0
    """Multiplies z on its way into the decoder."""
    encoder_learning_rate: PositiveFloat | None = None
    """For the encoder's pretrained weights, if they are trained; `training.learning_rate` if unset."""
    decoder_learning_rate: PositiveFloat | None = None
    """For the decoder's pretrained weights that are trained; `training.learning_rate` if unset."""
    pretrained_dropout: bool = True
    """If false, the pretrained models train without dropout. A short run is then faster and learns more."""
    trained_encoder_layers: PositiveInt | None = None
    """Only this many layers at the top of the encoder train. Its embeddings and lower layers stay."""
    sampled_vocabulary: PositiveInt | None = None
    """Training scores a batch's own tokens, this many common ones, and half as many drawn from the rest."""
    gradient_checkpointing: bool = False
    """Compute the decoder's layers again on the way back, instead of keeping their activations."""
    int8: bool = False
    """`latentext.load` and the commands multiply in 8 bits on a CPU with AVX2 or AVX-512. Training and
    tables never do. It has no effect with `four_bit`."""

    @model_validator(mode="after")
    def _check_schedule(self) -> Self:
        if self.beta_hold + self.beta_ramp > 1:
            raise ValueError("beta_hold and beta_ramp are shares of one cycle; make their sum 1 or less")
        if len(set(self.betas)) < len(self.betas):
            raise ValueError("betas repeats a value; list each once")
        return self

    def at_beta(self, beta: float) -> Self:
        """What one model depends on, so that editing `betas` or the KL term leaves beta = 0 alone."""
        update: dict[str, Any] = {"betas": [beta]}
        if beta == 0:
            unused = (
                "continuation",
                "beta_cycles",
                "beta_hold",
                "beta_ramp",
                "kl_threshold",
                "kl_threshold_on",
            )
            update |= {name: type(self).model_fields[name].default for name in unused}
        return self.model_copy(update=update)

    def continued_at(self, beta: float) -> Self:
        """As `at_beta`, for a model that goes on from the start, which is `at_beta(0)`."""
        return self.at_beta(beta).model_copy(update={"continuation": self.continuation})

    @property
    def beta(self) -> float:
        (beta,) = self.betas
        return beta

    def departures(self) -> list[str]:
        """How the method differs from the paper's, for the table's `recipe` column."""
        continued = ["continued from a shared start"] if self.continuation else []
        return (
            continued
            + self._other_rate()
            + self._changed(
                encoder_learning_rate="the encoder's rate {}",
                decoder_learning_rate="the decoder's rate {}",
                posterior_learning_rate="the posterior's rate {}",
                init_from="fine-tuned from {}",
                latent_size="latent size {}",
                tune_embeddings="frozen word embeddings with an output bias",
                pretrained_dropout="no dropout",
                trained_encoder_layers="only the encoder's top {} layers trained",
                sampled_vocabulary="sampled softmax in training",
                leading_space="a space before each sentence",
                whiten="whitened features",
                latent_scale="z scaled by {}",
                initial_log_variance="log-variance started at {}",
                beta_cycles="beta cycles {}",
                beta_hold="beta held at zero for {:.0%} of a cycle",
                beta_ramp="beta rising over {:.0%} of a cycle",
                kl_threshold="KL threshold {}",
                kl_threshold_on="threshold on the {} KL",
            )
        )


class WordCodeSettings(Settings):
    share: float = Field(0.5, gt=0, lt=1)
    """The share of z's dimensions that hold the words. The others hold the meaning."""
    scale: PositiveFloat = 0.16
    """Each token's size in z."""
    turn: NonNegativeFloat = 0.8
    """The fastest rotation that marks a token's position, in radians a token."""
    damage: float = Field(0.2, ge=0, lt=1)
    """Only records how the model was trained: the share of sentences whose code was spoilt."""
    meaning_weight: NonNegativeFloat = 1.0
    """Likewise: the weight on a second loss without the code."""
    learning_rate: PositiveFloat = 0.03
    """Likewise: the rate of the gate that weighs the code."""


class LearntCodeSettings(Settings):
    share: float = Field(0.375, gt=0, lt=1)
    """The share of z's dimensions that hold the words. The others hold the meaning."""
    scale: PositiveFloat = 0.16
    """The first token's size in z, before training. A larger one counts for more in a cosine."""
    turn: NonNegativeFloat = 3.0
    """The fastest rotation that marks a token's position, in radians a token. More is sharper."""
    decay: float = Field(0.89, ge=0.8, le=1)
    """Each token's size over that of the one before. A lower one decodes more surely, unless z is noisy."""
    reach: PositiveFloat = 3.0
    """Once the meaning is moved about this far, the decoder no longer reads the words' part of z."""
    meaning_noise: NonNegativeFloat = 0.4
    """Added to the meaning that the language model trains on, so that it is fluent between sentences."""
    meaning_weight: NonNegativeFloat = 1.0
    """The weight of a second loss without the words' part, which teaches writing from the meaning alone."""
    learning_rate: PositiveFloat = 0.001
    """The learning rate of the weights that make the words' part."""


class LlamaVaeSettings(PretrainedVaeSettings):
    kind: Literal["llamavae"]
    """A sentence encoder and a frozen language model."""
    train_encoder: bool = True
    """If false, the encoder is frozen and each sentence's features are computed once."""
    style_prefix: int = Field(0, ge=0)
    """Sentences that precede every sentence, to start the frozen model in the corpus's style: a published
    dataset's own, or stock ones that resemble your text. Needs `tune_embeddings: false`."""
    four_bit: bool = False
    """Load the frozen decoder's layers in 4 bits. Needs bitsandbytes, also to use the model."""
    injected_layers: PositiveInt | None = None
    """Only this many layers at the top see z, so training never goes back through the others."""
    residual_scale: NonNegativeFloat = 0.0
    """If above 0, maps of z also shift the injected layers' inputs. They share this factor between them."""
    adapter_size: int = Field(0, ge=0)
    """If above 0, a trained bottleneck of this width runs beside each injected layer."""
    word_code: WordCodeSettings | None = None
    """A fixed code of the sentence's tokens, which some stored models have. Training needs it to be null."""
    learnt_code: LearntCodeSettings | None = None
    """A trained part of z that holds the wording, and fades when the meaning is moved."""

    @property
    def meaning_size(self) -> int:
        code = self.word_code or self.learnt_code
        return self.latent_size - (2 * int(code.share * self.latent_size / 2) if code else 0)

    @model_validator(mode="after")
    def _check_shortcuts(self) -> Self:
        if self.style_prefix and self.tune_embeddings:
            raise ValueError(
                "style_prefix needs fixed embeddings; set style_prefix: 0 or tune_embeddings: false"
            )
        if self.word_code and self.meaning_size == self.latent_size:
            raise ValueError("word_code needs two dimensions or more; set it to null and use learnt_code")
        if self.learnt_code and not self.word_code and self.latent_size - self.meaning_size < 4:
            raise ValueError(
                "learnt_code needs four dimensions or more; raise latent_size or set learnt_code: null"
            )
        return self

    def departures(self) -> list[str]:
        learnt = "{0.share:.0%} of z is a learnt code of the wording"
        return super().departures() + self._changed(
            train_encoder="frozen encoder",
            style_prefix="style prefix of {} sentences",
            four_bit="decoder in 4 bits",
            injected_layers="z in the top {} layers only",
            residual_scale="z also added to the residual stream",
            adapter_size="adapters of width {}",
            word_code="{0.share:.0%} of z codes the tokens themselves, turned by up to {0.turn}",
            **({} if self.word_code else {"learnt_code": learnt}),
        )


class OptimusSettings(PretrainedVaeSettings):
    kind: Literal["optimus"]
    """An encoder and a decoder that are both trained."""
    pooling: Literal["cls", "mean"] = "cls"
    """`cls` is the pooler's output, or the first token's state in an encoder that has no pooler."""
    embedding_scale: PositiveFloat = 1.0
    """Further multiplies what is added to the embeddings, which are much smaller than keys and values."""

    def departures(self) -> list[str]:
        return super().departures() + self._changed(
            pooling="{} pooling", embedding_scale="embedding injection scaled by {}"
        )


class LstmSettings(AutoencoderSettings):
    vocabulary_size: PositiveInt = 10_000
    """The most words that the model knows."""
    embedding_size: PositiveInt = 512
    """The size of each word's embedding."""
    hidden_size: PositiveInt = 1024
    """The size of the LSTMs' states."""
    dropout: float = Field(0.5, ge=0, lt=1)
    """The probability of dropout in training."""
    write_unknown: bool = True
    """If false, decoding never chooses `<unk>`, which a briefly trained model prefers to any word."""

    def departures(self) -> list[str]:
        return self._other_rate() + self._changed(
            posterior_learning_rate="the posterior's rate {}",
            init_from="fine-tuned from {}",
            latent_size="latent size {}",
            vocabulary_size="{} words",
            embedding_size="embedding size {}",
            write_unknown="never writes <unk>",
            hidden_size="hidden size {}",
            dropout="dropout {}",
            initial_log_variance="log-variance started at {}",
        )


class BetaVaeSettings(LstmSettings):
    kind: Literal["betavae"]
    """An LSTM autoencoder with a weighted KL term."""
    beta: NonNegativeFloat = 0.5
    """The KL weight."""
    beta_ramp: float = Field(0.0, ge=0, le=1)
    """Share of the run over which beta rises from zero."""

    def departures(self) -> list[str]:
        return super().departures() + self._changed(beta_ramp="beta annealed over {:.0%} of the run")


class AaeSettings(LstmSettings):
    kind: Literal["aae", "laae", "daae"]
    """An adversarial LSTM autoencoder: plain, with a noisy latent, or denoising."""
    adversarial_weight: NonNegativeFloat = 10.0
    """The weight of the loss for fooling the discriminator."""
    discriminator_size: PositiveInt = 512
    """The width of the discriminator's hidden layer."""
    log_variance_weight: NonNegativeFloat = 0.0
    """The weight of the summed absolute log-variance. 0.01 for `laae` unless set."""
    word_dropout: float = Field(0.0, ge=0, lt=1)
    """Chance that the encoder misses a word. 0.3 for `daae` unless set."""

    @model_validator(mode="before")
    @classmethod
    def _apply_defaults_of_kind(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return NOISE_OF_KIND.get(values.get("kind", ""), {}) | values

    def departures(self) -> list[str]:
        usual = {"log_variance_weight": 0.0, "word_dropout": 0.0} | NOISE_OF_KIND.get(self.kind, {})
        values = dict(self)
        noise = [f"{name} {values[name]}" for name in usual if values[name] != usual[name]]
        return super().departures() + self._changed(adversarial_weight="adversarial weight {}") + noise


NOISE_OF_KIND = {"laae": {"log_variance_weight": 0.01}, "daae": {"word_dropout": 0.3}}

ModelSettings = Annotated[
    LlamaVaeSettings | OptimusSettings | BetaVaeSettings | AaeSettings, Field(discriminator="kind")
]


class _OneModel(Settings):
    model: ModelSettings


def parse_model(values: Any, source: str = "config") -> ModelSettings:
    return _OneModel.parse({"model": values}, source).model


def require_trainable(settings: ModelSettings, where: str) -> None:
    if isinstance(settings, LlamaVaeSettings) and settings.word_code:
        raise LatentextError(
            f"{where}: a model with word_code opens but cannot be trained; "
            "train a new one with word_code: null and learnt_code: {}"
        )


def beta_of(settings: ModelSettings) -> float | None:
    return None if isinstance(settings, AaeSettings) else settings.beta
