"""The aligners' errors with and without training text, and how well the pair score finds mismatches.

python -m benchmarks.alignment_quality CORPUS GOLD
"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from sklearn.metrics import roc_auc_score

import latentext
from latentext.data.readers.links import read_links
from latentext.data.readers.parallel import Pair, read_pairs
from latentext.errors import plain_errors
from latentext.metrics.aer import alignment_scores, link_counts

SAMPLE = 20_000


def mismatch_area(pairs: list[Pair], seed: int) -> float:
    """Under the ROC curve, in a sample of which a tenth have passed their target sentences on."""
    random = np.random.default_rng(seed)
    whole = [pair for pair in pairs if all(pair)]
    sample = [whole[row] for row in random.permutation(len(whole))[:SAMPLE]]
    wrong = len(sample) // 10
    sample[:wrong] = [(sample[row][0], sample[(row + 1) % wrong][1]) for row in range(wrong)]
    scores = [each.score for each in latentext.train_aligner(sample).details(sample)]
    return roc_auc_score(np.arange(len(sample)) >= wrong, scores)


def main(
    corpus: Annotated[Path, typer.Argument(help="`source ||| target` lines, ending with the gold's pairs.")],
    gold: Path,
    reverse_gold: bool = False,
    seed: int = 0,
    tune: Annotated[int, typer.Option(help="Run only two models, and tune them on so many pairs.")] = 0,
) -> None:
    pairs, right = list(read_pairs(corpus, lower=False)), read_links(gold, reverse=reverse_gold).annotations()
    scored = pairs[-len(right) :]
    runs = [
        ("bert", scored),
        *((model, text) for text in (scored, pairs) for model in ("joint-hmm", "joint-hmm-bert")),
    ]
    if tune:
        runs = [("bert", scored), ("joint-hmm-bert", pairs)]
    else:
        print(f"pair score: area {mismatch_area(pairs, seed):.4f}", flush=True)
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
