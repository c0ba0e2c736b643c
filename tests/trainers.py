"""A short run of each kind of trainer. Each gives a digest of all that it made."""

import hashlib
import tempfile
from pathlib import Path

import numpy as np

from latentext.align.counts.aligner import fit_counts
from latentext.align.settings import CountSettings
from latentext.baselines.word_vectors import train_word_vectors
from latentext.baselines.words.fit import fit_network
from latentext.baselines.words.kinds import network_class
from latentext.baselines.words.settings import BayesianSettings, SkipGramSettings
from latentext.data.readers.parallel import ParallelText
from latentext.flow.fit import Pairs, fit_flows
from latentext.flow.settings import InvertibleSettings
from latentext.interfaces import Posterior
from parallel_support import CPU, cipher, fit_small
from training_support import fit


def digest(*parts):
    found = hashlib.sha256()
    for part in parts:
        values = [part]
        if hasattr(part, "state_dict"):
            # NumPy has no bfloat16, and widening loses no bit.
            values = [each.double().numpy() for each in part.state_dict().values()]
        for value in values:
            found.update(value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode())
    return found.hexdigest()


def autoencoder(kind, **parts):
    def run(tiny, scale=1):
        training = {"batch_size": 2, "validations": 4, "keep_best": True, "warmup": 0.2}
        trained = fit(kind, {role: tiny(name) for role, name in parts.items()}, 6 * scale, training=training)
        return digest(
            trained.network, trained.history, trained.record.model_dump(exclude={"encoder", "decoder"})
        )

    return run


def flows(_, scale=1):
    words, means, spreads = np.random.default_rng(0).normal(size=(3, 12, 6)).astype(np.float32)
    settings = InvertibleSettings(blocks=2, hidden_size=4, training={"epochs": 2 * scale, "batch_size": 3})
    networks, history = fit_flows(
        Pairs(words, Posterior(means, spreads), np.arange(9), np.arange(9, 12)), settings, 0, CPU, "test"
    )
    return digest(*networks.values(), history)


def embedalign(_, scale=1):
    training = {"epochs": scale, "batch_size": 40, "validations": 4, "keep_best": True}
    fitted = fit_small(gate=True, sentence_latent=True, prior="jump", support=15, training=training)
    return digest(fitted.model.network, fitted.best_aligning, fitted.history)


def counts(_, scale=1):
    settings = CountSettings(kind="hmm", agreement=True, iterations=7 * scale)
    aligner = fit_counts(settings, ParallelText.of(cipher(50).pairs), "union")
    parts = [
        part for each in aligner.ways.values() for part in (each.table.probabilities, each.prior.parameters)
    ]
    return digest(*parts, [(row["prior"], float(row["loss"])) for row in aligner.history])


def representation(settings):
    def run(_, scale=1):
        texts, entry = (
            (ParallelText.of(cipher(60).pairs), ParallelText.of(cipher(5, 1).pairs)),
            settings(scale),
        )
        return digest(fit_network(network_class(entry.kind, None), entry, texts, 0, CPU, "test").network)

    return run


def fasttext(_, scale=1):
    with tempfile.TemporaryDirectory() as folder:
        train_word_vectors(
            [" ".join(source) for source, _ in cipher(400).pairs],
            Path(folder, "out"),
            "fasttext",
            2,
            12 * scale,
            0,
        )
        return digest(Path(folder, "out").read_bytes())


TRAINERS = {
    "llamavae": autoencoder("llamavae", encoder="sentence-t5", decoder="llama"),
    "optimus": autoencoder("optimus", encoder="bert", decoder="gpt2"),
    "aae": autoencoder("daae"),
    "betavae": autoencoder("betavae"),
    "flow": flows,
    "embedalign": embedalign,
    "joint-hmm": counts,
    "bayesian-skipgram": representation(
        lambda scale: BayesianSettings(
            kind="bayesian-skipgram", pair="toy", size=4, training={"epochs": scale, "batch_size": 6}
        )
    ),
    "skipgram": representation(
        lambda scale: SkipGramSettings(kind="skipgram", pair="toy", size=4, epochs=12 * scale)
    ),
    "fasttext": fasttext,
}
