"""Scores of each reconstructed sentence, and of its control."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from latentext.evaluation.reconstruction.outputs import Reconstructions
from latentext.evaluation.reconstruction.settings import BleurtSettings
from latentext.metrics.bleu import bleu4_statistics, exact_match, sentence_bleu1
from latentext.metrics.bleurt import bleurt_scores
from latentext.metrics.neighbours import retrieve
from latentext.runtime.products import for_inference
from latentext.storage.backbone_records import why_missing
from latentext.storage.backbones import Backbone
from latentext.storage.files import read_record
from latentext.vae.encoders import SentenceTransformerEncoder

Metric = Callable[[Sequence[str], Sequence[str]], np.ndarray]


def score_reconstructions(
    runs: Mapping[str, Reconstructions],
    cosine: Path,
    bleurt: Path,
    settings: BleurtSettings,
    device: torch.device,
    training: Sequence[str] | None = None,
) -> dict[str, Any]:
    """`cosine` and `bleurt` are backbone records. With `training`, retrieval from it is scored too."""
    cosine_model, missing = Backbone.read(cosine), why_missing(bleurt)
    embed = partial(_unit_vectors, for_inference(SentenceTransformerEncoder(cosine_model).to(device).eval()))
    metrics: dict[str, Metric] = {
        "bleu1": sentence_bleu1,
        "bleu4": bleu4_statistics,
        "exact_match": exact_match,
        "cosine": lambda first, second: (embed(first) * embed(second)).sum(axis=1),
    }
    if not missing:
        folder = Backbone.read(bleurt).folder()
        metrics["bleurt"] = lambda first, second: bleurt_scores(
            folder, first, second, device, settings.engine, settings.python
        )
    groups = {
        (name, suffix): list(zip(run.references, outputs, strict=True))
        for name, run in runs.items()
        for suffix, outputs in (("", run.outputs), ("_shuffled", run.outputs_shuffled))
    }
    pairs = list(dict.fromkeys(pair for group in groups.values() for pair in group))
    references, candidates = zip(*pairs, strict=True)
    scores: dict[str, dict[str, list[Any]]] = {name: {} for name in runs}
    for metric, function in metrics.items():
        values = dict(zip(pairs, function(references, candidates).tolist(), strict=True))
        for (name, suffix), group in groups.items():
            scores[name][metric + suffix] = [values[pair] for pair in group]
    tested = list(dict.fromkeys(references))
    if training:
        nearest = dict(zip(tested, retrieve(embed(tested), embed(training)), strict=True))
    for name, run in runs.items():
        others = {"sampled": run.outputs_sampled, "meaning": run.outputs_meaning}
        if training:
            others["retrieval"] = [training[nearest[text]] for text in run.references]
        for kind, outputs in others.items():
            for metric in ("bleu1", "bleu4") if outputs else ():
                scores[name][f"{metric}_{kind}"] = metrics[metric](run.references, outputs or []).tolist()
    return {
        "cosine_model": cosine_model.name,
        "bleurt_checkpoint": read_record(bleurt)["name"],
        "bleurt_missing": missing,
        "runs": scores,
    }


@torch.no_grad()
def _unit_vectors(encoder: SentenceTransformerEncoder, texts: Sequence[str]) -> np.ndarray:
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    vectors = torch.nn.functional.normalize(encoder(list(rows)), dim=1).cpu().numpy()
    return vectors[[rows[text] for text in texts]]
