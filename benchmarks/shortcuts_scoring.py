"""Each hand-written speed-up of scoring and aligning, beside the library call or plain path that it spares.

python -m benchmarks.shortcuts_scoring FOLDER [CASE...]
"""

import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from unittest.mock import patch

import numpy as np
import torch
import typer
from scipy import stats
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import mutual_info_score
from torch import Tensor, nn

from benchmarks.transfer import encoded, read_task
from latentext.align.counts.aligner import fit_counts
from latentext.align.embedalign.pretrained import FrozenEncoder
from latentext.align.settings import NAMED_ALIGNERS, EmbedAlignSettings
from latentext.data.build.holding_out import hold_out
from latentext.data.readers.lines import read_lines
from latentext.data.readers.parallel import Pair, ParallelText, read_pairs
from latentext.data.readers.substitution import Item
from latentext.data.tasks import Task
from latentext.errors import LatentextError, plain_errors
from latentext.evaluation.spaces import networks
from latentext.evaluation.spaces.harness import score_task
from latentext.evaluation.spaces.settings import ClassifierSettings
from latentext.evaluation.spaces.task_vectors import KnownVectors
from latentext.evaluation.words.substitution import candidate_scores
from latentext.flow.fit import Pairs, fit_flows
from latentext.flow.ridge import PENALTIES, Linear
from latentext.flow.settings import InvertibleSettings
from latentext.interfaces import Posterior
from latentext.metrics.disentanglement import BINS, disentanglement_scores
from latentext.metrics.near_duplicates import NEAR_DUPLICATE, NearDuplicates
from latentext.storage.backbones import fetch
from latentext.storage.schema import suggestion
from latentext.training.settings import TrainingSettings

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
CPU = torch.device("cpu")
Job = Callable[[], str]
"""Gives a result, by which the two sides can be compared."""


def task_job(name: str, protocol: str, size: int | None, data: Path, encoder: str) -> Job:
    """One whole task with the published 10 folds, or a sample with the default config's 5."""
    task = read_task(name, data)
    if size:
        task = Task(name, task.kind, {"train": random.Random(0).sample(task.splits["train"], size)})
    known = KnownVectors(task.sentences(), encoded(encoder, task.sentences()))
    settings = ClassifierSettings.parse({"protocols": [protocol], "folds": 5 if size else 10}, "options")
    column = "spearman_low" if task.kind == "similarity" else "accuracy"
    return lambda: f"{column} {score_task(task, known, settings)[0].values[column]:.2f}"


def hansards(data: Path, count: int) -> list[Pair]:
    files = sorted((data / "hansards/training").glob("*.e.gz"))
    pairs = chain.from_iterable(read_pairs(file, Path(str(file)[:-4] + "f.gz"), "latin-1") for file in files)
    return list(islice(filter(lambda pair: all(pair) and max(map(len, pair)) <= 60, pairs), count))


def aligning_job(model: str, count: int, joined: int, data: Path, encoder: str) -> Job:
    """Trains and aligns `count` pairs of Hansards, `joined` to a line."""
    pairs = hansards(data, count)
    lines = (zip(*pairs[start : start + joined], strict=True) for start in range(0, count, joined))
    text = ParallelText.of((list(chain(*sources)), list(chain(*targets))) for sources, targets in lines)

    def job() -> str:
        aligner = fit_counts(NAMED_ALIGNERS[model], text, "forward")
        aligner.choose(text, "forward")
        return f"loss {aligner.history[-1]['loss']:.4f}"

    return job


def substitution_job(data: Path, encoder: str) -> Job:
    """Ranks 17 candidates, as many as an item of the benchmark has, in each of 10 sentences."""
    model = FrozenEncoder(EmbedAlignSettings(), fetch(MINILM), CPU)
    sentences = [list(source) for source, _ in hansards(data, 1000) if 20 < len(source) < 30][:10]
    items = [Item(words, 5, sentences[0][:17], {}) for words in sentences]
    return lambda: f"mean cosine {np.mean(candidate_scores(model, items)['cosine']):.3f}"


def splitting_job(data: Path, encoder: str) -> Job:
    """Holds out two sets of 1,000 from Tatoeba's sentences."""
    lines = [line for _, line in read_lines(data / "sentences/tatoeba.txt.gz")]
    random.Random(0).shuffle(lines)
    return lambda: f"{len(hold_out(lines, [1000, 1000])[-1])} left"


