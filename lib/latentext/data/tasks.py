"""An evaluation task: labelled or scored sentences in splits, and seeded samples of them."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import TypeAdapter

from latentext.metrics.near_duplicates import linked_groups, nearly_repeated
from latentext.storage.files import read_record, write_record

SPLITS = ("train", "validation", "test")
MOST_UNANSWERABLE = 0.1
"""The share of a task's examples that no classifier could be right about, above which it is not scored."""


class Example(NamedTuple):
    texts: tuple[str, ...]
    """One sentence, or a pair."""
    label: Any
    """A class as text, or a score."""
    subset: str = ""
    """A part of a similarity set, or a group of near-duplicates that stays in one fold."""


Splits = dict[str, list[Example]]


@dataclass(frozen=True)
class Task:
    name: str
    kind: Literal["similarity", "relatedness", "classification"]
    """Similarity is scored by cosine; relatedness by a trained model."""
    splits: Splits
    """Empty for a task that cannot be run; `notes` then says why."""
    source: str = ""
    notes: list[str] = field(default_factory=list)

    def sentences(self) -> list[str]:
        """Each one once."""
        examples = (example for split in self.splits.values() for example in split)
        return list(dict.fromkeys(text for example in examples for text in example.texts))

    def in_toolkit_order(self) -> list[Example]:
        """Split after split, each by length and then label. SentEval's folds and batches follow from it."""
        return [
            example
            for split in SPLITS
            for example in sorted(
                self.splits.get(split, []),
                key=lambda each: (*(len(text.split()) for text in each.texts), each.label),
            )
        ]

    def rows(self) -> dict[str, range]:
        """Where each split lies in `in_toolkit_order`."""
        found, start = {}, 0
        for split in filter(self.splits.__contains__, SPLITS):
            found[split] = range(start, start + len(self.splits[split]))
            start = found[split].stop
        return found

    def if_measurable(self) -> Self:
        """Without its examples, and with the reason, if an accuracy would say nothing of an encoder."""
        reason = self.kind == "classification" and self.splits and _why_unmeasurable(self.splits)
        return replace(self, splits={}, notes=[*self.notes, reason]) if reason else self

    def grouped(self) -> Self:
        """If the task has no splits but our folds, each example names its group of near-duplicates."""
        if self.splits.keys() != {"train"}:
            return self
        examples = self.splits["train"]
        groups = linked_groups([" ".join(each.texts) for each in examples]).tolist()
        if len(set(groups)) == len(groups):
            return self
        marked = [each._replace(subset=str(group)) for each, group in zip(examples, groups, strict=True)]
        note = f"folds keep near-duplicates together, in {len(set(groups)):,} groups"
        return replace(self, splits={"train": marked}, notes=[*self.notes, note])

    def sampled(self, sizes: Mapping[str, int | None], seed: int) -> Self:
        """At most so many examples in each split, with the classes in their old proportions."""
        splits, cuts = dict(self.splits), []
        for split, examples in self.splits.items():
            if (size := sizes.get(split)) and size < len(examples):
                splits[split] = [example for _, example in _spread(examples, seed)[:size]]
                cuts.append(f"{size:,} of {len(examples):,} {split}")
        notes = [f"subsampled to {', '.join(cuts)} examples"] if cuts else []
        return replace(self, splits=splits, notes=self.notes + notes)

    def with_fewer_classes(self, sizes: Mapping[str, int | None], seed: int) -> Self:
        """As few random classes as fill the sizes, so that a small sample still has examples of each."""
        counts = {split: Counter(each.label for each in examples) for split, examples in self.splits.items()}
        classes = sorted(counts.get("train", ()))
        if not classes or not sizes.get("train"):
            return self
        random.Random(seed).shuffle(classes)
        usual = counts["train"].total() / len(classes)
        classes.sort(key=lambda label: counts["train"][label] < 0.7 * usual)  # thinned by near-duplicates
        lacking = {split: sizes.get(split) or 0 for split in self.splits}
        kept: set[str] = set()
        for label in classes:
            if len(kept) >= 2 and max(lacking.values()) <= 0:
                splits = {
                    split: [each for each in examples if each.label in kept]
                    for split, examples in self.splits.items()
                }
                note = f"{len(kept):,} of {len(classes):,} classes kept"
                return replace(self, splits=splits, notes=[*self.notes, note])
            kept.add(label)
            lacking = {split: count - counts[split][label] for split, count in lacking.items()}
        return self


