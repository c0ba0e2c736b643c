"""Our transfer suite beside the official SentEval, on the same vectors and examples.

python -m benchmarks.transfer --toolkit CLONE --data FOLDER --encoder VECTOR_FILE_OR_MODEL [TASK...]
"""

import inspect
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any
from unittest.mock import patch

import numpy as np
import torch
import typer
from typer import Argument, Option

from latentext.baselines.sentences.pretrained import features
from latentext.baselines.word_vectors import MeanOfWords
from latentext.data.catalog.registry import dataset
from latentext.data.catalog.tasks import TRANSFER_TASKS, transfer_task
from latentext.data.readers.word_vectors import load_word_vectors
from latentext.data.store import DatasetFiles
from latentext.data.tasks import Task
from latentext.errors import LatentextError
from latentext.evaluation.spaces.harness import score_task
from latentext.evaluation.spaces.senteval import TOOLKIT_NAMES, load_toolkit, run_toolkit
from latentext.evaluation.spaces.settings import ClassifierSettings
from latentext.evaluation.spaces.task_vectors import KnownVectors
from latentext.storage.backbones import fetch
from latentext.storage.schema import suggestion
from latentext.vae.encoders import SentenceTransformerEncoder


class Stopwatch(KnownVectors):
    """Starts when the toolkit has got its vectors, so that reading its files does not count against it."""

    started = 0.0

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        vectors = super().encode(texts)
        self.started = self.started or time.process_time()
        return vectors


@contextmanager
def torch_path_on_cpu() -> Iterator[None]:
    """The toolkit's torch classifiers insist on CUDA, and on a function that Python has dropped."""
    move = torch.Tensor.to

    def without_cuda(tensor: torch.Tensor, place: Any, **options: Any) -> torch.Tensor:
        return move(tensor, "cpu" if isinstance(place, torch.device) else place, **options)

    torch.optim.Adam([torch.zeros(1)]).step()  # its late imports must see the real torch, and are not timed
    with ExitStack() as stack:
        for owner, name, value in [
            (torch.Tensor, "cuda", lambda self: self),
            (torch.nn.Module, "cuda", lambda self: self),
            (torch.Tensor, "to", without_cuda),
            (torch.cuda, "is_available", lambda: True),
            (inspect, "getargspec", inspect.getfullargspec),
        ]:
            stack.enter_context(patch.object(owner, name, value, create=True))
        yield


def encoded(encoder: str, texts: list[str]) -> np.ndarray:
    if Path(encoder).is_file():
        return MeanOfWords(load_word_vectors(Path(encoder))).encode(texts)
    model = SentenceTransformerEncoder(fetch(encoder)).eval()
    return features(model, texts).vectors


def read_task(name: str, data: Path) -> Task:
    declared = dataset(TRANSFER_TASKS[name])
    return transfer_task(name, DatasetFiles.scan(declared, data / declared.folder, "local"))


def compare(toolkit: ModuleType, task: Task, known: KnownVectors, settings: ClassifierSettings) -> np.ndarray:
    """Our score and the toolkit's, then our CPU seconds, which include the bootstrap, and the toolkit's."""
    start = time.process_time()
    (scores,) = score_task(task, known, settings)
    seconds = time.process_time() - start
    watch, use_torch = Stopwatch(list(known.rows), known.vectors), settings.protocols == ["linear"]
    with torch_path_on_cpu() if use_torch else nullcontext():
        result = run_toolkit(toolkit, task, watch, usepytorch=use_torch, kfold=settings.folds)
    if task.kind == "relatedness":
        ours, theirs = scores.values["spearman"], 100 * result["spearman"]
    else:
        ours, theirs = scores.values["accuracy"], result["acc"]
    return np.array([ours, theirs, seconds, time.process_time() - watch.started])


def show(name: str, protocol: str, figures: np.ndarray) -> None:
    ours, theirs, our_time, their_time = figures
    times = f"{our_time:.1f} | {their_time:.1f} | {their_time / our_time:.1f}"
    print(f"| {name} | {protocol} | {ours:.2f} | {theirs:.2f} | {times} |", flush=True)


def main(
    toolkit: Annotated[str, Option(help="A clone of SentEval.")],
    data: Annotated[Path, Option(help="A folder laid out as for LATENTEXT_DATA.")],
    encoder: Annotated[str, Option(help="A file of word vectors, or a sentence-transformers model.")],
    tasks: Annotated[list[str] | None, Argument(help="By default, all that train a model.")] = None,
    protocols: str = "sklearn,linear",
    folds: int = 5,
) -> None:
    trained = [name for name in TRANSFER_TASKS if name in TOOLKIT_NAMES]
    for name in set(tasks or []) - set(trained):
        raise LatentextError(f"'{name}' is not a task that trains a model; {suggestion(name, trained)}")
    torch.set_num_threads(1)
    official, chosen = load_toolkit(toolkit), [read_task(name, data) for name in tasks or trained]
    texts = list(dict.fromkeys(text for task in chosen for text in task.sentences()))
    known = KnownVectors(texts, encoded(encoder, texts))
    print("| Task | Protocol | Ours | SentEval | Our CPU s | Its CPU s | Speed-up |\n" + "|---" * 7 + "|")
    for protocol in protocols.split(","):
        settings = ClassifierSettings.parse({"protocols": [protocol], "folds": folds}, "options")
        rows = []
        for task in chosen:
            if task.kind == "classification" or protocol == "linear":
                rows.append(compare(official, task, known, settings))
                show(task.name, protocol, rows[-1])
        if rows:
            show("mean score, total time", protocol, np.sum(rows, axis=0) / [len(rows), len(rows), 1, 1])


if __name__ == "__main__":
    typer.run(main)