def roles_job(data: Path, encoder: str) -> Job:
    """The default config's 1,000 sentences and four factors, here of random values, with the control."""
    latents = encoded(encoder, read_task("TREC", data).sentences()[:1000])
    factors = np.random.default_rng(0).integers(5, size=(1000, 4))

    def job() -> str:
        scores, _ = (disentanglement_scores(each, factors, 0) for each in (latents, latents[::-1]))
        return f"mig {scores['mig']:.4f}, z_min_var {scores['z_min_var']:.3f}"

    return job


def flow_job(data: Path, encoder: str) -> Job:
    """The default config's `ridge-start` flow, between random vectors of its sizes."""
    generator = np.random.default_rng(0)
    words, means = (generator.standard_normal((4064, size), np.float32) for size in (256, 768))
    pairs = Pairs(words, Posterior(means, np.zeros_like(means)), np.arange(4000), np.arange(4000, 4064))
    training = TrainingSettings(epochs=2, batch_size=128, learning_rate=5e-4, validations=8, keep_best=True)
    settings = InvertibleSettings(ridge_start=True, contrastive_weight=1, hidden_size=64, training=training)
    return lambda: f"loss {fit_flows(pairs, settings, 0, CPU, 'flow')[1][-1]['loss']:.3f}"


def sklearn_ridge(
    inputs: np.ndarray, targets: np.ndarray, train: np.ndarray, validation: np.ndarray
) -> Linear:
    inputs, unit = inputs.astype(float), inputs[train].var(axis=0).mean() * len(train)
    fits = (Ridge(penalty * unit).fit(inputs[train], targets[train]) for penalty in PENALTIES)
    best = min(fits, key=lambda fit: np.square(fit.predict(inputs[validation]) - targets[validation]).mean())
    return Linear(best.coef_.T, best.intercept_)


def sklearn_gap(latents: np.ndarray, factors: np.ndarray) -> float:
    binned = [np.digitize(column, np.histogram_bin_edges(column, BINS)[:-1]) for column in latents.T]
    information = np.sort([[mutual_info_score(values, bins) for bins in binned] for values in factors.T])
    entropies = [stats.entropy(np.bincount(values)) for values in factors.T]
    return np.mean((information[:, -1] - information[:, -2]) / entropies)


def numpy_variances(latents: np.ndarray, batches: list[np.ndarray]) -> np.ndarray:
    return np.array([latents[batch].var(axis=0).argmin() for batch in batches])


def sklearn_regressions(
    features: Tensor, labels: Tensor, training_rows: Sequence[np.ndarray], strengths: np.ndarray
) -> np.ndarray:
    """With scikit-learn's own tolerance, which stops sooner than ours."""
    inputs, classes = features.numpy(), labels.numpy()
    return np.array(
        [
            [LogisticRegression(C=c).fit(inputs[rows], classes[rows]).predict(inputs) for c in grid]
            for rows, grid in zip(training_rows, strengths, strict=True)
        ]
    )


