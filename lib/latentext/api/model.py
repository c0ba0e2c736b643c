"""What `latentext.load` returns: the public methods of a model."""

import math
import os
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import torch
from numpy.typing import ArrayLike

from latentext.api import series, sharing
from latentext.api.card import facts_beside
from latentext.api.evaluators import Evaluable, is_from_mteb, unit_rows
from latentext.api.inputs import Texts, checked_sentences, checked_vectors, readable
from latentext.baselines.sentences.pretrained import cut_to_fit
from latentext.data.readers.sentences import is_sentence
from latentext.errors import LatentextError
from latentext.interfaces import Posterior
from latentext.storage.backbones import fetch
from latentext.storage.schema import suggestion
from latentext.vae import moves
from latentext.vae.editing.attribute import Attribute
from latentext.vae.editing.paraphrase import paraphrase
from latentext.vae.editing.writer import Writer
from latentext.vae.inference import TrainedAutoencoder
from latentext.vae.likelihood import Scores, score_sentences
from latentext.vae.options import WRITER, DecodingOptions, EncodingOptions, Movement, ScoringOptions
from latentext.vae.style_prefix import STOCK_SENTENCES

if TYPE_CHECKING:
    from latentext.vae.editing.editor import Editor

Examples = Texts
"""Here a string that names a file stands for its sentences too."""
Direction = Attribute | str | os.PathLike[str] | ArrayLike
"""Or the file in which one was saved, or a bare vector."""
KEPT_EXAMPLES = 1000
"""Of each side, for `edit`. The direction is from all."""
KEPT_EDITORS = 4
USUAL_DEVIATIONS = 5
"""How far the length of an encoder's own vector may lie from the mean length."""


