"""How likely sentences are under an autoencoder with a standard normal prior."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from latentext.interfaces import Autoencoder, Posterior

DRAWS_AT_ONCE = 1000


class Scores(NamedTuple):
    """One entry for each sentence. A blank has no tokens, and NaN for the rest."""

    loss: np.ndarray
    """Nats per token, from the posterior's mean."""
    kl: np.ndarray
    log_likelihood: np.ndarray
    """Nats for the whole sentence."""
    tokens: np.ndarray
    """The end token included."""


def score_sentences(
    model: Autoencoder, texts: Sequence[str], samples: int, seed: int, first_row: int = 0
) -> Scores:
    """`first_row` is the number of sentences that came before, not counting blanks."""
    filled = [row for row, text in enumerate(texts) if text]
    kept, tokens = [texts[row] for row in filled], np.zeros(len(texts), int)
    loss, kl, log_likelihood = np.full((3, len(texts)), np.nan)
    posterior = model.posterior(kept)
    summed, tokens[filled] = model.score(kept, posterior.mean)
    loss[filled], kl[filled] = summed / tokens[filled], kl_from_prior(posterior)
    log_likelihood[filled] = log_likelihoods(model, kept, posterior, samples, seed, first_row)
    return Scores(loss, kl, log_likelihood, tokens)


def kl_from_prior(posterior: Posterior) -> np.ndarray:
    """In nats, for each sentence."""
    mean, log_variance = (part.astype(float) for part in posterior)
    return (0.5 * (mean**2 + np.exp(log_variance) - 1 - log_variance)).sum(axis=1)


def log_likelihoods(
    model: Autoencoder,
    texts: Sequence[str],
    posterior: Posterior,
    samples: int,
    seed: int,
    first_row: int = 0,
) -> np.ndarray:
    """log p(text), by importance weighting (Burda et al., 2016): the log of the mean of p(x, z) / q(z | x).

    On average it is a lower bound. That is the ELBO with one sample, and the true value in the limit.
    Row i draws by the seed and `first_row` + i alone, so a stream may be scored in pieces.
    """
    mean, log_variance = (part.astype(float) for part in posterior)
    totals, draws = np.full(len(texts), -np.inf), len(texts) * samples
    for start in range(0, draws, DRAWS_AT_ONCE):
        rows, numbers = np.divmod(np.arange(start, min(start + DRAWS_AT_ONCE, draws)), samples)
        # The 2 keeps this stream apart from those that draw tokens and points.
        seeds = ([seed, first_row + row, 2, number] for row, number in zip(rows, numbers, strict=True))
        noise = np.stack([np.random.default_rng(each).standard_normal(mean.shape[1]) for each in seeds])
        latents = mean[rows] + noise * np.exp(log_variance[rows] / 2)
        log_prior_over_posterior = 0.5 * (noise**2 + log_variance[rows] - latents**2).sum(axis=1)
        losses = model.score([texts[row] for row in rows], latents).loss
        np.logaddexp.at(totals, rows, log_prior_over_posterior - losses)
    return totals - np.log(samples)
