"""An attribute's examples and test sentences. Side 0 lacks the attribute, and side 1 has it."""

import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from latentext.data.build.holding_out import hold_out
from latentext.data.catalog import yelp
from latentext.data.readers.sentences import read_items
from latentext.data.store import DatasetFiles
from latentext.errors import LatentextError
from latentext.evaluation.control.judges import sides_by_pattern
from latentext.evaluation.control.settings import AttributeSettings
from latentext.storage.files import read_record, write_record

Sides = list[list[str]]
FEWEST_OWN = 10
YELP_EXAMPLES = 1000
"""Of each development file. The lines after them are for validation."""


@dataclass(frozen=True)
class Task:
    data: str
    examples: Sides
    sources: Sides
    """Each is to be moved to the other side."""
    references: list[Sides] = field(default_factory=list)
    systems: dict[str, Sides] = field(default_factory=dict)

    @property
    def is_possible(self) -> bool:
        return all([*self.examples, *self.sources])

    def limited(self, examples: int, sentences: int | None) -> "Task":
        return Task(
            self.data,
            first(self.examples, examples),
            first(self.sources, sentences),
            [first(each, sentences) for each in self.references],
            {name: first(each, sentences) for name, each in self.systems.items()},
        )

    def write(self, path: Path) -> None:
        write_record(path, asdict(self))

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**{key: value for key, value in read_record(path).items() if key != "format_version"})


def first(sides: Sides, count: int | None) -> Sides:
    return [side[:count] for side in sides]


def yelp_task(files: DatasetFiles, outputs: DatasetFiles, split: str) -> Task:
    development = yelp.read_sides(files, "dev.{}")
    examples = first(development, YELP_EXAMPLES)
    if split == "validation":
        return Task(files.source, examples, [side[YELP_EXAMPLES:] for side in development])
    return Task(
        files.source,
        examples,
        yelp.read_sides(files, "test.{}"),
        [yelp.read_sides(files, f"references/reference{number}.{{}}") for number in range(4)],
        {
            title: yelp.read_sides(outputs, f"systems/{name}/test.{{}}.tsf")
            for name, title in yelp.SYSTEMS.items()
        },
    )


def corpus_task(
    data: str, train: Sequence[str], held_out: Sequence[str], settings: AttributeSettings
) -> Task:
    def sides(sentences: Sequence[str]) -> Sides:
        found = list(zip(sentences, sides_by_pattern(sentences, settings), strict=True))
        return [[text for text, own in found if own == side] for side in (0, 1)]

    return Task(data, sides(train), sides(held_out))


def own_task(files: Sequence[Path], settings: AttributeSettings, split: str, seed: int) -> Task:
    """A tenth of each file is for testing, and a tenth for validation, with their near-duplicates."""
    examples, sources = [], []
    for file in files:
        sentences = list(dict.fromkeys(text for _, text in read_items(file, settings) if text))
        if len(sentences) < FEWEST_OWN:
            raise LatentextError(
                f"{file} has {len(sentences)} different sentences, too few to hold some out; "
                f"give at least {FEWEST_OWN}"
            )
        random.Random(seed).shuffle(sentences)
        test, validation, rest = hold_out(sentences, [len(sentences) // 10] * 2)
        examples.append(rest)
        sources.append(test if split == "test" else validation)
    return Task(" and ".join(file.name for file in reversed(files)), examples, sources)
