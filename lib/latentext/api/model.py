"""What `latentext.load` returns."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from latentext.data.readers.sentences import clean
from latentext.errors import LatentextError
from latentext.interfaces import Posterior
from latentext.vae import moves
from latentext.vae.inference import TrainedAutoencoder
from latentext.vae.options import DecodingOptions, Movement

Texts = str | Iterable[str]
SWEEP_RADIUS = 3.0


class Model:
    """A trained sentence autoencoder.

    A method given one sentence or vector returns one result; given a list, it returns one for each.
    `**decoding` stands for `beams`, `top_k`, `top_p`, `temperature`, `seed` and `max_tokens`.
    """

    def __init__(self, folder: Path, device: str = "auto") -> None:
        self._autoencoder = TrainedAutoencoder(Path(folder), device)
        self.latent_size: int = self._autoencoder.latent_size

    def __repr__(self) -> str:
        training = self._autoencoder.description.training
        return f"<latentext.Model {training.encoder} -> {self.latent_size} -> {training.decoder}>"

    def posterior(self, texts: Texts) -> Posterior:
        """The `mean` and `log_variance` of each sentence's Gaussian."""
        found = self._autoencoder.posterior(_sentences(texts))
        return Posterior(*(part[0] for part in found)) if isinstance(texts, str) else found

    def encode(self, texts: Texts, *, sample: bool = False, seed: int = 0) -> np.ndarray:
        """The posterior's mean, or with `sample` a draw from it."""
        mean, log_variance = self.posterior(texts)
        if not sample:
            return mean
        noise = moves.normal(mean.size // self.latent_size, self.latent_size, _options({"seed": seed}).seed)
        return mean + noise.reshape(mean.shape) * np.exp(log_variance / 2)

    def decode(self, latents: ArrayLike, **decoding: Any) -> Any:
        """Sentences, in lists nested as the vectors are."""
        points = self._vectors(latents)
        sentences = self._autoencoder.decode(points.reshape(-1, self.latent_size), _options(decoding))
        return np.array(sentences, dtype=object).reshape(points.shape[:-1]).tolist()

    def reconstruct(self, texts: Texts, **decoding: Any) -> Any:
        return self.decode(self.encode(texts), **decoding)

    def interpolate(
        self, source: Texts, target: Texts, *, steps: int = 10, spherical: bool = False, **decoding: Any
    ) -> Any:
        """The `steps` + 1 sentences from `source` to `target`."""
        steps = Movement.parse({"steps": steps}, "interpolate").steps
        sources, targets = self._matched(source, target)
        paths = moves.interpolate(np.atleast_2d(sources), np.atleast_2d(targets), steps, spherical)
        return self.decode(paths[0] if sources.ndim == 1 else paths, **decoding)

    def traverse(
        self,
        texts: Texts,
        *,
        count: int = 10,
        radius: float | None = None,
        dimension: int | None = None,
        **decoding: Any,
    ) -> Any:
        """`count` neighbours: draws from the prior, pulled to within `radius` (half of sqrt(latent_size)).

        With `dimension`, that one alone sweeps from `radius` (3) below the sentence's value to as far above.
        """
        move = Movement.parse({"count": count, "radius": radius, "dimension": dimension}, "traverse")
        centres = np.atleast_2d(self.encode(texts))
        if move.dimension is None:
            reach = moves.usual_radius(self.latent_size) if move.radius is None else move.radius
            points = moves.resample(centres, move.count, reach, _options(decoding).seed)
        elif move.dimension < self.latent_size:
            points = moves.sweep(
                centres, move.count, SWEEP_RADIUS if move.radius is None else move.radius, move.dimension
            )
        else:
            raise LatentextError(
                f"there is no dimension {dimension}; choose from 0 to {self.latent_size - 1}"
            )
        return self.decode(points[0] if isinstance(texts, str) else points, **decoding)

    def analogy(self, a: Texts, b: Texts, c: Texts, *, amount: float = 1.0, **decoding: Any) -> Any:
        """What is to `c` as `b` is to `a`: the sentence at c + amount * (b - a)."""
        amount = Movement.parse({"amount": amount}, "analogy").amount
        first, second, third = self._matched(a, b, c)
        return self.decode(third + amount * (second - first), **decoding)

    def sample(self, count: int = 10, *, near: Texts | None = None, **decoding: Any) -> Any:
        """`count` sentences from the prior, or from the posterior of `near`."""
        count = Movement.parse({"count": count}, "sample").count
        points = moves.normal(count, self.latent_size, _options(decoding).seed)
        if near is not None:
            mean, log_variance = (part[..., None, :] for part in self.posterior(near))
            points = mean + points * np.exp(log_variance / 2)
        return self.decode(points, **decoding)

    def direction(self, having: Texts, lacking: Texts) -> np.ndarray:
        """From the mean of sentences that lack an attribute to the mean of those that have it."""
        groups = [np.atleast_2d(self.encode(texts)) for texts in (having, lacking)]
        if not all(map(len, groups)):
            raise LatentextError("a direction needs sentences on both sides; give at least one in each list")
        return groups[0].mean(axis=0) - groups[1].mean(axis=0)

    def shift(self, texts: Texts, direction: ArrayLike, *, amount: float = 1.0, **decoding: Any) -> Any:
        """Each sentence, moved by `amount` times `direction`."""
        amount, vector = Movement.parse({"amount": amount}, "shift").amount, self._vectors(direction)
        if vector.ndim != 1:
            raise LatentextError(f"the direction has shape {vector.shape}; give one vector")
        return self.decode(self.encode(texts) + amount * vector, **decoding)

    def _matched(self, *groups: Texts) -> tuple[np.ndarray, ...]:
        """The groups' vectors, in equal shapes: a single sentence goes with each of the others."""
        vectors = [self.encode(texts) for texts in groups]
        counts = [len(each) for each in vectors if each.ndim == 2]
        if len(set(counts)) > 1:
            raise LatentextError(
                f"the lists have {' and '.join(map(str, counts))} sentences; make them equal"
            )
        return tuple(np.broadcast_arrays(*vectors))

    def _vectors(self, latents: ArrayLike) -> np.ndarray:
        if isinstance(latents, torch.Tensor):
            latents = latents.detach().float().cpu().numpy()
        try:
            points = np.asarray(latents, dtype=np.float32)
        except (ValueError, TypeError):
            raise LatentextError(
                "latent vectors are arrays of numbers; `encode` makes them from text"
            ) from None
        if points.shape == (0,):
            return points.reshape(0, self.latent_size)
        if points.shape[-1:] != (self.latent_size,):
            raise LatentextError(
                f"vectors of shape {points.shape} do not fit; this model's have {self.latent_size} numbers"
            )
        return points


def _options(decoding: dict[str, Any]) -> DecodingOptions:
    return DecodingOptions.parse(decoding, "decoding")


def _sentences(texts: Texts) -> list[str]:
    """Cleaned as the training corpus was."""
    if isinstance(texts, Mapping) or getattr(texts, "ndim", 1) > 1:  # iterating would give the keys
        raise LatentextError(f"a {type(texts).__name__} is not a list of sentences; give one column of it")
    sentences = list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str | bytes) else [texts]
    for number, sentence in enumerate(sentences, start=1):
        if not isinstance(sentence, str):
            raise LatentextError(f"sentence {number} is {sentence!r:.40}, not text; convert or remove it")
        try:
            sentence.encode()
        except UnicodeError:
            raise LatentextError(f"sentence {number} is not valid Unicode; give it as UTF-8") from None
    return [clean(sentence) for sentence in sentences]
