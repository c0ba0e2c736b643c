"""What each hand-written speed-up of the autoencoders saves of a whole job, in CPU seconds on one thread.

python -m benchmarks.shortcuts_models RESULTS [SPEED_UP...]

RESULTS holds the default's Table 2. Each job runs with everything, and then without one speed-up.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from benchmarks.processes import measure

SENTENCES, EPOCHS = 320, 4
"""Of the trainings: a small corpus, as `latentext train` would go through it."""


def _nothing(*_: Any) -> None:
    return None


class SpeedUp(NamedTuple):
    job: str
    run: str
    name: str
    stand_in: Any


PLAIN, PLUS = "llamavae-beta0.0", "llamavae-plus-beta0.0"
SPEED_UPS = {
    "lean-decoder": SpeedUp("command", PLUS, "vae.pretrained.lean_decoder", _nothing),
    "lean-encoder": SpeedUp("command", PLUS, "vae.pretrained.lean_encoder", _nothing),
    "8-bits": SpeedUp("file", PLAIN, "vae.fast.inference.multiplies_int8", _nothing),
    "onednn": SpeedUp("table", PLAIN, "runtime.products.SMALLEST_PRODUCT", sys.maxsize),
    "encoder-blocks": SpeedUp(
        "train", "llamavae-start", "vae.lean.t5.SentenceT5.remember_frozen_blocks", _nothing
    ),
    "decoder-layers": SpeedUp("train", PLUS, "vae.fast.lower_layers.STATE_BYTES", 0),
}


def command(model: Path, corpus: Path, scratch: Path) -> None:
    import latentext

    latentext.load(model, "cpu").reconstruct("a small bird that sings")


def file(model: Path, corpus: Path, scratch: Path) -> None:
    import latentext
    from latentext.data.build.corpus import read_split

    latentext.load(model, "cpu").reconstruct(read_split(corpus / "validation.txt")[:300])


def table(model: Path, corpus: Path, scratch: Path) -> None:
    from workflow_scripts import reconstruct

    outputs = scratch / "record.json", scratch / "pairs.csv"
    reconstruct.main(model / "model.json", corpus / "validation.txt", *outputs, 200, 0, 2, device="cpu")


def train(model: Path, corpus: Path, scratch: Path) -> None:
    import torch

    from latentext.data.build.corpus import read_split
    from latentext.vae.description import read_description
    from latentext.vae.fit import Fitting, fit_new

    blueprint, texts = read_description(model).blueprint, read_split(corpus / "train.txt")
    budget = blueprint.settings.training.model_copy(update={"sentences": None, "epochs": EPOCHS})
    run = Fitting(model.name, corpus.name, texts[:SENTENCES], texts[-8:], 0, torch.device("cpu"))
    fit_new(blueprint.settings.model_copy(update={"training": budget}), blueprint.backbones, run)


JOBS: dict[str, Callable[[Path, Path, Path], None]] = {
    job.__name__: job for job in (command, file, table, train)
}


def run_job(results: Path, job: str, run: str, without: str) -> None:
    off = SPEED_UPS.get(without)
    without_it = patch(f"latentext.{off.name}", off.stand_in) if off else nullcontext()
    with without_it, tempfile.TemporaryDirectory() as scratch:
        JOBS[job](results / "models/wordnet" / run, results / "corpora/wordnet", Path(scratch))


def main(results: str, *names: str) -> None:
    @cache
    def seconds(job: str, run: str, without: str) -> float:
        program = [sys.executable, "-m", "benchmarks.shortcuts_models", "--job", results, job, run, without]
        return measure(program, Path(os.devnull))[0]

    for name in names or SPEED_UPS:
        job, run, _, _ = SPEED_UPS[name]
        usual, slower = seconds(job, run, "nothing"), seconds(job, run, name)
        print(f"{name}, {job}: {usual:.1f} with, {slower:.1f} without, {slower / usual:.2f}", flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "--job":
        run_job(Path(sys.argv[2]), *sys.argv[3:])
    else:
        main(*sys.argv[1:])
