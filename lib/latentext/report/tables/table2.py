"""Table 2: reconstruction, with intervals and the shuffled-latent control."""

import math
import sys
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from latentext.data.build.corpus import read_split
from latentext.errors import LatentextError
from latentext.evaluation.reconstruction.outputs import Reconstructions
from latentext.metrics.bleu import corpus_bleu4
from latentext.metrics.bootstrap import interval, mean_interval, ratio_interval
from latentext.metrics.near_duplicates import NEAR_DUPLICATE, nearly_repeated
from latentext.report.fidelity import ANOTHER_METHOD, with_departures
from latentext.report.tables.layouts import Row
from latentext.report.tables.models import model_columns, model_title, paper_order, published_row, run_title
from latentext.report.tables.printed import write_scores
from latentext.report.tables.repeats import over_repeats
from latentext.report.tables.writing import joined
from latentext.storage.files import read_record

SCORES = ("bleu1", "bleu4", "bleurt", "cosine", "loss", "exact_match")
PUBLISHED = ("bleu", "bleurt", "cosine", "loss")
WITH_NEAR_DUPLICATES = ("test_sentences", *SCORES, "bleu1_meaning", "bleu1_sampled", "bleu1_retrieval")
FEWEST_SENTENCES = 2
CLEAR_LOSS_MARGIN = 0.5
METHOD = (
    "Greedy decoding from the posterior's mean. BLEU-1 is the mean over sentences and BLEU-4 is over the "
    "corpus. Loss is in nats per token of each model's own vocabulary, so it compares within a model only. "
    "The control gives each sentence another's latent vector. Only `*_all` counts near-duplicates: "
    f"sentences whose words have a Jaccard index of {NEAR_DUPLICATE} or more with a training sentence's."
)
PERPLEXITY = (
    "Loss from the prior: the logarithm of the perplexity, by importance weighting with {} draws from the "
    "posterior. It is an upper bound on average, and a loose one where the KL is large."
)
FURTHER = {
    "meaning": "Meaning alone: with the part `words` of z set to zero.",
    "sampled": "Sampled z: from a draw from the posterior.",
    "retrieval": "Retrieval: the training sentence that is nearest by cosine, as the answer.",
}


def write_table2(
    path: Path,
    results: Path,
    scores: Sequence[Path],
    scale: str,
    seed: int,
    split: str = "test",
    own: Sequence[Path] = (),
) -> None:
    """`scores` has a record in a folder for each corpus. `own` has those of the user's metrics, below it."""
    rows, notes = [], [METHOD]
    for score_file in scores:
        corpus, record = score_file.parent.name, read_record(score_file)
        metrics = {file.stem: read_record(file) for file in own if file.parents[1] == score_file.parent}
        data = read_record(results / "corpora" / corpus / "corpus.json")
        sources = {name: results / "reconstructions" / corpus / f"{name}.json" for name in record["runs"]}
        runs = {name: Reconstructions.read(source) for name, source in sources.items()}
        tested = list({text for run in runs.values() for text in run.references})
        training = read_split(results / "corpora" / corpus / "train.txt")
        repeated, scored = set(compress(tested, nearly_repeated(tested, training)[0])), []
        for name, run in runs.items():
            row = _described(results, corpus, name, run)
            row |= _score_columns(run, record["runs"][name], repeated, seed)
            row |= {"split": split, "cell_sources": [str(sources[name])]}
            row |= {key: record[key] for key in ("cosine_model", "bleurt_checkpoint")}
            paper = published_row("table2", row, data["dataset"])
            row |= {"data": data["source"], **{f"published_{key}": paper.get(key) for key in PUBLISHED}}
            kept = [text not in repeated and row["test_sentences"] > 0 for text in run.references]
            row = _with_own_metrics(row, metrics, kept, seed)
            scored.append(row | {"own_notes": _notes(row, run, record["bleurt_missing"])})
        found = [(row, row.pop("own_notes")) for row in sorted(over_repeats(scored), key=paper_order)]
        rows += [row | {"notes": joined(scale, *own)} for row, own in found]
        count = max(row["test_sentences"] for row, _ in found)
        notes.append(
            f"{corpus}: {count:,} {split} sentences of {data['source']}. Cosine: {record['cosine_model']}."
        )
        notes += _grouped(corpus, found)
    notes += [text for kind, text in FURTHER.items() if any(f"bleu1_{kind}" in row for row in rows)]
    if samples := max(row.get("importance_samples", 0) for row in rows):
        notes.append(PERPLEXITY.format(samples))
    caption = f"Table 2: reconstruction of {split} sentences."
    write_scores(path, "table2", rows, caption, notes + _recipes(rows), scale)


