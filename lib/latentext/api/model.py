"""What `latentext.load` returns."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from numpy.typing import ArrayLike

from latentext.api import sharing
from latentext.api.card import facts_beside
from latentext.api.evaluators import Evaluable, is_from_mteb
from latentext.baselines.sentences.pretrained import cut_to_fit
from latentext.data.readers.sentences import clean, is_sentence, read_items
from latentext.errors import LatentextError
from latentext.interfaces import Posterior
from latentext.storage.schema import suggestion
from latentext.vae import moves
from latentext.vae.editing.attribute import Attribute
from latentext.vae.editing.editor import edit
from latentext.vae.editing.paraphrase import paraphrase
from latentext.vae.inference import TrainedAutoencoder
from latentext.vae.likelihood import Scores, score_sentences
from latentext.vae.options import MOST_SENTENCES, DecodingOptions, EncodingOptions, Movement, ScoringOptions
from latentext.vae.readability import refuse_unreadable
from latentext.vae.style_prefix import STOCK_SENTENCES

Texts = str | Iterable[str] | os.PathLike[str]
"""A path object stands for its file's sentences."""
Examples = Texts
"""Here a string that names a file does too."""
Direction = Attribute | str | os.PathLike[str] | ArrayLike
"""Or the file in which one was saved, or a bare vector."""
SWEEP_RADIUS = 3.0
LEARNT_CODE_REACH = 1.25
"""Such a model is trained to ignore noise in its meaning, so its neighbours lie further out."""
POINTS_AT_ONCE = 1000
USUAL_DEVIATIONS = 5
"""How far the length of an encoder's own vector may lie from the mean length."""


