"""Paths, neighbours and draws: points in a model's latent space, made as they are decoded."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from latentext.api.inputs import Texts, readable
from latentext.errors import LatentextError
from latentext.vae import moves
from latentext.vae.inference import TrainedAutoencoder
from latentext.vae.options import MOST_SENTENCES, DecodingOptions, Movement

SWEEP_RADIUS = 3.0
LEARNT_CODE_REACH = 1.25
"""Such a model is trained to ignore noise in its meaning, so its neighbours lie further out."""
POINTS_AT_ONCE = 1000


@dataclass(frozen=True)
class Series:
    """So many points for each of some sentences."""

    model: TrainedAutoencoder
    sentences: int | None
    """None for one that was not given in a list."""
    count: int
    points: Callable[[slice, slice], np.ndarray]
    """Some of the sentences and some of their points -> [sentences, points, size]."""

    def streamed(self, options: DecodingOptions) -> Iterator[str]:
        together = max(POINTS_AT_ONCE // self.count, 1)
        pieces = (
            self.points(slice(first, first + together), slice(start, start + POINTS_AT_ONCE))
            for first in range(0, 1 if self.sentences is None else self.sentences, together)
            for start in range(0, self.count, POINTS_AT_ONCE)
        )
        return self.model.decode_stream((each.reshape(-1, each.shape[-1]) for each in pieces), options)

    def listed(self, options: DecodingOptions) -> Any:
        if self.sentences and self.sentences * self.count > MOST_SENTENCES:
            raise LatentextError(
                f"{self.sentences:,} times {self.count:,} sentences is over the limit of "
                f"{MOST_SENTENCES:,} for one call; ask for fewer"
            )
        found = list(self.streamed(options))
        if self.sentences is None:
            return found
        return [found[start : start + self.count] for start in range(0, len(found), self.count)]


def path(model: TrainedAutoencoder, source: Texts, target: Texts, steps: int, spherical: bool) -> Series:
    steps = Movement.parse({"steps": steps}, "interpolate").steps
    ends = matched(model, source, target)
    sources, targets = np.atleast_2d(*ends)
    return Series(
        model,
        len(sources) if ends[0].ndim == 2 else None,
        steps + 1,
        lambda rows, part: moves.interpolate(sources[rows], targets[rows], steps, spherical, part),
    )


def neighbours(
    model: TrainedAutoencoder,
    texts: Texts,
    count: int,
    radius: float | None,
    dimension: int | None,
    seed: int,
) -> Series:
    move = Movement.parse({"count": count, "radius": radius, "dimension": dimension}, "traverse")
    if move.dimension is not None and move.dimension >= model.latent_size:
        raise LatentextError(f"there is no dimension {dimension}; choose from 0 to {model.latent_size - 1}")
    centres = model.encode(readable(model, texts))
    reach = usual_radius(model, move.dimension) if move.radius is None else move.radius

    def points(rows: slice, part: slice) -> np.ndarray:
        if move.dimension is None:
            moved = moves.resample(centres[rows], move.count, reach, seed, part)
        else:
            moved = moves.sweep(centres[rows], move.count, reach, move.dimension, part)
        return unless_blank(model, centres[rows, None], moved)

    return Series(model, None if isinstance(texts, str) else len(centres), move.count, points)


def usual_radius(model: TrainedAutoencoder, dimension: int | None) -> float:
    if dimension is not None:
        return SWEEP_RADIUS
    is_learnt = bool(dict(model.network.settings).get("learnt_code"))
    return moves.usual_radius(model.latent_size) * (LEARNT_CODE_REACH if is_learnt else 1)


def draws(model: TrainedAutoencoder, count: int, near: Texts | None, seed: int) -> Series:
    count, size = Movement.parse({"count": count}, "sample").count, model.latent_size
    if near is None:
        return Series(model, None, count, lambda _, part: moves.normal(count, size, seed, part))
    mean, log_variance = (each[:, None] for each in model.posterior(readable(model, near)))

    def points(rows: slice, part: slice) -> np.ndarray:
        noise = moves.normal(count, size, seed, part) * np.exp(log_variance[rows] / 2)
        return unless_blank(model, mean[rows], mean[rows] + noise)

    return Series(model, None if isinstance(near, str) else len(mean), count, points)


def unless_blank(model: TrainedAutoencoder, means: np.ndarray, moved: np.ndarray) -> np.ndarray:
    """A blank sentence does not move, and so stays blank."""
    return np.where(model.is_blank(means)[..., None], means, moved)


def matched(model: TrainedAutoencoder, *groups: Texts) -> tuple[np.ndarray, ...]:
    """The groups' vectors, in equal shapes: a single sentence goes with each of the others."""
    vectors = []
    for place, texts in zip(("first", "second", "third"), groups, strict=False):
        means, single = model.encode(readable(model, texts)), isinstance(texts, str)
        if len(blank := np.flatnonzero(model.is_blank(means))):
            which = f"the {place} sentence" if single else f"sentence {blank[0] + 1} of the {place} list"
            raise LatentextError(f"{which} is blank; give some words")
        vectors.append(means[0] if single else means)
    counts = [len(each) for each in vectors if each.ndim == 2]
    if len(set(counts)) > 1:
        raise LatentextError(f"the lists have {' and '.join(map(str, counts))} sentences; make them equal")
    return tuple(np.broadcast_arrays(*vectors))