def _contradictions(examples: Sequence[Example]) -> str | None:
    labels = Counter(texts for texts, _ in {(example.texts, example.label) for example in examples})
    if (torn := sum(count > 1 for count in labels.values())) > MOST_UNANSWERABLE * len(labels):
        return f"not measured: {torn:,} of {len(labels):,} distinct examples have more than one label"
    return None


def _why_unmeasurable(splits: Mapping[str, Sequence[Example]]) -> str | None:
    """Decided by the labels alone, before any encoder is tried."""
    if reason := _contradictions([example for split in splits.values() for example in split]):
        return reason
    trained = Counter(example.label for example in splits["train"])
    tested = Counter(example.label for example in splits.get("test", splits["train"]))
    if min(len(trained), len(tested)) < 2:
        return "not measured: training and testing each need two classes"
    # In cross-validation, an example cannot teach its own class.
    untaught = sum(count for label, count in tested.items() if trained[label] <= ("test" not in splits))
    if untaught > MOST_UNANSWERABLE * tested.total():
        return f"not measured: {untaught:,} of {tested.total():,} examples test a class that training lacks"
    return None


def split_without_leaks(
    development: Sequence[Example], test: Sequence[Example], seed: int
) -> tuple[Splits, str]:
    """Three splits from two lists, and a note on how. Sentences of the same words in any order count once.

    The test list stays apart where it can, because pooling would let a classifier win by remembering
    the words that its authors kept out of the other list. Near-duplicates of held-out sentences are dropped.
    """
    if reason := _contradictions([*development, *test]):  # removing repeats would hide them
        return {}, reason
    known, unseen = _distinct(development), _distinct(test)
    if 2 * len(unseen.keys() & known.keys()) > len(unseen):
        pooled = _spread(list((unseen | known).values()), seed)
        rest = [(place / 0.8, example) for place, example in pooled if place < 0.8]
        tested = [example for place, example in pooled if place >= 0.8]
        note = "the test file repeats the validation file, so their distinct sentences are split afresh"
    else:
        rest = _spread([example for words, example in known.items() if words not in unseen], seed)
        tested = list(unseen.values())
        note = "trained and tuned on the validation file; repeats and near-duplicates removed"
    train = [example for place, example in rest if place < 7 / 8]
    validation = [example for place, example in rest if place >= 7 / 8]
    validation = _apart_from(tested, validation)
    return {"train": _apart_from(validation + tested, train), "validation": validation, "test": tested}, note


def _apart_from(held_out: Sequence[Example], examples: Sequence[Example]) -> list[Example]:
    first, second = ([" ".join(each.texts) for each in part] for part in (held_out, examples))
    return list(compress(examples, ~nearly_repeated(first, second)[1]))


def _distinct(examples: Sequence[Example]) -> dict[tuple[str, ...], Example]:
    found: dict[tuple[str, ...], Example] = {}
    for example in examples:
        found.setdefault(tuple(sorted(" ".join(example.texts).casefold().split())), example)
    return found


def _spread(examples: Sequence[Example], seed: int) -> list[tuple[float, Example]]:
    """A random order in which each class lies evenly between 0 and 1, so that any stretch is stratified."""
    generator, groups = random.Random(seed), defaultdict(list)
    for example in generator.sample(examples, len(examples)):
        groups[example.label if isinstance(example.label, str) else example.subset].append(example)
    placed: list[tuple[float, Example]] = []
    for group in groups.values():
        offset = generator.random()
        placed += [((rank + offset) / len(group), example) for rank, example in enumerate(group)]
    return sorted(placed, key=lambda each: each[0])


def write_tasks(path: Path, tasks: Sequence[Task]) -> None:
    write_record(path, {"tasks": [vars(task) for task in tasks]})


def read_tasks(path: Path) -> list[Task]:
    return TypeAdapter(list[Task]).validate_python(read_record(path)["tasks"])
