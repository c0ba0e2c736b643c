"""A user's scored pairs or labelled sentences as a task."""

import math
import re
from pathlib import Path

from latentext.data.build.task_settings import OwnTaskSettings
from latentext.data.readers.sentences import read_columns
from latentext.data.tasks import Example, Splits, Task
from latentext.errors import LatentextError

_SPLIT_NAMES = {
    **dict.fromkeys(("train", "training", "tr"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "va", "dev"), "validation"),
    **dict.fromkeys(("test", "testing", "te"), "test"),
}
# Three digits after the comma may be thousands, unless only a zero precedes it.
_DECIMAL_COMMA = re.compile(r"[-+]?(0,\d+|\d+,(\d{1,2}|\d{4,}))")


def own_task(name: str, settings: OwnTaskSettings, path: Path) -> Task:
    splits: Splits = {}
    spellings: dict[str | float, str] = {}
    unlabelled, width = 0, 2 if settings.second_column else 1
    for number, cells in read_columns(path, settings.columns, settings):
        where, texts, label = f"{path}, line {number}", tuple(cells[:width]), cells[width]
        if not label:
            unlabelled += 1
            continue
        if "" in texts:  # it may be a spreadsheet's row of totals
            raise LatentextError(
                f"{where}: the column '{settings.columns[texts.index('')]}' holds no text; "
                "remove the row, or name the sentences' column"
            )
        split = _split(cells[-1], where) if settings.split else "test" if settings.score else "train"
        value = _score(label, where) if settings.score else _class(label, spellings, where)
        splits.setdefault(split, []).append(Example(texts, value))

    role = "score" if settings.score else "label"
    if not splits:
        raise LatentextError(f"{path} has no row with a {role}; check the file and its column names")
    needed = {"test"} if settings.score else {"train", "test"} if settings.split else {"train"}
    if missing := sorted(needed - splits.keys()):
        raise LatentextError(f"{path} has no {missing[0]} rows; add some, or remove 'split' from the task")
    notes = [f"rows left out for lack of a {role}: {unlabelled:,}"] if unlabelled else []
    if settings.score:
        if unused := sum(len(rows) for split, rows in splits.items() if split != "test"):
            notes.append(f"rows outside the test split, which are not scored: {unused:,}")
        return Task(name, "similarity", {"test": splits["test"]}, path.name, notes)
    return Task(name, "classification", splits, path.name, notes + _repeats(splits))


def _split(cell: str, where: str) -> str:
    if cell.casefold() not in _SPLIT_NAMES:
        raise LatentextError(f"{where}: the split is {cell[:40]!r}; write train, validation or test")
    return _SPLIT_NAMES[cell.casefold()]


def _number(cell: str) -> float | None:
    text = cell.replace("−", "-")
    try:
        value = float(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)
    except ValueError:
        return None
    return value if math.isfinite(value) and "_" not in text else None


def _score(cell: str, where: str) -> float:
    if (score := _number(cell)) is None:
        raise LatentextError(
            f"{where}: the score is {cell[:40]!r}; write a number such as 3.5, or leave the cell empty"
        )
    return score


def _class(cell: str, spellings: dict[str | float, str], where: str) -> str:
    """Two spellings of one label would silently become two classes."""
    number = _number(cell)
    first = spellings.setdefault(cell.casefold() if number is None else number, cell)
    if first != cell:
        raise LatentextError(
            f"{where}: the label {cell[:40]!r} was {first[:40]!r} before; spell it one way, "
            "or rename one if they are different classes"
        )
    return cell


def _repeats(splits: Splits) -> list[str]:
    trained = {example.texts for example in splits["train"]}
    count = sum(example.texts in trained for example in splits.get("test", []))
    return [f"test examples that are also in training: {count:,}"] if count else []
