"""A short run of each kind of trainer. Each gives all that it made: networks, arrays and histories."""

import hashlib
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from safetensors.numpy import load_file

from latentext.align.counts.aligner import fit_counts
from latentext.align.settings import CountSettings
from latentext.baselines.word_vectors import train_word_vectors
from latentext.baselines.words.fit import fit_network
from latentext.baselines.words.kinds import network_class
from latentext.baselines.words.settings import (
    BayesianSettings,
    ElmoSettings,
    SkipGramSettings,
    TranslationSettings,
)
from latentext.data.readers.parallel import ParallelText
from latentext.data.readers.word_vectors import load_word_vectors
from latentext.flow.fine_tuning import fine_tune
from latentext.flow.fit import Pairs, fit_flows
from latentext.flow.settings import FineTuning, InvertibleSettings
from latentext.interfaces import Posterior
from parallel_support import CPU, cipher, fit_small
from training_support import SENTENCES, fit, save

BRIEFLY = {"epochs": 1, "batch_size": 10}


def _values(parts):
    for part in parts:
        # NumPy has no bfloat16, and widening loses no bit.
        yield from (
            [each.double().numpy() for each in part.state_dict().values()]
            if hasattr(part, "state_dict")
            else [part]
        )


def digest(parts):
    encoded = (
        each.tobytes() if isinstance(each, np.ndarray) else repr(each).encode() for each in _values(parts)
    )
    return hashlib.sha256(b"".join(encoded)).hexdigest()


def fingerprint(parts):
    """A few numbers that rounding hardly moves: the weights' size, and the last loss of each history."""
    # Without a frozen backbone, which would hide a change in the few weights that train.
    trained = [
        SimpleNamespace(state_dict=each.trained_tensors) if hasattr(each, "trained_tensors") else each
        for each in parts
    ]
    arrays = [each.ravel() for each in _values(trained) if isinstance(each, np.ndarray)]
    rows = [each[-1] for each in parts if isinstance(each, list)]
    losses = [
        value for row in rows for key, value in row.items() if key.endswith("loss") and value is not None
    ]
    return [round(float(each), 6) for each in (np.abs(np.concatenate(arrays)).mean(), *losses)]


def autoencoder(kind, **parts):
    def run(tiny, scale=1):
        training = {"batch_size": 2, "validations": 4, "keep_best": True, "warmup": 0.2}
        trained = fit(kind, {role: tiny(name) for role, name in parts.items()}, 6 * scale, training=training)
        return trained.network, trained.history, trained.record.model_dump(exclude={"encoder", "decoder"})

    return run


def fine_tuning(tiny, scale=1):
    with tempfile.TemporaryDirectory() as folder:
        start = save(
            fit("optimus", {"encoder": tiny("bert"), "decoder": tiny("gpt2")}), Path(folder, "start")
        )
        entries = [SimpleNamespace(id=text, gloss=text) for text in SENTENCES]
        dictionary, file = (
            SimpleNamespace(entries=entries, glosses=lambda _: SENTENCES),
            Path(folder, "new/z"),
        )
        history = fine_tune(start, dictionary, "toy", FineTuning(sentences=16, rate_scale=0.5), file, 0, CPU)
        return load_file(file)["mean"], history


def flows(_, scale=1):
    words, means, spreads = np.random.default_rng(0).normal(size=(3, 12, 6)).astype(np.float32)
    settings = InvertibleSettings(blocks=2, hidden_size=4, training={"epochs": 2 * scale, "batch_size": 3})
    networks, history = fit_flows(
        Pairs(words, Posterior(means, spreads), np.arange(9), np.arange(9, 12)), settings, 0, CPU, "test"
    )
    return [*networks.values(), history]


def embedalign(_, scale=1):
    training = {"epochs": scale, "batch_size": 40, "validations": 4, "keep_best": True}
    fitted = fit_small(gate=True, sentence_latent=True, prior="jump", support=15, training=training)
    return [fitted.model.network, fitted.best_aligning, fitted.history]


def counts(_, scale=1):
    settings = CountSettings(kind="hmm", agreement=True, iterations=7 * scale)
    aligner = fit_counts(settings, ParallelText.of(cipher(50).pairs), "union")
    parts = [
        part for each in aligner.ways.values() for part in (each.table.probabilities, each.prior.parameters)
    ]
    return *parts, [{"prior": row["prior"], "loss": float(row["loss"])} for row in aligner.history]


def representation(settings):
    def run(_, scale=1):
        texts, entry = (
            (ParallelText.of(cipher(60).pairs), ParallelText.of(cipher(5, 1).pairs)),
            settings(scale),
        )
        return [fit_network(network_class(entry.kind, None), entry, texts, 0, CPU, "test").network]

    return run


def fasttext(_, scale=1):
    with tempfile.TemporaryDirectory() as folder:
        train_word_vectors(
            [" ".join(source) for source, _ in cipher(400).pairs],
            Path(folder, "out.bin"),
            "fasttext",
            2,
            12 * scale,
            0,
        )
        return [load_word_vectors(Path(folder, "out.bin")).vectors]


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
# These go through the same loop as the others, so only their revisions are checked.
UNINTERRUPTED = {
    "fine-tuning": fine_tuning,
    "elmo": representation(lambda _: ElmoSettings(kind="elmo", pair="toy", size=4, training=BRIEFLY)),
    "translation": representation(
        lambda _: TranslationSettings(kind="translation", pair="toy", size=4, training=BRIEFLY)
    ),
}
