"""A made-up language pair whose links are known."""

import random

import torch

from latentext.align.embedalign.fit import Language, fit_embedalign
from latentext.align.settings import EmbedAlignSettings
from latentext.data.build.pairs import Gold
from latentext.data.readers.links import Annotation
from latentext.data.readers.parallel import ParallelText

WORDS = [f"w{number}" for number in range(20)]
CPU = torch.device("cpu")


def cipher(pairs, seed=0, mark="t"):
    """Each word has one translation, and the first two change places."""
    generator, found = random.Random(seed), Gold([], [])
    for _ in range(pairs):
        source = generator.sample(WORDS, generator.randint(3, 6))
        order = [1, 0, *range(2, len(source))]
        links = frozenset((i, j) for j, i in enumerate(order))
        found.pairs.append((source, [mark + source[i] for i in order]))
        found.annotations.append(Annotation(links, links))
    return found


def language(mark="t"):
    train, validation = cipher(400, 0, mark), cipher(20, 1, mark)
    return Language(ParallelText.of(train.pairs), ParallelText.of(validation.pairs), validation)


def small(**changes):
    sizes = {"embedding_size": 16, "hidden_size": 16, "latent_size": 16, "sentence_size": 4}
    training = {"epochs": 5, "batch_size": 20, "learning_rate": 0.01, "validations": 2, "keep_best": True}
    rates = {"table_learning_rate": 0.05, "initial_log_variance": -3, "kl_weight": 0.3}
    return EmbedAlignSettings(**sizes | rates | {"training": training} | changes)


def fit_small(marks=("t",), translate=True, seed=0, **changes):
    return fit_embedalign(small(**changes), list(map(language, marks)), translate, seed, CPU, "test")