def torch_networks(
    features: Tensor,
    targets: Tensor,
    fits: Sequence[networks.Fit],
    decays: np.ndarray,
    recipe: networks.Recipe,
    judge: networks.Judge,
) -> list[list[Tensor]]:
    """The linear protocol, one `nn.Linear` and one `torch.optim.Adam` at a time."""

    def best_weights(train: np.ndarray, validation: np.ndarray | None, decay: float) -> list[Tensor]:
        order = np.random.RandomState(networks.SEED)
        torch.manual_seed(networks.SEED)
        if validation is None:
            validation, train = np.split(order.permutation(train), [len(train) // 20])
        layer, best, failures = nn.Linear(features.shape[1], targets.shape[1]), -np.inf, 0
        optimizer = torch.optim.Adam(layer.parameters(), weight_decay=decay, fused=True)
        for _ in range(recipe.checks):
            for _ in range(recipe.epochs_per_check):
                for batch in torch.tensor(order.permutation(train)).split(networks.BATCH_SIZE):
                    optimizer.zero_grad()
                    nn.functional.cross_entropy(layer(features[batch]), targets[batch]).backward()
                    optimizer.step()
            if (score := judge(layer(features[validation])[:, None], validation)[0]) > best:
                best, kept = score, [layer.weight.detach().clone(), layer.bias.detach()[:, None].clone()]
            elif (failures := failures + 1) == recipe.failures:
                break
        return kept

    grids = ([best_weights(*fit, decay) for decay in grid] for fit, grid in zip(fits, decays, strict=True))
    return [[torch.stack(each)[None] for each in zip(*grid, strict=True)] for grid in grids]


def autograd_gradients(
    weights: list[Tensor], inputs: Tensor, targets: Tensor, recipe: networks.Recipe
) -> Sequence[Tensor]:
    """For the linear protocol. The fits still advance together, which favours the library."""
    leaves = [each.detach().requires_grad_() for each in weights]
    logits = networks._forward(leaves, inputs, None)[1].transpose(1, 2)  # [fits, classes, grid, examples]
    losses = nn.functional.cross_entropy(logits, targets.mT[:, :, None].expand_as(logits), reduction="sum")
    return torch.autograd.grad(losses / inputs.shape[1], leaves)


def scipy_spearman(first: np.ndarray, second: np.ndarray) -> Callable[[np.ndarray], float]:
    return lambda rows: stats.spearmanr(first[rows], second[rows]).statistic


def sparse_product(index: NearDuplicates, row: int) -> np.ndarray:
    shared = index.words @ index.words[row].toarray()[0]
    rows = np.flatnonzero(shared / (index.sizes + index.sizes[row] - shared) >= NEAR_DUPLICATE)
    return rows[rows != row]


class Case(NamedTuple):
    prepare: Callable[[Path, str], Job]
    ours: str
    """The name under `latentext` that is replaced."""
    plain: Any


CASES = {
    "logistic": Case(
        partial(task_job, "CR", "sklearn", None),
        "evaluation.spaces.classification.logistic_predictions",
        sklearn_regressions,
    ),
    "networks": Case(
        partial(task_job, "CR", "linear", 1000),
        "evaluation.spaces.classification.fit_networks",
        torch_networks,
    ),
    "gradients": Case(
        partial(task_job, "CR", "linear", 1000), "evaluation.spaces.networks._gradients", autograd_gradients
    ),
    "spearman": Case(
        partial(task_job, "STS14", "linear", None),
        "evaluation.spaces.similarity.spearman_of_rows",
        scipy_spearman,
    ),
    "mig": Case(roles_job, "metrics.disentanglement._mutual_information_gap", sklearn_gap),
    "variances": Case(roles_job, "metrics.disentanglement._steadiest_dimensions", numpy_variances),
    "ridge": Case(flow_job, "flow.fit.fit_ridge", sklearn_ridge),
    "joint-start": Case(
        partial(aligning_job, "joint-hmm", 20_000, 1), "align.counts.aligner.MANY_CELLS", np.inf
    ),
    "long-hmm": Case(partial(aligning_job, "hmm", 2000, 20), "align.counts.priors.LONG", np.inf),
    "candidates": Case(substitution_job, "align.hub_candidates.FIRST_POSITIONS", {}),
    "near-duplicates": Case(splitting_job, "metrics.near_duplicates.NearDuplicates.of", sparse_product),
}


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def main(
    data: Annotated[Path, typer.Argument(help="A folder laid out as for LATENTEXT_DATA.")],
    cases: Annotated[list[str] | None, typer.Argument(help="By default, all.")] = None,
    encoder: Annotated[
        str, typer.Option(help="A file of word vectors, or a sentence-transformers model.")
    ] = MINILM,
) -> None:
    """CPU seconds on one thread. Preparing is reading and encoding, which both sides need."""
    for name in set(cases or []) - set(CASES):
        raise LatentextError(f"there is no case '{name}'; {suggestion(name, list(CASES))}")
    torch.set_num_threads(1)
    torch.optim.Adam([torch.zeros(1)]).step()  # its late imports are not timed
    print("| Case | Preparing | Ours | Plain | Ratio | Our result | Plain result |\n" + "|---" * 7 + "|")
    for name in cases or CASES:
        case = CASES[name]
        job, preparing = timed(partial(case.prepare, data, encoder))
        job()  # imports and compiles
        result, ours = timed(job)
        with patch(f"latentext.{case.ours}", case.plain):
            plain_result, plain = timed(job)
        times = f"{preparing:.1f} | {ours:.2f} | {plain:.2f} | {plain / ours:.2f}"
        print(f"| {name} | {times} | {result} | {plain_result} |", flush=True)


if __name__ == "__main__":
    with plain_errors():
        typer.run(main)
