"""Why a word model loses to its untrained start on STS14: the score without each suspected cause.

python -m benchmarks.sts_controls results/cpu-long en-fr skipgram skipgram-untrained embedalign2-seed0
"""

from pathlib import Path

import numpy as np
import torch
import typer
from scipy.stats import spearmanr

from latentext.align.folder import ALIGNER_FILE
from latentext.baselines.word_vectors import PIECE
from latentext.data.build.pairs import read_splits
from latentext.data.tasks import read_tasks
from latentext.evaluation.spaces.scalar_mix import MixedLayers
from latentext.evaluation.words.models import open_word_model
from latentext.evaluation.words.sentence_tasks import sentence_vectors
from latentext.metrics.correlation import cosines

COMMON = 20  # occurrences in the training text


def whitened(vectors: np.ndarray) -> np.ndarray:
    directions, sizes, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    return directions[:, sizes > 1e-4 * sizes[0]]


def main(results: Path, pair: str, models: list[str]) -> None:
    (task,) = (each for each in read_tasks(results / "tasks/transfer.json") if each.name == "STS14")
    texts = [text for example in task.splits["test"] for text in example.texts]
    gold = np.array([example.label for example in task.splits["test"]])
    counts = read_splits(results / "pairs" / pair)[0].source.counts()
    rarest = np.array([min(counts.get(word.lower(), 0) for word in PIECE.findall(text)) for text in texts])
    common = rarest.reshape(-1, 2).min(axis=1) >= COMMON

    print("model", f"all {len(gold)} pairs", f"{common.sum()} of common words", "whitened", sep="\t")
    for model in models:
        folder = results / "models" / pair / model
        file = folder / (ALIGNER_FILE if (folder / ALIGNER_FILE).exists() else "representation.json")
        (encoder,) = open_word_model([file], "aer", torch.device("cpu"), False, None).encoders
        layers = sentence_vectors(encoder, texts).astype(np.float64)
        vectors = MixedLayers(texts, layers).layers.mean(axis=1) if layers.shape[1] > 1 else layers[:, 0]
        plain, white = (cosines(each[::2], each[1::2]) for each in (vectors, whitened(vectors)))
        scores = spearmanr(plain, gold), spearmanr(plain[common], gold[common]), spearmanr(white, gold)
        print(model, *(f"{100 * score.statistic:.1f}" for score in scores), sep="\t")


if __name__ == "__main__":
    typer.run(main)
