"""What an autoencoder makes of test sentences, and of the wrong latent vector for each."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np

from latentext.errors import CutOffWarning, LatentextError
from latentext.interfaces import Autoencoder
from latentext.storage.files import read_record, write_record
from latentext.vae.likelihood import kl_from_prior, log_likelihoods

ACTIVE_VARIANCE = 0.01
"""A unit is active if its posterior mean has more variance than this over sentences (Burda et al., 2016)."""


@dataclass(frozen=True)
class Reconstructions:
    references: list[str]
    outputs: list[str]
    tokens: list[int]
    loss: list[float]  # nats, summed over each sentence
    loss_shuffled: list[float]
    kl: list[float]
    active_units: int
    too_long: int
    """Test sentences left out because the model cannot take them."""
    cut_off: int
    outputs_sampled: list[str] | None = None
    """From a draw from the posterior."""
    outputs_meaning: list[str] | None = None
    """With the word code set to zero."""
    loss_meaning: list[float] | None = None
    log_likelihood: list[float] | None = None
    """Of each sentence, in nats, by importance weighting."""
    importance_samples: int = 0
    own_file: str | None = None
    """If the user's code made them. It gives no loss and no KL."""

    def pairs(self) -> list[dict[str, str]]:
        both = zip(self.references, self.outputs, strict=True)
        return [{"sentence": before, "reconstruction": after} for before, after in both]

    @property
    def outputs_shuffled(self) -> list[str]:
        """Greedy decoding depends on the latent vector alone, so the control needs no second pass."""
        return shuffled(np.array(self.outputs, dtype=object)).tolist()

    def only(self, kept: Sequence[bool]) -> Self:
        """The counts stay those of all sentences."""
        lists = {name: each for name, each in vars(self).items() if isinstance(each, list)}
        chosen: dict[str, Any] = {name: list(compress(each, kept)) for name, each in lists.items()}
        return replace(self, **chosen)

    def write(self, path: Path) -> None:
        write_record(path, asdict(self))

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**{key: value for key, value in read_record(path).items() if key != "format_version"})


def shuffled(rows: np.ndarray) -> np.ndarray:
    """Each row gets its neighbour's. A split is in random order, and this way no row keeps its own."""
    return np.roll(rows, 1, axis=0)


def fitting(model: Autoencoder, sentences: Sequence[str]) -> list[str]:
    kept = [sentence for sentence, fits in zip(sentences, model.fits(sentences), strict=True) if fits]
    if len(kept) < 2:
        raise LatentextError(
            f"{len(kept)} of {len(sentences)} test sentences are within the model's max_tokens, and two are "
            "needed; add sentences, or raise the corpus's test_size or the model's max_tokens"
        )
    return kept


def decode_counting_cuts(model: Autoencoder, latents: np.ndarray) -> tuple[list[str], int]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", CutOffWarning)
        outputs = model.decode(latents)
    return outputs, sum(each.message.count for each in caught if isinstance(each.message, CutOffWarning))


def reconstruct(
    model: Autoencoder,
    sentences: Sequence[str],
    sample_seed: int | None = None,
    meaning_size: int | None = None,
    importance_samples: int = 0,
    seed: int = 0,
) -> Reconstructions:
    """Greedily, from the posterior's mean.

    With `sample_seed`, also from a draw; with `meaning_size`, also from so many of the mean's dimensions.
    `seed` is for the importance samples.
    """
    references = fitting(model, sentences)
    posterior = model.posterior(references)
    mean, log_variance = (part.astype(float) for part in posterior)
    own, wrong = model.score(references, mean), model.score(references, shuffled(mean))
    outputs, cut_off = decode_counting_cuts(model, mean)
    more: dict[str, Any] = {}
    if sample_seed is not None:
        noise = np.random.default_rng(sample_seed).normal(size=mean.shape)
        more["outputs_sampled"] = decode_counting_cuts(model, mean + noise * np.exp(log_variance / 2))[0]
    if meaning_size is not None and meaning_size < mean.shape[1]:
        meaning = mean * (np.arange(mean.shape[1]) < meaning_size)
        more["outputs_meaning"] = decode_counting_cuts(model, meaning)[0]
        more["loss_meaning"] = model.score(references, meaning).loss.tolist()
    if importance_samples:
        found = log_likelihoods(model, references, posterior, importance_samples, seed)
        more |= {"log_likelihood": found.tolist(), "importance_samples": importance_samples}
    return Reconstructions(
        references=references,
        outputs=outputs,
        tokens=own.tokens.tolist(),
        loss=own.loss.tolist(),
        loss_shuffled=wrong.loss.tolist(),
        kl=kl_from_prior(posterior).tolist(),
        active_units=int((mean.var(axis=0) > ACTIVE_VARIANCE).sum()),
        too_long=len(sentences) - len(references),
        cut_off=cut_off,
        **more,
    )
