"""An attribute's examples and test sentences. Side 0 lacks the attribute, and side 1 has it."""

import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

import pandas as pd

from latentext.data.build.holding_out import hold_out
from latentext.data.catalog import paradetox, yelp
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
PARADETOX_HELD_OUT = 500
"""The last rows are for testing, and as many before them for validation."""


@dataclass(frozen=True)
class Task:
    data: str
    examples: Sides
    sources: Sides
    """Each is to be moved to the other side."""
    references: list[Sides] = field(default_factory=list)
    systems: dict[str, Sides] = field(default_factory=dict)
    dataset: str | None = None

    @property
    def is_possible(self) -> bool:
        """ParaDetox is tested in one direction."""
        return all(self.examples) and (any if self.dataset else all)(self.sources)

    def tokenised(self, outputs: Sides) -> Sides:
        """Written as a built-in dataset's sentences are."""
        spell = {"yelp": yelp.tokenised, "paradetox": paradetox.tokenised}.get(self.dataset or "", str)
        return [list(map(spell, side)) for side in outputs]

    def beside(self, outputs: dict[str, Sides]) -> pd.DataFrame:
        """Each test sentence with these methods' outputs, for reading."""
        wanted = ["having"] * len(self.sources[0]) + ["lacking"] * len(self.sources[1])
        columns = {"sentence": self.sources} | outputs
        return pd.DataFrame({"wanted": wanted} | {key: a + b for key, (a, b) in columns.items()})

    def limited(self, examples: int, sentences: int | None) -> "Task":
        return replace(
            self,
            examples=first(self.examples, examples),
            sources=first(self.sources, sentences),
            references=[first(each, sentences) for each in self.references],
            systems={name: first(each, sentences) for name, each in self.systems.items()},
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
        return Task(files.source, examples, [side[YELP_EXAMPLES:] for side in development], dataset="yelp")
    return Task(
        files.source,
        examples,
        yelp.read_sides(files, "test.{}"),
        [yelp.read_sides(files, f"references/reference{number}.{{}}") for number in range(4)],
        {
            title: yelp.read_sides(outputs, f"systems/{name}/test.{{}}.tsf")
            for name, title in yelp.SYSTEMS.items()
        },
        "yelp",
    )


def paradetox_task(files: DatasetFiles, split: str) -> Task:
    """The attribute is rudeness, which is only taken away. No example is a rewrite of another."""
    rows, size = paradetox.read_paradetox(files), PARADETOX_HELD_OUT
    tested = rows[-size:] if split == "test" else rows[-2 * size : -size]
    held_out = {text for row in rows[-2 * size :] for text in row}
    rest = [row for row in rows if held_out.isdisjoint(row)]
    examples = [[row[1] for row in rest[1::2]], [row[0] for row in rest[::2]]]
    # A row with fewer rewrites repeats its last, which does not change BLEU.
    references = [[[], [row[min(number, len(row) - 1)] for row in tested]] for number in (1, 2, 3)]
    return Task(files.source, examples, [[], [row[0] for row in tested]], references, dataset="paradetox")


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