class Model(Evaluable):
    """A trained sentence autoencoder, which threads may share.

    A method given one sentence or vector returns one result; given a list, it returns one for each.
    `**decoding` stands for `beams`, `top_k`, `top_p`, `temperature`, `seed` and `max_tokens`.
    """

    def __init__(self, folder: Path, device: str = "auto", exact: bool = False) -> None:
        self._autoencoder = TrainedAutoencoder(Path(folder), device, exact=exact)
        self._folder = Path(folder).resolve()
        self.latent_size: int = self._autoencoder.latent_size
        self._writers: dict[str, Writer] = {}
        self._editors: dict[tuple[object, ...], Editor] = {}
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
        found = self._autoencoder.posterior(readable(self._autoencoder, texts))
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
        """Each sentence's vector: its posterior's mean, or with `sample` a draw from the posterior.

        The other options are those of sentence-transformers. `decode` refuses normalised vectors.
        """
        given = {"seed": seed, "batch_size": batch_size, "truncate_dim": truncate_dim}
        options = EncodingOptions.parse(given, "encode")
        if is_from_mteb(texts, of_evaluators):  # which expects a vector for any text
            sentences = checked_sentences(text for batch in cast(Any, texts) for text in batch["text"])
            with self._autoencoder.working():
                sentences = cut_to_fit(self._autoencoder.network.encoder, sentences)
        else:
            sentences = readable(self._autoencoder, texts)
        vectors, log_variance = self._autoencoder.posterior(sentences, options.batch_size)
        if sample:
            noise = moves.normal(len(vectors), self.latent_size, options.seed) * np.exp(log_variance / 2)
            vectors = series.unless_blank(self._autoencoder, vectors, vectors + noise)
        vectors = vectors[:, : options.truncate_dim]
        if normalize_embeddings:
            vectors = unit_rows(vectors)
        if isinstance(texts, str):
            vectors = vectors[0]
        return (
            torch.tensor(vectors, device=self._autoencoder.network.device) if convert_to_tensor else vectors
        )

    def score(self, texts: Texts, *, samples: int = 10, seed: int = 0) -> Scores:
        """Each sentence's `loss` per token, `kl` and `log_likelihood` in nats, and its number of `tokens`.

        The log-likelihood is estimated from `samples` importance samples. It always uses float32, for which
        a model in 8 bits is loaded a second time.
        """
        options = ScoringOptions.parse({"samples": samples, "seed": seed}, "score")
        sentences = readable(self._autoencoder, texts)
        found = score_sentences(self._exact, sentences, options.samples, options.seed)
        return Scores(*(part[0].item() for part in found)) if isinstance(texts, str) else found

    def decode(self, latents: ArrayLike, **decoding: Any) -> Any:
        """The sentence of each vector, in lists that are nested as the vectors are."""
        points = checked_vectors(latents, self.latent_size)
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
        features = checked_vectors(embeddings, network.encoder.size)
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
        """Each sentence, encoded and decoded again."""
        return self.decode(self._means_to_rewrite(texts, decoding), **decoding)

    def interpolate(
        self, source: Texts, target: Texts, *, steps: int = 10, spherical: bool = False, **decoding: Any
    ) -> Any:
        """The `steps` + 1 sentences from `source` to `target`."""
        return series.path(self._autoencoder, source, target, steps, spherical).listed(_options(decoding))

    def traverse(
        self,
        texts: Texts,
        *,
        count: int = 10,
        radius: float | None = None,
        dimension: int | None = None,
        **decoding: Any,
    ) -> Any:
        """`count` neighbours: draws from the prior, pulled to within `radius` of the sentence.

        The default radius is half of sqrt(latent_size), and a quarter more for `llamavae-plus`.
        With `dimension`, that one alone sweeps from `radius` (3) below the sentence's value to as far above.
        """
        options = _options(decoding)
        points = series.neighbours(self._autoencoder, texts, count, radius, dimension, options.seed)
        return points.listed(options)

    def analogy(self, a: Texts, b: Texts, c: Texts, *, amount: float = 1.0, **decoding: Any) -> Any:
        """What is to `c` as `b` is to `a`: the sentence at c + amount * (b - a)."""
        amount = Movement.parse({"amount": amount}, "analogy").amount
        first, second, third = series.matched(self._autoencoder, a, b, c)
        return self.decode(third + amount * (second - first), **decoding)

    def sample(self, count: int = 10, *, near: Texts | None = None, **decoding: Any) -> Any:
        """`count` sentences from the prior, or from the posterior of `near`."""
        options = _options(decoding)
        return series.draws(self._autoencoder, count, near, options.seed).listed(options)

    def direction(self, having: Examples, lacking: Examples) -> np.ndarray:
        """From the mean of sentences that lack an attribute to the mean of those that have it."""
        return self.attribute(having, lacking).direction

    def attribute(self, toward: Examples, away: Examples) -> Attribute:
        """Two lists of examples and the direction between them. It can be saved."""
        having, lacking = (list(filter(None, checked_sentences(_listed_in(each)))) for each in (toward, away))
        if not (having and lacking):
            raise LatentextError(
                "one of the two lists of examples is empty; give at least one sentence in each"
            )
        direction = self.encode(having).mean(axis=0) - self.encode(lacking).mean(axis=0)
        kept = tuple(lacking[:KEPT_EXAMPLES]), tuple(having[:KEPT_EXAMPLES])
        return Attribute(direction, *kept, self._autoencoder.weights_sha256)

    def shift(self, texts: Texts, direction: Direction, *, amount: float = 1.0, **decoding: Any) -> Any:
        """Each sentence, moved by `amount` times `direction`."""
        amount, vector = Movement.parse({"amount": amount}, "shift").amount, self._direction(direction)
        means = self._means_to_rewrite(texts, decoding)
        return self.decode(series.unless_blank(self._autoencoder, means, means + amount * vector), **decoding)

    def edit(
        self,
        texts: Texts,
        toward: Examples | None = None,
        away: Examples | None = None,
        *,
        direction: Direction | None = None,
        amount: float = 1.0,
        writer: str = WRITER,
        details: bool = False,
    ) -> Any:
        """Each text with few words changed, to be like the examples `toward` and unlike those `away`.

        With `details`, each is an `Edited`, which has its sentences' outcomes, scores and changes.
        """
        amount = Movement.parse({"amount": amount}, "edit").amount
        given = checked_sentences(texts, as_written=True)
        if direction is not None and toward is None and away is None:
            attribute = self._attribute(direction)
        elif direction is None and toward is not None and away is not None:
            attribute = self.attribute(toward, away)
        else:
            raise LatentextError("give both `toward` and `away`, or else `direction`")
        editor = self.editor(attribute.reversed() if amount < 0 else attribute, writer=writer)
        edited = editor(given, abs(amount))
        found = edited if details else [each.text for each in edited]
        return found[0] if isinstance(texts, str) else found

    def editor(self, direction: Direction, *, writer: str = WRITER) -> "Editor":
        """What `edit` learns from an attribute: its `accuracy` on the examples, and its `pairs`."""
        from latentext.vae.editing.editor import Editor  # late, because scikit-learn takes a second

        attribute = self._attribute(direction)
        key = (writer, attribute.direction.tobytes(), attribute.away, attribute.toward)
        found = self._editors.get(key) or Editor(self._writer(writer), attribute)
        others = [each for each in self._editors.items() if each[0] != key]
        self._editors = dict([*others, (key, found)][-KEPT_EDITORS:])
        return found

    def paraphrase(self, texts: Texts, *, seed: int = 0, writer: str = WRITER) -> Any:
        """Each text in other words, with its names and numbers as they were."""
        seed = EncodingOptions.parse({"seed": seed}, "paraphrase").seed
        given = readable(self._autoencoder, texts, as_written=True)
        found = [each.text for each in paraphrase(self._writer(writer), given, seed)]
        return found[0] if isinstance(texts, str) else found

    def weigh(self, latents: ArrayLike, **weights: float) -> np.ndarray:
        """The vectors with their named `parts` multiplied, as in `weigh(z, words=0)`."""
        points, factors = checked_vectors(latents, self.latent_size), np.ones(self.latent_size, np.float32)
        for name, weight in weights.items():
            if name not in self.parts:
                raise LatentextError(
                    f"this model's z has no part '{name}'; {suggestion(name, list(self.parts))}"
                )
            if not (isinstance(weight, Real) and math.isfinite(weight)):
                raise LatentextError(f"the weight of '{name}' is {weight!r:.40}; give a finite number")
            factors[self.parts[name]] = weight
        return series.unless_blank(self._autoencoder, points, points * factors)

    @cached_property
    def _exact(self) -> TrainedAutoencoder:
        """A second copy, if this one rounds. That would move a log-likelihood by whole nats."""
        if not self._autoencoder.rounds:
            return self._autoencoder
        exact = TrainedAutoencoder(self._folder, str(self._autoencoder.network.device))
        if exact.weights_sha256 != self._autoencoder.weights_sha256:
            raise LatentextError(f"{self._folder} has changed since it was loaded; load it again")
        return exact

    def _means_to_rewrite(self, texts: Texts, decoding: dict[str, Any]) -> np.ndarray:
        sentences = readable(self._autoencoder, texts)
        if longest := self._autoencoder.longest_to_rewrite(_options(decoding)):
            self._autoencoder.refuse_long_outputs(sentences, longest, "model")
        return self.encode(sentences[0] if isinstance(texts, str) else sentences)

    def _writer(self, name: str) -> Writer:
        if not (isinstance(name, str | os.PathLike) and name):
            raise LatentextError(f"the writer is {name!r:.40}; give a Hugging Face id or a folder")
        if name not in self._writers:
            self._writers[name] = Writer(fetch(os.fspath(name)), self._autoencoder)
        return self._writers[name]

    def _direction(self, given: Direction) -> np.ndarray:
        if isinstance(given, Attribute | str | os.PathLike):
            return self._attribute(given).direction
        if (vector := checked_vectors(given, self.latent_size)).ndim != 1:
            raise LatentextError(f"the direction has shape {vector.shape}; give one vector")
        if not np.isfinite(vector).all():
            raise LatentextError("the direction holds NaN or infinity; give finite numbers")
        return vector

    def _attribute(self, given: Direction) -> Attribute:
        model = self._autoencoder
        if not isinstance(given, Attribute | str | os.PathLike):
            return Attribute(self._direction(given))
        found = given if isinstance(given, Attribute) else Attribute.read(given)
        if found.direction.shape != (self.latent_size,) or found.model not in (None, model.weights_sha256):
            name = "the direction" if found is given else given
            raise LatentextError(f"{name} was found with another model; find it again with this one")
        return found

    def _facts(self) -> dict[str, Any]:
        return facts_beside(self._folder, self._autoencoder.weights_sha256)


def _listed_in(examples: Examples) -> Texts:
    return Path(examples) if isinstance(examples, str) and not is_sentence(examples) else examples


def _options(decoding: dict[str, Any]) -> DecodingOptions:
    return DecodingOptions.parse(decoding, "decoding")
