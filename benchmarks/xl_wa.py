"""The plain `latentext align` on XL-WA, with no other text, beside LaBSE's sixth layer alone.

python -m benchmarks.xl_wa DATA [--split dev] [--model NAME]...
python -m benchmarks.xl_wa DATA --split dev --sweep

DATA holds xl-wa/, which is data/ of github.com/SapienzaNLP/XL-WA.
"""

import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import torch
import typer
from transformers import AutoModel, AutoTokenizer

from latentext.align.counts.aligner import fit_counts
from latentext.align.settings import NAMED_ALIGNERS, SimilaritySettings
from latentext.api.aligner import Aligner
from latentext.data.catalog.parallel import XL_WA_LANGUAGES, read_xl_wa
from latentext.data.readers.links import Link, link_lines
from latentext.data.readers.parallel import Pair, ParallelText, pair_line
from latentext.errors import plain_errors
from latentext.metrics.aer import alignment_scores, link_counts
from latentext.storage.backbones import fetch, loading

LABSE = "sentence-transformers/LaBSE"
Run = Callable[[Sequence[Pair]], list[list[Link]]]


@cache
def six_layers() -> tuple[Any, Any]:
    with loading(fetch(LABSE)) as folder:
        model = AutoModel.from_pretrained(folder, num_hidden_layers=6, use_kernels=False)
        return AutoTokenizer.from_pretrained(folder), model


@torch.no_grad()
def sixth_layer_alone(pairs: Sequence[Pair]) -> list[list[Link]]:
    """AccAlign, untuned (Wang et al., 2022): a softmax of subwords' dot products passes 0.1 both ways."""
    (tokenizer, model), found = six_layers(), []
    for pair in pairs:
        sides = [tokenizer(list(words), is_split_into_words=True, return_tensors="pt") for words in pair]
        source, target = (model(**side).last_hidden_state[0, 1:-1] for side in sides)
        products, (sources, targets) = source @ target.T, (side.word_ids()[1:-1] for side in sides)
        linked = (products.softmax(dim=0) > 0.1) & (products.softmax(dim=1) > 0.1)
        found.append(sorted({(sources[i], targets[j]) for i, j in linked.nonzero().tolist()}))
    return found


def command(options: list[str], pairs: Sequence[Pair]) -> list[list[Link]]:
    arguments, text = (
        [sys.executable, "-m", "latentext.cli", "align", "-", *options],
        "".join(map(pair_line, pairs)),
    )
    output = subprocess.run(arguments, input=text, encoding="utf-8", capture_output=True, check=True).stdout
    lines = link_lines("the output", enumerate(output.splitlines(), start=1))
    return [[(link.source, link.target) for link in links] for links in lines]


def untrained(similarity: SimilaritySettings, pairs: Sequence[Pair]) -> list[list[Link]]:
    settings = NAMED_ALIGNERS["labse"].model_copy(update={"similarity": similarity})
    counts = fit_counts(settings, ParallelText.of(pairs), "union")
    counts.backbone = fetch(similarity.model)
    return Aligner(counts).align(pairs, "union")


def main(
    data: Path,
    split: Literal["dev", "test"] = "test",
    model: Annotated[list[str] | None, typer.Option(help="Run the command with this --model too.")] = None,
    sweep: Annotated[
        bool, typer.Option(help="Compare encoders and layers instead, without a table.")
    ] = False,
) -> None:
    runs: dict[str, Run] = {
        "LaBSE's sixth layer alone": sixth_layer_alone,
        "the plain command": partial(command, []),
    }
    runs |= {f"--model {name}": partial(command, ["--model", name]) for name in model or []}
    if sweep:
        tried = [SimilaritySettings(model=LABSE, layer=layer, centred=True) for layer in (6, 7, 8)]
        tried += [SimilaritySettings(model=LABSE, layer=7), SimilaritySettings(layer=8, centred=True)]
        runs = {f"{each.describe()}, layer {each.layer}": partial(untrained, each) for each in tried}
    golds = [read_xl_wa(data / "xl-wa" / code / f"{split}.tsv", lower=False) for code in XL_WA_LANGUAGES]
    print("AER", *XL_WA_LANGUAGES, "mean", sep=" | ")
    for name, run in runs.items():
        rates = [
            alignment_scores(link_counts(run(pairs), links.annotations()))["aer"] or 0.0
            for pairs, links in golds
        ]
        print(name, *(f"{rate:.1f}" for rate in [*rates, np.mean(rates)]), sep=" | ", flush=True)


if __name__ == "__main__":
    with plain_errors():
        typer.run(main)