def _described(results: Path, corpus: str, name: str, run: Reconstructions) -> Row:
    if not (file := run.own_file):
        return model_columns(results / "models" / corpus / name)
    row = {"corpus": corpus, "model": "own", "name": name, "beta": None, "encoder": file, "decoder": file}
    return with_departures(row | {"recipe": "your own code"}, [(ANOTHER_METHOD, f"{name} is {file}")])


def _with_own_metrics(row: Row, metrics: dict[str, Row], kept: list[bool], seed: int) -> Row:
    for name, record in metrics.items():
        scores = {key: list(compress(each, kept)) for key, each in record["runs"][row["name"]].items()}
        found = {key: np.mean(each) if each else None for key, each in scores.items()}
        found |= mean_interval(scores[name], seed).columns(name)
        if found.keys() & {*row, "notes"}:
            raise LatentextError(
                f"config: reconstruction.metrics.{name}: Table 2 has such a column; rename it"
            )
        row = row | found | {"own_scores": [*row.get("own_scores", []), record["title"]]}
    return row


def _score_columns(run: Reconstructions, values: dict[str, list[Any]], repeated: set[str], seed: int) -> Row:
    """Of the sentences that are not `repeated`, and as `*_all` of every sentence."""

    def columns(kept: list[bool]) -> Row:
        part, own = run.only(kept), {name: list(compress(each, kept)) for name, each in values.items()}
        return _measured(part, own, seed) | _further(part, own, seed) | likelihood_columns(part, seed)

    novel = [text not in repeated for text in run.references]
    row = everything = columns([True] * len(novel))
    if sum(novel) < FEWEST_SENTENCES:
        row = {key: None for key in everything if key != "importance_samples"} | {"test_sentences": 0}
    elif not all(novel):
        row = columns(novel)
    of_all = {f"{name}_all": everything[name] for name in WITH_NEAR_DUPLICATES if name in everything}
    return row | {"near_duplicates": novel.count(False)} | of_all


def _measured(run: Reconstructions, values: dict[str, list[Any]], seed: int) -> Row:
    scores = {name: np.array(each) for name, each in values.items()}
    if run.loss:
        scores |= {"loss": np.array(run.loss), "loss_shuffled": np.array(run.loss_shuffled)}

    def summary(name: str) -> float | None:
        if name not in scores:
            return None
        if name.startswith("bleu4"):
            return corpus_bleu4(scores[name])
        return scores[name].sum() / sum(run.tokens) if name.startswith("loss") else scores[name].mean()

    bounds = {
        name: mean_interval(scores.get(name, []), seed) for name in SCORES if name not in ("bleu4", "loss")
    }
    bounds["bleu4"] = interval(lambda rows: corpus_bleu4(scores["bleu4"][rows]), len(run.references), seed)
    bounds["loss"] = ratio_interval(run.loss, run.tokens, seed)
    bounds["kl"] = mean_interval(run.kl, seed)
    gains = [mean_interval(scores["bleu1"] - scores["bleu1_shuffled"], seed)]
    if run.loss:
        gains.append(ratio_interval(scores["loss_shuffled"] - scores["loss"], run.tokens, seed))
    return {
        "test_sentences": len(run.references),
        **{name: summary(name) for name in SCORES},
        "kl": np.mean(run.kl) if run.kl else None,
        "active_units": run.active_units,
        **{f"{name}_shuffled": summary(f"{name}_shuffled") for name in SCORES},
        "beats_control": all(low > 0 for low, _ in gains),
        **{key: each for name in (*SCORES, "kl") for key, each in bounds[name].columns(name).items()},
    }


