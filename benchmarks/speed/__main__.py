"""A model's speed beside its peers, on one thread, in turns. docs/speed.md has the commands and figures."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import typer

from benchmarks.processes import ONE_THREAD, measure
from latentext.data.build.corpus import read_split
from latentext.errors import LatentextError, plain_errors
from latentext.vae.description import read_description

HELD_TO_AVX2 = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "FBGEMM_ENABLE_INSTRUCTIONS": "AVX2",
    "CT2_FORCE_CPU_ISA": "AVX2",
}
SIDES = Path(__file__).with_name("sides.py")
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def in_turns(sides: Mapping[str, list[object]], tasks: list[list[object]], rounds: int, avx2: bool) -> None:
    """Prints each side's median rate, and the median of the rounds' ratios. A first round warms them up."""
    environment = os.environ | ONE_THREAD | (HELD_TO_AVX2 if avx2 else {})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": environment}
    with ExitStack() as stack:
        running = {
            name: stack.enter_context(subprocess.Popen(list(map(str, command)), **pipes))  # type: ignore[call-overload]
            for name, command in sides.items()
        }
        for task in tasks:
            rates = [[_ask(side, task) for side in running.values()] for _ in range(1 + rounds)][1:]
            for index, name in enumerate(sides):
                ratios = [each[index] / each[0] for each in rates]
                print(
                    f"{task[0]}{', AVX2' * avx2}: {name} {median(each[index] for each in rates):.1f}/s, "
                    f"ratio {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})",
                    flush=True,
                )


def _ask(side: "subprocess.Popen[str]", task: list[object]) -> float:
    assert side.stdin and side.stdout
    print(json.dumps(task[1:]), file=side.stdin, flush=True)
    if not (answer := side.stdout.readline()):
        raise LatentextError("a side failed; its error is above")
    return float(answer)


@app.command()
def decoding(python: Path, corpus: Path, models: list[Path], rounds: int = 5) -> None:
    """Greedy tokens a CPU second. PYTHON has ctranslate2, and transformers and torch for its converter."""
    decoder = read_description(models[0]).blueprint.backbones["decoder"].folder()
    texts = read_split(corpus / "validation.txt")
    with tempfile.TemporaryDirectory() as folder:
        converter = [python.with_name("ct2-transformers-converter"), "--quantization", "int8", "--force"]
        measure([*map(str, converter), f"--model={decoder}", f"--output_dir={folder}"], Path(os.devnull))
        sides: dict[str, list[object]] = {"CTranslate2": [python, SIDES, "ctranslate2", folder]}
        sides |= {model.name: [sys.executable, SIDES, "decode", model] for model in models}
        for avx2 in (False, True):
            in_turns(sides, [["one sentence", texts[:4], 1], ["100", texts[:100], 100]], rounds, avx2)


@app.command()
def encoding(corpus: Path, models: list[Path], sentences: int = 300, rounds: int = 3) -> None:
    """Sentences a CPU second, beside sentence-transformers with its defaults."""
    encoder = read_description(models[0]).blueprint.backbones["encoder"].folder()
    sides: dict[str, list[object]] = {"sentence-transformers": [sys.executable, SIDES, "stock", encoder]}
    sides |= {model.name: [sys.executable, SIDES, "encode", model] for model in models}
    for avx2 in (False, True):
        in_turns(sides, [["encoding", read_split(corpus / "validation.txt")[:sentences]]], rounds, avx2)


@app.command()
def start(models: list[Path], rounds: int = 5) -> None:
    """The CPU seconds of a whole command on one sentence, beyond those of importing torch."""
    importing = [sys.executable, "-c", "import os, torch; os._exit(0)"]  # as we skip the unloading too
    nowhere = Path(os.devnull)
    for model in models:
        command = [sys.executable, "-m", "latentext.cli", "reconstruct", str(model), "a small bird sings"]
        for label, variables in (("", {}), (", AVX2", HELD_TO_AVX2)):
            beyond = [
                measure(command, nowhere, variables)[0] - measure(importing, nowhere, variables)[0]
                for _ in range(1 + rounds)
            ][1:]
            print(f"{model.name}{label}: {median(beyond):.1f} ({min(beyond):.1f} to {max(beyond):.1f})")


@app.command()
def rounding(corpus: Path, models: list[Path], sentences: int = 300, pairs: Path | None = None) -> None:
    """Scores in float32 and 8 bits. PAIRS is a file of STS-B's, such as sts-test.csv."""
    import pandas as pd
    from scipy.stats import spearmanr

    from latentext.metrics.bleu import bleu4_statistics, corpus_bleu4, sentence_bleu1
    from latentext.vae.inference import TrainedAutoencoder

    texts = read_split(corpus / "validation.txt")[:sentences]
    for folder in models:
        for exact in (True, False):
            model = TrainedAutoencoder(folder, "cpu", exact=exact)
            found = model.score(texts, means := model.encode(texts))
            bleu = corpus_bleu4(bleu4_statistics(texts, outputs := model.decode(means)))
            line = f"BLEU-1 {sentence_bleu1(texts, outputs).mean():.3f}, BLEU-4 {bleu:.3f}, "
            line += f"loss {found.loss.sum() / found.tokens.sum():.3f}"
            if pairs:
                rows = pd.read_table(pairs, header=None, usecols=[4, 5, 6], quoting=csv.QUOTE_NONE)
                first, second = (model.encode(rows[column].tolist()) for column in (5, 6))
                cosines = (first * second).sum(1) / ((first**2).sum(1) * (second**2).sum(1)) ** 0.5
                line += f", Spearman {100 * spearmanr(cosines, rows[4]).statistic:.2f}"
            print(f"{folder.name}, {'8 bits' if model.rounds else 'float32'}: {line}", flush=True)


@app.command()
def editing(model: Path, sentences: Path, toward: Path, away: Path) -> None:
    """CPU seconds to learn an attribute from its examples, and then to edit each of the file's sentences."""
    import torch

    import latentext

    torch.set_num_threads(1)
    loaded, texts, start = latentext.load(model), read_split(sentences), time.process_time()
    editor = loaded.editor(loaded.attribute(toward, away))
    learnt = time.process_time()
    editor(texts)
    each = (time.process_time() - learnt) / len(texts)
    print(f"{learnt - start:.0f} s to load the writer and learn, then {each:.2f} s for each of {len(texts)}")


if __name__ == "__main__":
    with plain_errors():
        app()
