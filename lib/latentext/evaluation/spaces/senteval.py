"""The official SentEval toolkit's verdict on our tasks."""

import importlib
import sys
import tempfile
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from latentext.data.catalog import sentence_tasks as declared
from latentext.data.catalog.tasks import ENTAILMENT_CLASSES, PROBE_SPLITS
from latentext.data.tasks import Example, Task
from latentext.errors import LatentextError, first_line
from latentext.evaluation.senteval import SentEvalAdapter
from latentext.evaluation.spaces.classification import accuracy_columns
from latentext.evaluation.spaces.task_vectors import KnownVectors, Scores
from latentext.interfaces import SentenceEncoder

_PROBES = "Length WordContent Depth TopConstituents BigramShift Tense SubjNumber ObjNumber OddManOut CoordinationInversion"  # noqa: E501
TOOLKIT_NAMES = {
    **{name: name for name in (*declared.TWO_FILE_TASKS, "TREC", "MRPC")},
    **{"SST": "SST2", "SICK-E": "SICKEntailment", "SICK-R": "SICKRelatedness"},
    **dict(zip(declared.PROBES, _PROBES.split(), strict=True)),
}
_ENTAILMENT = {label: name for name, label in ENTAILMENT_CLASSES.items()}
# Folder, files, header, and the line for an example.
_FORMATS: dict[str, tuple[str, dict[str, str], list[str], Callable[[Example], Sequence[Any]]]] = {
    "SST": ("SST/binary", declared.SST_FILES, [], lambda each: (*each.texts, each.label)),
    "TREC": ("TREC", declared.TREC_FILES, [], lambda each: (f"{each.label}:any {each.texts[0]}",)),
    "MRPC": ("MRPC", declared.MRPC_FILES, ["-\t-\t-\t-\t-"], lambda each: (each.label, 0, 0, *each.texts)),
    "SICK-E": ("SICK", declared.SICK_FILES, ["-"], lambda each: (0, *each.texts, 0, _ENTAILMENT[each.label])),
    "SICK-R": ("SICK", declared.SICK_FILES, ["-"], lambda each: (0, *each.texts, each.label)),
}


def load_toolkit(place: bool | str) -> ModuleType:
    """`place` is the folder of a clone, or True for an installed copy."""
    if isinstance(place, str):
        folder = Path(place).expanduser().absolute()
        if not (folder / "senteval/engine.py").is_file():
            raise LatentextError(
                f"config: sentence_spaces.senteval: {folder} has no senteval/engine.py; "
                "name a clone of SentEval"
            )
        sys.path.insert(0, str(folder))
    try:
        with warnings.catch_warnings(action="ignore"):
            return importlib.import_module("senteval.engine")
    except ImportError as error:
        raise LatentextError(
            f"config: sentence_spaces.senteval: the toolkit cannot be imported ({first_line(error)}); clone "
            "github.com/facebookresearch/SentEval and give its folder here, or set false"
        ) from None


def run_toolkit(toolkit: ModuleType, task: Task, encoder: SentenceEncoder, **params: Any) -> dict[str, Any]:
    """The task is written out in the toolkit's layout, so that it sees our sample and splits."""
    adapter = SentEvalAdapter(encoder)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        encoding = "latin-1" if task.name in (*declared.TWO_FILE_TASKS, "TREC") else "utf-8"
        for name, lines in _toolkit_files(task).items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text("".join(f"{line}\n" for line in lines), encoding=encoding)
        engine = toolkit.SE({"task_path": folder, **params}, adapter.batcher, adapter.prepare)
        return engine.eval(TOOLKIT_NAMES[task.name])


def score_officially(toolkit: ModuleType, task: Task, encoder: KnownVectors, folds: int, seed: int) -> Scores:
    """By its scikit-learn path, the only one that still runs."""
    try:
        result = run_toolkit(toolkit, task, encoder, usepytorch=False, kfold=folds)
    except (ValueError, KeyError, AssertionError) as error:  # it has no answer to one class or an empty split
        return Scores("sklearn", {"accuracy": None}, [f"no accuracy: SentEval failed ({first_line(error)})"])
    # It returns no predictions, but a bootstrap of an accuracy needs only their count.
    correct = np.arange(result["ntest"]) < round(result["ntest"] * result["acc"] / 100)
    values = accuracy_columns([correct], seed)
    values |= {"accuracy": float(result["acc"]), "validation_accuracy": float(result["devacc"])}
    values |= {"f1": float(result["f1"])} if "f1" in result else {}
    return Scores("sklearn", values, ["scored by the official SentEval toolkit"])


def _toolkit_files(task: Task) -> dict[str, list[str]]:
    if task.name in declared.PROBES:
        return {
            f"probing/{declared.PROBES[task.name]}.txt": [
                f"{mark}\t{each.label}\t{each.texts[0]}"
                for mark, split in PROBE_SPLITS.items()
                for each in task.splits[split]
            ]
        }
    if task.name in declared.TWO_FILE_TASKS:
        return {
            f"downstream/{task.name}/{file}": [
                each.texts[0] for each in task.splits["train"] if each.label == label
            ]
            for file, label in zip(declared.TWO_FILE_TASKS[task.name], "10", strict=True)
        }
    folder, files, header, cells = _FORMATS[task.name]
    return {
        f"downstream/{folder}/{file}": header
        + ["\t".join(map(str, cells(each))) for each in task.splits[split]]
        for split, file in files.items()
    }
