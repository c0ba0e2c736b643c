"""Disentanglement of semantic roles."""

import random
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress

import numpy as np

from latentext.data.catalog.corpora import Explanation
from latentext.errors import LatentextError
from latentext.evaluation.geometry.settings import DisentanglementSettings
from latentext.evaluation.reconstruction.outputs import shuffled
from latentext.interfaces import Autoencoder
from latentext.metrics.disentanglement import disentanglement_scores


def factor_values(items: Sequence[Explanation], factors: Mapping[str, Sequence[str] | None]) -> np.ndarray:
    """[sentences, factors]: each sentence's sequence of a factor's tags, as text."""
    columns = {
        name: [" ".join(role for role in item.roles if role in tags) for item in items]
        for name, tags in factors.items()
        if tags
    }
    for name, values in columns.items():
        if len(set(values)) < 2:
            raise LatentextError(
                f"config: geometry.disentanglement.factors.{name}: it is the same in all "
                f"{len(items)} sentences; check its tags or remove it"
            )
    return np.array(list(columns.values())).T


def role_scores(
    model: Autoencoder, explanations: Iterable[Explanation], settings: DisentanglementSettings, seed: int
) -> dict[str, float]:
    """Each score of the posterior's means, and as `*_shuffled` with every sentence given another's."""
    items = list({item.sentence: item for item in explanations}.values())
    random.Random(seed).shuffle(items)
    items = items[: settings.sentences]
    items = list(compress(items, model.fits([item.sentence for item in items])))
    factors = factor_values(items, settings.factors)
    latents = model.encode([item.sentence for item in items])
    control = disentanglement_scores(shuffled(latents), factors, seed)
    scores = disentanglement_scores(latents, factors, seed)
    return {
        "sentences": len(items),
        **scores,
        **{f"{name}_shuffled": value for name, value in control.items()},
    }
