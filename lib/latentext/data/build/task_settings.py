"""Which tasks a table holds, and how a user's file becomes one."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from latentext.data.catalog.sentence_tasks import PROBES
from latentext.data.catalog.tasks import SIMILARITY_TASKS, TRANSFER_TASKS
from latentext.data.readers.settings import FileSettings
from latentext.storage.schema import Settings

Table = Literal["table3", "table4", "transfer"]
BUILTIN_TASKS: dict[Table, list[str]] = {
    "table3": list(SIMILARITY_TASKS),
    "table4": list(PROBES),
    "transfer": list(TRANSFER_TASKS),
}


class OwnTaskSettings(FileSettings):
    path: str = Field(min_length=1)
    """Your file, read like a corpus."""
    column: str = Field(min_length=1, coerce_numbers_to_str=True)
    """The column with the sentence, or with the first of a pair."""
    second_column: str | None = Field(None, min_length=1, coerce_numbers_to_str=True)
    """The column with the second of a pair."""
    score: str | None = Field(None, min_length=1, coerce_numbers_to_str=True)
    """The column that says how similar a pair is, which is compared with the cosine. Give this or `label`."""
    label: str | None = Field(None, min_length=1, coerce_numbers_to_str=True)
    """The column with each example's class."""
    split: str | None = Field(None, min_length=1, coerce_numbers_to_str=True)
    """The column that says `train`, `validation` or `test`. Without it, classes get nested
    cross-validation."""
    table: Table | None = None
    """Where the task appears: by default `table3` for scores and `transfer` for classes."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.score is None) == (self.label is None):
            raise ValueError("name exactly one of the columns 'score' (scored pairs) and 'label' (classes)")
        if self.score and not self.second_column:
            raise ValueError("a score compares two sentences; name the other one's column in second_column")
        if self.table == ("table4" if self.score else "table3"):
            raise ValueError("table3 takes scored pairs and table4 takes classes; change or remove 'table'")
        if len(set(self.columns)) < len(self.columns):
            raise ValueError("one column is named twice; give each role its own")
        return self

    @property
    def columns(self) -> list[str]:
        roles = (self.column, self.second_column, self.score, self.label, self.split)
        return [name for name in roles if name is not None]

    @property
    def place(self) -> Table:
        return self.table or ("table3" if self.score else "transfer")


class TaskSet(Settings):
    """All that decides one table's examples."""

    table: Table
    builtin: list[str]
    own: dict[str, OwnTaskSettings]
    probes: str
    sizes: dict[str, PositiveInt | None]
    seed: NonNegativeInt

    def dataset_of(self, task: str) -> str:
        return self.probes if task in PROBES else (SIMILARITY_TASKS | TRANSFER_TASKS)[task]

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(map(self.dataset_of, self.builtin)))
