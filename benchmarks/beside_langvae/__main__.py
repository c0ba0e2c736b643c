"""llamavae-plus beside LangVAE: the same backbones, sentences and batches, on one thread, in turns.

python -m benchmarks.beside_langvae speed|quality LANGVAE_PYTHON CORPUS_FOLDER OUTPUT.csv
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
import typer
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from benchmarks.processes import measure
from latentext.data.build.corpus import read_split
from latentext.errors import plain_errors
from latentext.experiment.plan import read_config
from latentext.metrics.bleu import bleu4_statistics, corpus_bleu4, sentence_bleu1
from latentext.report.figures.writing import write_figure
from latentext.report.tables.writing import write_csv
from latentext.storage.backbones import fetch

BATCH_SIZE = 32
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
CHANGES: dict[str, dict[str, Any]] = {
    "latentext": {},
    "latentext, no int8": {"int8": False},
    "latentext, no learnt code": {"learnt_code": None},
}
BUDGETS = {
    "latentext": [320, 960, 3200],
    "latentext, no learnt code": [320, 960, 3200],
    "LangVAE": [320, 960, 1920],
}
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def run_side(
    side: str, python: Path, corpus: Path, sentences: int, decoded: int, decoding_batches: list[int]
) -> dict[str, Any]:
    """More `sentences` than the corpus has make whole epochs."""
    recipe = read_config().runs["llamavae-plus-beta0.0"].settings
    settings = recipe.model_dump(mode="json") | {"encoder": ENCODER}
    train, validation = read_split(corpus / "train.txt")[:sentences], read_split(corpus / "validation.txt")
    job = {role: str(fetch(settings[role]).folder()) for role in ("encoder", "decoder")} | {
        "settings": settings | CHANGES.get(side, {}),
        "train": train,
        "validation": (references := validation[:decoded]),
        "epochs": (epochs := sentences // len(train)),
        "batch_size": BATCH_SIZE,
        "decoding_batches": decoding_batches,
    }
    here = Path(__file__).parent
    program = [sys.executable, here / "ours.py"] if side in CHANGES else [python, here / "theirs.py"]
    with tempfile.TemporaryDirectory() as folder:
        (task := Path(folder, "job.json")).write_text(json.dumps(job), encoding="utf-8")
        _, megabytes = measure([*map(str, program), str(task)], output := Path(folder, "output"))
        found = json.loads(output.read_text(encoding="utf-8").splitlines()[-1])
    row = {
        "side": side,
        "precision": found.get("precision", "float32"),
        "sentences_seen": epochs * len(train),
        "training_seconds": found["training_seconds"],
        "trained_per_second": epochs * len(train) / found["training_seconds"],
        **{
            f"decoded_per_second_{size}": len(references) / seconds
            for size, seconds in found["decoding_seconds"].items()
        },
        "peak_mb": megabytes,
        "checkpoint_mb": found["checkpoint_bytes"] / 2**20,
        "share_of_peak": found.get("share_of_peak"),
        "bleu1": sentence_bleu1(references, found["outputs"]).mean(),
        "bleu4": corpus_bleu4(bleu4_statistics(references, found["outputs"])),
    }
    print(
        ", ".join(
            f"{key} {value:.3g}" if isinstance(value, float) else f"{key} {value}"
            for key, value in row.items()
        ),
        flush=True,
    )
    return row


@app.command()
def speed(
    python: Path, corpus: Path, table: Path, sentences: int = 320, decoded: int = 200, rounds: int = 2
) -> None:
    """Rates, memory and sizes. Each sentence is seen once, so that no cache helps."""
    run_side("latentext", python, corpus, BATCH_SIZE, 2, [2])  # the first run ever compiles the kernels
    sides = ["LangVAE", *list(CHANGES)[:2]] * rounds
    write_csv(table, [run_side(side, python, corpus, sentences, decoded, [32, 100]) for side in sides])


@app.command()
def quality(python: Path, corpus: Path, table: Path) -> None:
    """BLEU against CPU time, with a figure beside the table. Runs that the table has are not repeated.

    It shows only the first minutes: LangVAE gets at most 60 updates, where its README has 20 epochs.
    LangVAE never learns to end a sentence, so its outputs are cut to the reference's length.
    """
    done = pd.read_csv(table).to_dict("records") if table.exists() else []
    for count, side in sorted((count, side) for side, counts in BUDGETS.items() for count in counts):
        if not any((row["side"], row["sentences_seen"]) == (side, count) for row in done):
            done.append(run_side(side, python, corpus, count, 200, [100]))
            write_csv(table, done)
    rows = pd.DataFrame(done).sort_values("sentences_seen")
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    axis = figure.subplots()
    for index, (side, own) in enumerate(rows.groupby("side")):
        for score, style in (("bleu1", "o-"), ("bleu4", "s--")):
            label = f"{side}, BLEU-{score[-1]}"
            axis.plot(own["training_seconds"] / 60, own[score], style, color=f"C{index}", label=label)
    axis.set(
        xscale="log", xlabel="CPU minutes of training", ylabel="on validation sentences", ylim=(-0.02, 1)
    )
    axis.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.xaxis.set_major_formatter("{x:g}")
    figure.legend(loc="outside right center", fontsize="small")
    write_figure(table.with_suffix(".png"), figure)


if __name__ == "__main__":
    with plain_errors():
        app()
