"""Decoded interpolation paths and traversals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from latentext.errors import LatentextError
from latentext.evaluation.geometry.settings import ExampleSettings
from latentext.evaluation.reconstruction.outputs import decode_counting_cuts, fitting
from latentext.interfaces import Autoencoder
from latentext.vae import moves

STEPS = 10


def decode_paths(model: Autoencoder, pairs: Sequence[tuple[str, str]], spherical: bool) -> dict[str, Any]:
    sources, targets = (model.encode(side) for side in zip(*pairs, strict=True))
    points = moves.interpolate(sources, targets, STEPS, spherical)
    sentences, cut_off = decode_counting_cuts(model, points.reshape(-1, points.shape[2]))
    paths = [sentences[start : start + STEPS + 1] for start in range(0, len(sentences), STEPS + 1)]
    return {"pairs": pairs, "paths": paths, "spherical": spherical, "cut_off": cut_off}


def held_out_pairs(model: Autoencoder, sentences: Sequence[str], count: int) -> list[tuple[str, str]]:
    """Neighbours in a split, which is in random order. No sentence is in two pairs."""
    chosen = sentences[: 2 * count]
    kept = set(fitting(model, chosen))
    # Paired before filtering, so that all models get the same pairs.
    pairs = [pair for pair in zip(chosen[::2], chosen[1::2], strict=False) if kept.issuperset(pair)]
    if not pairs:
        raise LatentextError("no pair of test sentences is within max_tokens; raise that or geometry.pairs")
    return pairs


def decode_examples(
    model: Autoencoder, settings: ExampleSettings, spherical: bool, seed: int
) -> dict[str, Any]:
    tables = {name: getattr(settings, name) for name in ("table5", "table11", "table12")}
    paths = {name: decode_paths(model, pairs, spherical) for name, pairs in tables.items()}
    return {
        "paths": paths,
        "traversals": [row for text in settings.table7 for row in _traverse(model, text, settings, seed)],
    }


def _traverse(model: Autoencoder, text: str, settings: ExampleSettings, seed: int) -> list[dict[str, Any]]:
    mean, log_variance = model.posterior([text])
    dimension = settings.dimension
    if dimension is None:
        dimension = int(np.argmax(mean**2 + np.exp(log_variance) - log_variance))
    elif dimension >= mean.shape[1]:
        raise LatentextError(
            f"config: geometry.examples.dimension: a model has only {mean.shape[1]}; choose a lower one"
        )
    groups = [
        ("resample", radius, moves.resample(mean, settings.neighbours, radius, seed))
        for radius in (given or moves.usual_radius(mean.shape[1]) for given in settings.radii)
    ]
    groups.append(
        (
            "sweep",
            settings.sweep_radius,
            moves.sweep(mean, settings.neighbours, settings.sweep_radius, dimension),
        )
    )
    sentences = iter(decode_counting_cuts(model, np.concatenate([points[0] for _, _, points in groups]))[0])
    return [
        {
            "input": text,
            "method": method,
            "radius": radius,
            "dimension": dimension if method == "sweep" else None,
            "neighbour": number,
            "distance": float(np.linalg.norm(point - mean[0])),
            "sentence": next(sentences),
        }
        for method, radius, points in groups
        for number, point in enumerate(points[0], start=1)
    ]
