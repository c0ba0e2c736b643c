"""The aligners' errors with and without training text.

python -m benchmarks.alignment_quality CORPUS GOLD
"""

from pathlib import Path
from typing import Annotated

import typer

import latentext
from latentext.data.readers.links import read_links
from latentext.data.readers.parallel import read_pairs
from latentext.errors import plain_errors
from latentext.metrics.aer import alignment_scores, link_counts


def main(
    corpus: Annotated[Path, typer.Argument(help="`source ||| target` lines, ending with the gold's pairs.")],
    gold: Path,
    reverse_gold: bool = False,
    tune: Annotated[int, typer.Option(help="Run only two models, and tune them on so many pairs.")] = 0,
) -> None:
    pairs, right = list(read_pairs(corpus, lower=False)), read_links(gold, reverse=reverse_gold).annotations()
    scored = pairs[-len(right) :]
    runs = [
        ("bert", scored),
        *(
            (model, text)
            for text in (scored, pairs)
            for model in ("joint-hmm", "joint-hmm-bert", "joint-hmm-labse")
        ),
    ]
    if tune:
        runs = [("bert", scored), ("joint-hmm-bert", pairs)]
    for model, text in runs:
        links = latentext.train_aligner(text, model, tune=tune).align(scored)
        scores = alignment_scores(link_counts(links, right))
        print(
            f"{model}, {len(text):,} pairs:",
            *(f"{name} {value:.2f}" for name, value in scores.items()),
            flush=True,
        )


if __name__ == "__main__":
    with plain_errors():
        typer.run(main)