def _further(run: Reconstructions, values: dict[str, list[Any]], seed: int) -> Row:
    """The columns that only some models or settings have."""
    row: Row = {}
    for kind in FURTHER:
        if bleu1 := values.get(name := f"bleu1_{kind}"):
            row |= {name: np.mean(bleu1), f"bleu4_{kind}": corpus_bleu4(np.array(values[f"bleu4_{kind}"]))}
            row |= mean_interval(bleu1, seed).columns(name)
    if run.loss_meaning:
        row["loss_meaning"] = sum(run.loss_meaning) / sum(run.tokens)
    return row


def likelihood_columns(run: Reconstructions, seed: int) -> Row:
    if run.log_likelihood is None:
        return {}
    losses = -np.array(run.log_likelihood)
    per_token = losses.sum() / sum(run.tokens)
    return {
        "importance_samples": run.importance_samples,
        "iw_loss": per_token,
        **ratio_interval(losses, run.tokens, seed).columns("iw_loss"),
        "iw_perplexity": math.exp(per_token) if per_token < math.log(sys.float_info.max) else None,
    }


def _notes(row: Row, run: Reconstructions, bleurt_missing: str | None) -> list[str]:
    notes = []
    if row["near_duplicates"]:
        notes.append(f"{row['near_duplicates']:,} near-duplicates of training sentences left out")
    if not row["test_sentences"]:
        notes.append("not measured: too few other sentences are left")
    elif not row["beats_control"]:
        notes.append("DOES NOT YET BEAT ITS CONTROL: BLEU-1, loss or both are no better")
    elif run.loss and row["loss_shuffled"] - row["loss"] < CLEAR_LOSS_MARGIN:
        notes.append(f"loss is less than {CLEAR_LOSS_MARGIN} below its control")
    if row["encoder"] == row["cosine_model"]:
        notes.append("cosine is not independent: it comes from this model's own encoder")
    if "bleu1_meaning" in row:
        notes.append("its z also codes the tokens themselves, so compare other models with `meaning alone`")
    if row["decoder"].startswith("LSTM"):
        notes.append("loss is per word, with rare words as <unk>")
    if row.get("iw_loss") is not None and row["iw_perplexity"] is None:
        notes.append("iw_perplexity is too large for a number; iw_loss is its logarithm")
    if run.own_file:
        notes.append("loss and KL are not measured for your own autoencoder")
    elif row["train_too_long"]:
        notes.append(f"{row['train_too_long']:,} training sentences over max_tokens left out")
    if run.too_long:
        notes.append(f"{run.too_long} test sentences over max_tokens left out")
    if run.cut_off:
        notes.append(f"{run.cut_off} outputs ran on until max_tokens")
    if bleurt_missing:
        notes.append(
            f"BLEURT is empty: {bleurt_missing}. To fill it without retraining, set "
            "reconstruction.bleurt.checkpoint, or retry with `--forcerun fetch_optional_backbone`"
        )
    return notes


def _recipes(rows: list[Row]) -> list[str]:
    """One line for each configured model, from its run with the highest beta."""
    last = {model_title(row): row for row in sorted(rows, key=paper_order)}
    return [
        f"{title}: encoder {row['encoder']}, decoder {row['decoder']}; {row['recipe']}."
        for title, row in last.items()
    ]


def _grouped(corpus: str, found: list[tuple[Row, list[str]]]) -> list[str]:
    """Each distinct note once, after the models that it concerns."""
    lines = []
    for note in dict.fromkeys(note for _, own in found for note in own):
        others = {model_title(row) for row, own in found if note not in own}
        titles = [
            run_title(row) if model_title(row) in others else model_title(row)
            for row, own in found
            if note in own
        ]
        who = f", {'; '.join(dict.fromkeys(titles))}" if others else ""
        lines.append(f"{corpus}{who}: {note}.")
    return lines