@dataclass(frozen=True)
class _Series:
    """So many points for each of some sentences. They are made a part at a time, as they are decoded."""

    sentences: int | None
    """None for one that was not given in a list."""
    count: int
    points: Callable[[slice, slice], np.ndarray]
    """Some of the sentences and some of their points -> [sentences, points, size]."""

    def pieces(self) -> Iterator[np.ndarray]:
        together = max(POINTS_AT_ONCE // self.count, 1)
        for first in range(0, 1 if self.sentences is None else self.sentences, together):
            for start in range(0, self.count, POINTS_AT_ONCE):
                points = self.points(slice(first, first + together), slice(start, start + POINTS_AT_ONCE))
                yield points.reshape(-1, points.shape[-1])


class Model(Evaluable):
    """A trained sentence autoencoder, which threads may share.

    A method given one sentence or vector returns one result; given a list, it returns one for each.
    `**decoding` stands for `beams`, `top_k`, `top_p`, `temperature`, `seed` and `max_tokens`.
    """

    def __init__(self, folder: Path, device: str = "auto", exact: bool = False) -> None:
        self._autoencoder = TrainedAutoencoder(Path(folder), device, exact=exact)
        self._folder = Path(folder).resolve()
        self.latent_size: int = self._autoencoder.latent_size
        meaning_size = self._autoencoder.meaning_size
        self.parts = {"meaning": slice(0, meaning_size)}
        """Where each named part of z lies."""
        if meaning_size < self.latent_size:
            self.parts["words"] = slice(meaning_size, self.latent_size)

    def __repr__(self) -> str:
        training = self._autoencoder.description.training
        return f"<latentext.Model {training.encoder} -> {self.latent_size} -> {training.decoder}>"

    def posterior(self, texts: Texts) -> Posterior:
        """The `mean` and `log_variance` of each sentence's Gaussian."""
        found = self._autoencoder.posterior(self._readable(texts))
        return Posterior(*(part[0] for part in found)) if isinstance(texts, str) else found

    def encode(
        self,
        texts: Texts,
        *,
        sample: bool = False,
        seed: int = 0,
        batch_size: int | None = None,
        normalize_embeddings: bool = False,
        convert_to_tensor: bool = False,
        truncate_dim: int | None = None,
        **of_evaluators: Any,
    ) -> Any:
        """The posterior's mean, or with `sample` a draw. The rest is as in sentence-transformers."""
        given = {"seed": seed, "batch_size": batch_size, "truncate_dim": truncate_dim}
        options = EncodingOptions.parse(given, "encode")
        if is_from_mteb(texts, of_evaluators):  # which expects a vector for any text
            sentences = checked_sentences(text for batch in cast(Any, texts) for text in batch["text"])
            with self._autoencoder.working():
                sentences = cut_to_fit(self._autoencoder.network.encoder, sentences)
        else:
            sentences = self._readable(texts)
        vectors, log_variance = self._autoencoder.posterior(sentences, options.batch_size)
        if sample:
            noise = moves.normal(len(vectors), self.latent_size, options.seed)
            vectors = self._unless_blank(vectors, vectors + noise * np.exp(log_variance / 2))
        vectors = vectors[:, : options.truncate_dim]
        if normalize_embeddings:
            vectors = _unit_rows(vectors)
        if isinstance(texts, str):
            vectors = vectors[0]
        return (
            torch.tensor(vectors, device=self._autoencoder.network.device) if convert_to_tensor else vectors
        )

    def similarity(self, first: Texts | ArrayLike, second: Texts | ArrayLike) -> Any:
        """[first, second] cosines between vectors or sentences. A tensor if one was given, else an array.

        Two single NumPy vectors give one number, as MTEB expects.
        """
        left, right = self._sides(first, second)
        if all(isinstance(side, np.ndarray) and side.shape == left.shape[1:] for side in (first, second)):
            return left[0] @ right[0]
        tensors = [side for side in (first, second) if isinstance(side, torch.Tensor)]
        return torch.tensor(left @ right.T, device=tensors[0].device) if tensors else left @ right.T

    def similarity_pairwise(self, first: Texts | ArrayLike, second: Texts | ArrayLike) -> Any:
        """The cosine of each vector or sentence with the one at its place on the other side."""
        left, right = self._sides(first, second)
        if len(left) != len(right):
            raise LatentextError(f"the lists have {len(left)} and {len(right)} entries; make them equal")
        cosines = (left * right).sum(axis=1)
        return torch.tensor(cosines, device=first.device) if isinstance(first, torch.Tensor) else cosines

    def score(self, texts: Texts, *, samples: int = 10, seed: int = 0) -> Scores:
        """`loss` per token, `kl`, `log_likelihood` from `samples` importance samples, and `tokens`."""
        options = ScoringOptions.parse({"samples": samples, "seed": seed}, "score")
        found = score_sentences(self._exact, self._readable(texts), options.samples, options.seed)
        return Scores(*(part[0].item() for part in found)) if isinstance(texts, str) else found

    def decode(self, latents: ArrayLike, **decoding: Any) -> Any:
        """Sentences, in lists nested as the vectors are."""
        points = self._vectors(latents)
        has_length_one = np.abs(np.linalg.norm(points, axis=-1) - 1) < 1e-6
        if points.size and has_length_one.all() and np.abs(points).max() < 0.999:  # an axis is a real point
            raise LatentextError("a normalised vector does not decode; encode without normalize_embeddings")
        sentences = self._autoencoder.decode(points.reshape(-1, self.latent_size), _options(decoding))
        return np.array(sentences, dtype=object).reshape(points.shape[:-1]).tolist()

    def from_embeddings(self, embeddings: ArrayLike, **decoding: Any) -> Any:
        """Sentences for the frozen encoder's own vectors, as sentence-transformers gives them.

        One of a length that the encoder never gives, such as a sum, is brought to the usual length.
        """
        network = self._autoencoder.network
        if not network.frozen_encoder:
            raise LatentextError(
                "this model's encoder was trained, so no other program has its vectors; "
                "use a model with train_encoder: false, such as llamavae-plus"
            )
        features = self._vectors(embeddings, network.encoder.size)
        lengths = np.linalg.norm(features, axis=-1, keepdims=True)
        if not (np.isfinite(lengths) & (lengths > 0)).all():
            raise LatentextError("an embedding is zero, NaN or infinite; give the encoder's own vectors")
        english = list(filter(str.isascii, STOCK_SENTENCES))
        with self._autoencoder.working():
            usual = network.encoder(cut_to_fit(network.encoder, english)).norm(dim=1).cpu().numpy()
            is_usual = np.abs(lengths - usual.mean()) <= USUAL_DEVIATIONS * usual.std()
            features = np.where(is_usual, features, features / lengths * usual.mean())
            meanings = network.latent(torch.tensor(features, device=network.device)).mean.cpu().numpy()
        words = np.zeros((*meanings.shape[:-1], self.latent_size - meanings.shape[-1]), np.float32)
        return self.decode(np.concatenate([meanings, words], axis=-1), **decoding)

    def save(
        self, folder: str | os.PathLike[str], *, license: str | None = None, overwrite: bool = False
    ) -> None:
        """Write the model and its card. `license` is for your weights, by its Hugging Face id."""
        place = Path(folder).expanduser()
        sharing.save(self._autoencoder, self._facts(), place, place.resolve().name, license, overwrite)

    def push_to_hub(
        self,
        repo_id: str,
        *,
        license: str | None = None,
        private: bool = True,
        overwrite: bool = False,
        token: str | None = None,
    ) -> str:
        """As `save`, to a repository that `load` then opens. Returns the commit's address."""
        return sharing.push(
            self._autoencoder, self._facts(), repo_id, license, private is not False, overwrite, token
        )

    def reconstruct(self, texts: Texts, **decoding: Any) -> Any:
        return self.decode(self._means_to_rewrite(texts, decoding), **decoding)

    def interpolate(
        self, source: Texts, target: Texts, *, steps: int = 10, spherical: bool = False, **decoding: Any
    ) -> Any:
        """The `steps` + 1 sentences from `source` to `target`."""
        return self._listed(self._path(source, target, steps, spherical), decoding)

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
        return self._listed(
            self._neighbours(texts, count, radius, dimension, _options(decoding).seed), decoding
        )

    def analogy(self, a: Texts, b: Texts, c: Texts, *, amount: float = 1.0, **decoding: Any) -> Any:
        """What is to `c` as `b` is to `a`: the sentence at c + amount * (b - a)."""
        amount = Movement.parse({"amount": amount}, "analogy").amount
        first, second, third = self._matched(a, b, c)
        return self.decode(third + amount * (second - first), **decoding)

    def sample(self, count: int = 10, *, near: Texts | None = None, **decoding: Any) -> Any:
        """`count` sentences from the prior, or from the posterior of `near`."""
        return self._listed(self._draws(count, near, _options(decoding).seed), decoding)

    def direction(self, having: Examples, lacking: Examples) -> np.ndarray:
        """From the mean of sentences that lack an attribute to the mean of those that have it."""
        toward, away = (vectors.mean(axis=0) for vectors in self._examples(having, lacking))
        return toward - away

    def attribute(self, toward: Examples, away: Examples) -> Attribute:
        """The direction between two lists of examples, and where they part. It can be saved."""
        model = self._autoencoder
        return Attribute.between(*self._examples(toward, away), model.meaning_size, model.weights_sha256)

    def shift(self, texts: Texts, direction: Direction, *, amount: float = 1.0, **decoding: Any) -> Any:
        """Each sentence, moved by `amount` times `direction`."""
        amount, vector = Movement.parse({"amount": amount}, "shift").amount, self._direction(direction)
        means = self._means_to_rewrite(texts, decoding)
        return self.decode(self._unless_blank(means, means + amount * vector), **decoding)

    def edit(
        self,
        texts: Texts,
        toward: Examples | None = None,
        away: Examples | None = None,
        *,
        direction: Direction | None = None,
        amount: float = 1.0,
    ) -> Any:
        """Each sentence with few words changed, to be like the examples `toward` and unlike those `away`."""
        amount, sentences = Movement.parse({"amount": amount}, "edit").amount, self._readable(texts)
        if direction is not None and toward is None and away is None:
            attribute = self._attribute(direction)
        elif direction is None and toward is not None and away is not None:
            attribute = self.attribute(toward, away)
        else:
            raise LatentextError("give both `toward` and `away`, or else `direction`")
        edited = edit(self._autoencoder, sentences, attribute, amount)
        return edited[0] if isinstance(texts, str) else edited

    def paraphrase(self, texts: Texts, *, seed: int = 0) -> Any:
        """Each sentence in other words, written from its meaning alone."""
        seed = EncodingOptions.parse({"seed": seed}, "paraphrase").seed
        found = paraphrase(self._autoencoder, self._readable(texts), seed)
        return found[0] if isinstance(texts, str) else found

    def weigh(self, latents: ArrayLike, **weights: float) -> np.ndarray:
        """The vectors with their named `parts` multiplied, as in `weigh(z, words=0)`."""
        points, factors = self._vectors(latents), np.ones(self.latent_size, np.float32)
        for name, weight in weights.items():
            if name not in self.parts:
                raise LatentextError(
                    f"this model's z has no part '{name}'; {suggestion(name, list(self.parts))}"
                )
            if not (isinstance(weight, Real) and math.isfinite(weight)):
                raise LatentextError(f"the weight of '{name}' is {weight!r:.40}; give a finite number")
            factors[self.parts[name]] = weight
        return self._unless_blank(points, points * factors)

    @cached_property
    def _exact(self) -> TrainedAutoencoder:
        """A second copy, if this one rounds. That would move a log-likelihood by whole nats."""
        if not self._autoencoder.rounds:
            return self._autoencoder
        exact = TrainedAutoencoder(self._folder, str(self._autoencoder.network.device))
        if exact.weights_sha256 != self._autoencoder.weights_sha256:
            raise LatentextError(f"{self._folder} has changed since it was loaded; load it again")
        return exact

    def _readable(self, texts: Texts) -> list[str]:
        sentences = checked_sentences(texts)
        with self._autoencoder.working():
            refuse_unreadable(self._autoencoder.network.encoder, sentences)
        return sentences

    def _means_to_rewrite(self, texts: Texts, decoding: dict[str, Any]) -> np.ndarray:
        sentences = self._readable(texts)
        if longest := self._autoencoder.longest_to_rewrite(_options(decoding)):
            self._autoencoder.refuse_long_outputs(sentences, longest, "model")
        return self.encode(sentences[0] if isinstance(texts, str) else sentences)

    def _examples(self, having: Examples, lacking: Examples) -> tuple[np.ndarray, np.ndarray]:
        toward, away = (
            self.encode(list(filter(None, checked_sentences(_listed_in(texts)))))
            for texts in (having, lacking)
        )
        if not (len(toward) and len(away)):
            raise LatentextError("a direction needs sentences on both sides; give at least one in each list")
        return toward, away

    def _direction(self, given: Direction) -> np.ndarray:
        if isinstance(given, Attribute | str | os.PathLike):
            return self._attribute(given).direction
        if (vector := self._vectors(given)).ndim != 1:
            raise LatentextError(f"the direction has shape {vector.shape}; give one vector")
        if not np.isfinite(vector).all():
            raise LatentextError("the direction holds NaN or infinity; give finite numbers")
        return vector

    def _attribute(self, given: Direction) -> Attribute:
        model = self._autoencoder
        if not isinstance(given, Attribute | str | os.PathLike):
            return Attribute.along(self._direction(given), model.meaning_size)
        found = given if isinstance(given, Attribute) else Attribute.read(given)
        sizes = (found.direction.shape, found.probe.shape)
        if found.model not in (None, model.weights_sha256) or sizes != (
            (self.latent_size,),
            (model.meaning_size,),
        ):
            name = "the direction" if found is given else given
            raise LatentextError(f"{name} was found with another model; find it again with this one")
        return found

    def _path(self, source: Texts, target: Texts, steps: int, spherical: bool) -> _Series:
        steps = Movement.parse({"steps": steps}, "interpolate").steps
        ends = self._matched(source, target)
        sources, targets = np.atleast_2d(*ends)
        return _Series(
            len(sources) if ends[0].ndim == 2 else None,
            steps + 1,
            lambda rows, part: moves.interpolate(sources[rows], targets[rows], steps, spherical, part),
        )

    def _neighbours(
        self, texts: Texts, count: int, radius: float | None, dimension: int | None, seed: int
    ) -> _Series:
        move = Movement.parse({"count": count, "radius": radius, "dimension": dimension}, "traverse")
        if move.dimension is not None and move.dimension >= self.latent_size:
            raise LatentextError(
                f"there is no dimension {dimension}; choose from 0 to {self.latent_size - 1}"
            )
        usual = self._usual_radius(move.dimension)
        centres, reach = np.atleast_2d(self.encode(texts)), usual if move.radius is None else move.radius

        def points(rows: slice, part: slice) -> np.ndarray:
            if move.dimension is None:
                moved = moves.resample(centres[rows], move.count, reach, seed, part)
            else:
                moved = moves.sweep(centres[rows], move.count, reach, move.dimension, part)
            return self._unless_blank(centres[rows, None], moved)

        return _Series(None if isinstance(texts, str) else len(centres), move.count, points)

    def _usual_radius(self, dimension: int | None) -> float:
        if dimension is not None:
            return SWEEP_RADIUS
        is_learnt = bool(dict(self._autoencoder.network.settings).get("learnt_code"))
        return moves.usual_radius(self.latent_size) * (LEARNT_CODE_REACH if is_learnt else 1)

    def _facts(self) -> dict[str, Any]:
        return facts_beside(self._folder, self._autoencoder.weights_sha256)

    def _draws(self, count: int, near: Texts | None, seed: int) -> _Series:
        count, size = Movement.parse({"count": count}, "sample").count, self.latent_size
        if near is None:
            return _Series(None, count, lambda _, part: moves.normal(count, size, seed, part))
        mean, log_variance = (each.reshape(-1, 1, size) for each in self.posterior(near))

        def points(rows: slice, part: slice) -> np.ndarray:
            noise = moves.normal(count, size, seed, part) * np.exp(log_variance[rows] / 2)
            return self._unless_blank(mean[rows], mean[rows] + noise)

        return _Series(None if isinstance(near, str) else len(mean), count, points)

    def _streamed(self, series: _Series, options: DecodingOptions) -> Iterator[str]:
        return self._autoencoder.decode_stream(series.pieces(), options)

    def _listed(self, series: _Series, decoding: dict[str, Any]) -> Any:
        if series.sentences and series.sentences * series.count > MOST_SENTENCES:
            raise LatentextError(
                f"{series.sentences:,} times {series.count:,} sentences is over the limit of "
                f"{MOST_SENTENCES:,} for one call; ask for fewer"
            )
        found = list(self._streamed(series, _options(decoding)))
        if series.sentences is None:
            return found
        return [found[start : start + series.count] for start in range(0, len(found), series.count)]

    def _unless_blank(self, means: np.ndarray, moved: np.ndarray) -> np.ndarray:
        """A blank sentence does not move, and so stays blank."""
        return np.where(self._autoencoder.is_blank(means)[..., None], means, moved)

    def _matched(self, *groups: Texts) -> tuple[np.ndarray, ...]:
        """The groups' vectors, in equal shapes: a single sentence goes with each of the others."""
        vectors = [self.encode(texts) for texts in groups]
        for place, each in zip(("first", "second", "third"), vectors, strict=False):
            if len(blank := np.flatnonzero(self._autoencoder.is_blank(each))):
                which = (
                    f"sentence {blank[0] + 1} of the {place} list"
                    if each.ndim == 2
                    else f"the {place} sentence"
                )
                raise LatentextError(f"{which} is blank; give some words")
        counts = [len(each) for each in vectors if each.ndim == 2]
        if len(set(counts)) > 1:
            raise LatentextError(
                f"the lists have {' and '.join(map(str, counts))} sentences; make them equal"
            )
        return tuple(np.broadcast_arrays(*vectors))

    def _rows(self, given: Any, size: int | None) -> np.ndarray:
        """[rows, size], from sentences or from vectors."""
        given = list(given) if isinstance(given, Iterator) else given
        has_text = isinstance(given, str | os.PathLike) or (
            np.iterable(given) and isinstance(next(iter(given), 0), str)
        )
        vectors = self.encode(given) if has_text else self._vectors(given, size)
        return vectors.reshape(-1, vectors.shape[-1])

    def _sides(self, *given: Any) -> list[np.ndarray]:
        """Unit rows. Vectors may be shorter than z, as with `truncate_dim`, if both sides' are."""
        sizes = {each.shape[-1:] if isinstance(each, np.ndarray | torch.Tensor) else () for each in given}
        size = min(next(iter(sizes)), default=None) if len(sizes) == 1 else None
        return [_unit_rows(self._rows(each, size and min(size, self.latent_size))) for each in given]

    def _vectors(self, latents: ArrayLike, size: int | None = None) -> np.ndarray:
        size = size or self.latent_size
        try:
            points = np.asarray(_without_tensors(latents), dtype=np.float32)
        except (ValueError, TypeError):
            raise LatentextError(
                "latent vectors are arrays of numbers; `encode` makes them from text"
            ) from None
        if points.shape == (0,):
            return points.reshape(0, size)
        if points.shape[-1:] != (size,):
            raise LatentextError(
                f"vectors of shape {points.shape} do not fit; this model's have {size} numbers"
            )
        return points


def _listed_in(examples: Examples) -> Texts:
    return Path(examples) if isinstance(examples, str) and not is_sentence(examples) else examples


def _unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)


def _without_tensors(values: Any) -> Any:
    """NumPy cannot read a tensor that needs gradients, is on a GPU or is in bfloat16."""
    if isinstance(values, torch.Tensor):
        return values.detach().float().cpu().numpy()
    return [_without_tensors(each) for each in values] if isinstance(values, list | tuple) else values


def _options(decoding: dict[str, Any]) -> DecodingOptions:
    return DecodingOptions.parse(decoding, "decoding")


def checked_sentences(texts: Texts) -> list[str]:
    """Cleaned as the training corpus was."""
    if isinstance(texts, os.PathLike):
        return [text for _, text in read_items(Path(texts).expanduser())]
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
