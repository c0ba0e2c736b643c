"""The `sentence_spaces` section of the config."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from latentext.baselines.sentences.settings import FlowSettings
from latentext.data.build.task_settings import BUILTIN_TASKS, OwnTaskSettings, Table, TaskSet
from latentext.storage.schema import Settings, named_entries, suggestion
from latentext.storage.sweeps import with_sweeps
from latentext.vae.settings import BetaVaeSettings

PUBLISHED_VECTORS = ("glove", "fasttext")
Pooling = Literal["mean", "cls", "pooler"]
Protocol = Literal["mlp", "linear", "sklearn"]


def _once_each(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("a value is repeated; list each once")
    return values


Protocols = Annotated[list[Protocol], Field(min_length=1), AfterValidator(_once_each)]


class VectorTraining(Settings):
    size: PositiveInt = 100
    """The size of each word vector."""
    epochs: PositiveInt = 15
    """Passes over the corpus."""


class EncoderSettings(Settings):
    model: str | None = Field(None, min_length=1)
    """A Hugging Face id, with an optional `@revision`, or a folder. Give exactly one of `model`, `vectors`,
    `run`, `lstm` and `file`."""
    pooling: Pooling | None = None
    """Of that model's last layer; without a pooler, `pooler` is `cls`. If unset, sentence-transformers loads
    the model, with its own modules."""
    vectors: str | None = Field(None, min_length=1)
    """The mean of the known words' vectors: `glove`, `fasttext`, or a GloVe, word2vec or fastText file."""
    train: VectorTraining | None = None
    """Train a stand-in on the corpus: skip-gram word2vec for `glove`, fastText for `fasttext`."""
    run: str | None = None
    """The posterior mean of a trained autoencoder, such as `aae` or `llamavae-beta0.5`."""
    lstm: BetaVaeSettings | None = None
    """An LSTM autoencoder that is trained for these tables only."""
    file: str | None = Field(None, min_length=1)
    """A Python file of yours that defines `encode(texts)`, which gives a vector for each text."""
    flow: FlowSettings | None = None
    """Map the vectors through a flow. It is fitted by likelihood to each task's sentences, test sentences
    included, without labels."""
    tables: list[Table] = Field(list(BUILTIN_TASKS))
    """Where the row appears."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if sum(each is not None for each in (self.model, self.vectors, self.run, self.lstm, self.file)) != 1:
            raise ValueError("give exactly one of model, vectors, run, lstm and file; null removes one")
        if self.pooling and not self.model:
            raise ValueError("only a 'model' has a pooling; set pooling: null")
        if self.train and self.vectors not in PUBLISHED_VECTORS:
            raise ValueError("'train' makes a stand-in for vectors: glove or fasttext; set train: null")
        return self


class ClassifierSettings(Settings):
    protocols: Protocols = Field(["sklearn", "linear"])
    """The classifiers. Each gets rows of its own."""
    folds: int = Field(10, ge=2)
    """The number of folds of cross-validation, for tasks without a validation split."""
    hidden_sizes: list[PositiveInt] = Field([50, 100, 200], min_length=1)
    """The MLP's sizes to choose from on validation data."""
    dropouts: list[Annotated[float, Field(ge=0, lt=1)]] = Field([0.0, 0.1, 0.2], min_length=1)
    """The MLP's dropouts to choose from, together with its size and weight decay."""


class TableSettings(Settings):
    table: ClassVar[Table]
    tasks: Annotated[list[str], AfterValidator(_once_each)] | None = None
    """Built-in tasks; all of this table's if unset."""
    betas: list[NonNegativeFloat] = Field([0.0, 1.0])
    """Every LlaMaVAE and Optimus trained with one of these gets a row."""
    without: list[str] = Field([])
    """Entries of `models` that get no row."""

    @field_validator("tasks")
    @classmethod
    def _known_tasks(cls, tasks: list[str] | None) -> list[str] | None:
        for task in tasks or []:
            if task not in BUILTIN_TASKS[cls.table]:
                raise ValueError(
                    f"'{task}' is not built in (own_tasks join by themselves); "
                    f"{suggestion(task, BUILTIN_TASKS[cls.table])}"
                )
        return tasks

    def sample_sizes(self) -> dict[str, int | None]:
        return dict.fromkeys(("train", "validation", "test"))


class SimilaritySettings(TableSettings):
    table = "table3"


class TransferSettings(TableSettings, ClassifierSettings):
    table: ClassVar[Table] = "transfer"
    train_size: PositiveInt | None = None
    """A larger training split gets a seeded, stratified sample, and its rows say so. WordContent first keeps
    as few classes as fill the samples."""
    validation_size: PositiveInt | None = None
    """The same for validation."""
    test_size: PositiveInt | None = None
    """The same for testing."""

    def sample_sizes(self) -> dict[str, int | None]:
        return {"train": self.train_size, "validation": self.validation_size, "test": self.test_size}


class ProbingSettings(TransferSettings):
    table = "table4"
    dataset: Literal["senteval-probes", "xprobe"] = "senteval-probes"
    """SentEval's own probes, or X-PROBE as a stand-in."""
    protocols: Protocols = Field(["mlp", "linear"])
    """As for `transfer`, with another default."""


class SentenceSpaceSettings(Settings):
    corpus: str | None = None
    """What the autoencoders and stand-in vectors train on: by default Wikipedia, or else the first corpus."""
    encoders: dict[str, EncoderSettings] = Field({})
    """The rows besides LlaMaVAE and Optimus, which join by themselves."""
    own_tasks: dict[str, OwnTaskSettings] = Field({})
    """Tasks from your own files."""
    table3: SimilaritySettings = SimilaritySettings()
    """Sentence similarity."""
    table4: ProbingSettings = ProbingSettings()
    """Probing."""
    transfer: TransferSettings = TransferSettings()
    """SentEval's transfer tasks."""
    senteval: bool | str = False
    """Send the `sklearn` protocol through the official toolkit: true if it is installed, or its folder."""
    cache: str = Field(".cache/vectors", min_length=1)
    """Where encoded sentences are kept, for all tasks, tables and presets. It only grows, and can be deleted
    between runs."""

    @field_validator("encoders", "own_tasks", mode="before")
    @classmethod
    def _entries(cls, entries: Any, section: ValidationInfo) -> Any:
        entries = named_entries({} if entries is None else entries)
        return with_sweeps(entries) if section.field_name == "encoders" else entries

    @field_validator("own_tasks")
    @classmethod
    def _new_names(cls, tasks: dict[str, OwnTaskSettings]) -> dict[str, OwnTaskSettings]:
        for name in tasks:
            if any(name in names for names in BUILTIN_TASKS.values()):
                raise ValueError(f"'{name}' is the name of a built-in task; rename yours")
        return tasks

    def of_table(self, table: Table) -> TableSettings:
        return {"table3": self.table3, "table4": self.table4, "transfer": self.transfer}[table]

    def task_set(self, table: Table, seed: int) -> TaskSet:
        settings = self.of_table(table)
        return TaskSet(
            table=table,
            builtin=BUILTIN_TASKS[table] if settings.tasks is None else settings.tasks,
            own={name: task for name, task in self.own_tasks.items() if task.place == table},
            probes=self.table4.dataset if table == "table4" else "",
            sizes=settings.sample_sizes(),
            seed=seed,
        )

    def classifiers(self, table: Table) -> ClassifierSettings:
        return ClassifierSettings(
            **self.of_table(table).model_dump(include=set(ClassifierSettings.model_fields))
        )
