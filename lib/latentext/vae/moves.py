"""Points in a latent space. Vectors are rows; nothing here knows a model.

With `part`, a function gives only those of its points, so that a long series may be made in pieces.
"""

import numpy as np

WHOLE = slice(None)


def interpolate(
    sources: np.ndarray, targets: np.ndarray, steps: int, spherical: bool = False, part: slice = WHOLE
) -> np.ndarray:
    """[pairs, steps + 1, size], both ends included.

    The spherical path turns at a constant rate while its length changes linearly. Where no single arc
    joins the ends (they are parallel, opposite or zero), it is the straight line.
    """
    places = _places(steps + 1, part)
    shares = places[:, None] * (1 / steps)
    start, end = sources[:, None].astype(float), targets[:, None].astype(float)
    path = (1 - shares) * start + shares * end
    if spherical:
        lengths = [np.linalg.norm(vector, axis=2, keepdims=True) for vector in (start, end)]
        with np.errstate(divide="ignore", invalid="ignore"):
            first, last = start / lengths[0], end / lengths[1]
            angle = np.arccos(np.clip((first * last).sum(axis=2, keepdims=True), -1, 1))
            arc = (np.sin((1 - shares) * angle) * first + np.sin(shares * angle) * last) / np.sin(angle)
        path = np.where(np.sin(angle) > 1e-6, arc * ((1 - shares) * lengths[0] + shares * lengths[1]), path)
    # Exactly, so that the ends decode as reconstructions do.
    path[:, places == 0], path[:, places == steps] = start, end
    return path.astype(np.float32)


def usual_radius(size: int) -> float:
    """Half the length of a draw from the prior."""
    return size**0.5 / 2


def resample(centres: np.ndarray, count: int, radius: float, seed: int, part: slice = WHOLE) -> np.ndarray:
    """[centres, count, size]: draws from the prior, each pulled towards the centre until within `radius`."""
    offsets = normal(count, centres.shape[1], seed, part) - centres[:, None]
    distances = np.linalg.norm(offsets, axis=2, keepdims=True)
    return centres[:, None] + offsets * np.minimum(radius / np.maximum(distances, 1e-30), 1)


def sweep(centres: np.ndarray, count: int, radius: float, dimension: int, part: slice = WHOLE) -> np.ndarray:
    """[centres, count, size]: one dimension moves evenly from `radius` below the centre to `radius` above."""
    places = _places(count, part)
    points = np.repeat(centres[:, None], len(places), axis=1)
    points[:, :, dimension] += places * (2 * radius / (count - 1)) - radius if count > 1 else 0
    return points


def normal(count: int, size: int, seed: int, part: slice = WHOLE) -> np.ndarray:
    """[count, size]. A row depends on the seed and on its own number alone."""
    places = range(count)[part]
    draws = np.empty((len(places), size), np.float32)
    for place, row in zip(places, draws, strict=True):
        # The last number keeps this stream apart from the one that samples tokens.
        np.random.default_rng([seed, place, 1]).standard_normal(dtype=np.float32, out=row)
    return draws


def _places(count: int, part: slice) -> np.ndarray:
    return np.arange(*part.indices(count))
