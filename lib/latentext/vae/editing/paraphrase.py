"""`paraphrase`: of several sentences written from a meaning alone, the nearest that has other words."""

import re
from collections.abc import Sequence

import numpy as np

from latentext.runtime.progress import progress
from latentext.vae import generation
from latentext.vae.inference import TrainedAutoencoder

DRAWS = 12
TEMPERATURE = 0.8
TOP_K = 20
AT_ONCE = 8


def paraphrase(model: TrainedAutoencoder, texts: Sequence[str], seed: int) -> list[str]:
    """A blank stays blank, and so does a sentence stay for which no other words are found."""
    model.refuse_long_outputs(texts, model.network.settings.max_tokens, "decoder")
    distinct, found = list(filter(None, dict.fromkeys(texts))), {}
    for start in progress(range(0, len(distinct), AT_ONCE), "paraphrasing", unit="batch"):
        part = distinct[start : start + AT_ONCE]
        with model.working():
            meanings = model.encode(part)[:, : model.meaning_size]
            for text, meaning, draws in zip(part, meanings, _draws(model, meanings, seed), strict=True):
                found[text] = (
                    _nearest(model, meaning, [draw for draw in draws if _differs(text, draw)]) or text
                )
    return [found.get(text, text) for text in texts]


def _draws(model: TrainedAutoencoder, meanings: np.ndarray, seed: int) -> list[list[str]]:
    """Every sentence has the same random numbers, so its place in a file does not matter."""
    decoder, limit = model.network.decoder, model.network.settings.max_tokens
    generators = [np.random.default_rng([seed, draw]) for _ in meanings for draw in range(DRAWS)]
    points = model.network.latent.mean.weight.new_tensor(meanings.repeat(DRAWS, axis=0))
    drawn = generation.sample(decoder, points, limit, generators, TEMPERATURE, TOP_K, None)
    texts = [decoder.detokenize(tokens) if ended else "" for tokens, ended in drawn]
    return [list(dict.fromkeys(texts[start : start + DRAWS])) for start in range(0, len(texts), DRAWS)]


def _differs(text: str, draw: str) -> bool:
    own, other = (re.findall(r"\w+", each.lower()) for each in (text, draw))
    return bool(other) and own != other


def _nearest(model: TrainedAutoencoder, meaning: np.ndarray, draws: list[str]) -> str | None:
    draws = [draw for draw, fits in zip(draws, model.fits(draws), strict=True) if fits]
    distances = np.linalg.norm(model.encode(draws)[:, : model.meaning_size] - meaning, axis=1)
    return draws[int(distances.argmin())] if draws else None
