"""Definition modelling and the reverse dictionary: each method's answers, and their scores."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from latentext.data.dictionary import Dictionary
from latentext.evaluation.reconstruction.outputs import decode_counting_cuts, shuffled
from latentext.flow.folder import TrainedFlow
from latentext.flow.ridge import fit_ridge
from latentext.interfaces import Autoencoder, Posterior
from latentext.metrics.codwoe import lemma_bleu, sense_bleu, unit_rows, vector_scores
from latentext.metrics.mover import MoverDistance
from latentext.metrics.neighbours import retrieve

Answers = dict[str, Any]
"""`method` and `vectors` name it. It has `glosses`, `scores` for each test item, or both."""


def model_answers(
    model: Autoencoder,
    posterior: Posterior,
    dictionary: Dictionary,
    flows: Mapping[tuple[str, str], Path],
    trained_on: Sequence[str],
) -> Iterator[Answers]:
    """Of the controls that use the model, and of the flows, given by name and kind of vector."""
    train = dictionary.rows(*trained_on)
    validation, test = dictionary.rows("validation"), dictionary.rows("test")
    means = posterior.mean

    def both_ways(kind: str, latents: np.ndarray, words: np.ndarray) -> Answers:
        glosses, cut_off = decode_counting_cuts(model, latents)
        loss = 0.5 * (np.square(latents - means[test]) / np.exp(posterior.log_variance[test])).sum(axis=1)
        scores = _vector_scores(dictionary.vectors[kind][test], words) | {"inn_loss": loss.tolist()}
        return {"vectors": kind, "glosses": glosses, "cut_off": cut_off, "scores": scores}

    for (name, kind), folder in flows.items():
        flow = TrainedFlow(folder)
        answers = both_ways(kind, flow.latents_of(dictionary.vectors[kind][test]), flow.words_of(means[test]))
        yield answers | {"method": "flow", "flow": name, "departures": flow.description.settings.departures()}
    nearest_gloss = train[_nearest(means[test], means[train])]
    for kind, words in dictionary.vectors.items():
        forward = fit_ridge(words, means, train, validation)
        reverse = fit_ridge(means, words, train, validation)
        yield both_ways(kind, forward(words[test]), reverse(means[test])) | {"method": "ridge"}
        glosses = [dictionary.entries[row].gloss for row in train[_nearest(words[test], words[train])]]
        scores = _vector_scores(words[test], words[nearest_gloss])
        yield {"method": "nearest-neighbour", "vectors": kind, "glosses": glosses, "scores": scores}


def control_answers(
    dictionary: Dictionary, trained_on: Sequence[str], constant_gloss: str
) -> Iterator[Answers]:
    """Those that need no model."""
    gold, test = dictionary.glosses("test"), dictionary.rows("test")
    yield {"method": "shuffled-glosses", "glosses": _shuffled(gold)}
    yield {"method": "constant-gloss", "glosses": [constant_gloss] * len(gold)}
    for kind, words in dictionary.vectors.items():
        mean = np.tile(words[dictionary.rows(*trained_on)].mean(axis=0), (len(test), 1))
        yield {"method": "mean-vector", "vectors": kind, "scores": _vector_scores(words[test], mean)}


def with_gloss_scores(answers: Answers, dictionary: Dictionary, distance: MoverDistance) -> Answers:
    if "glosses" not in answers:
        return answers
    entries = [dictionary.entries[row] for row in dictionary.rows("test")]
    gold, glosses = [entry.gloss for entry in entries], answers["glosses"]
    scores = {"sense_bleu": sense_bleu(gold, glosses)}
    if all(entry.word for entry in entries):
        scores["lemma_bleu"] = lemma_bleu(gold, glosses, [(entry.word, entry.pos) for entry in entries])
    for name, given in (("distance", glosses), ("distance_shuffled", _shuffled(glosses))):
        # The official scorer works in lower case, whatever its encoder.
        scores[name] = distance.distances([text.lower() for text in gold], [text.lower() for text in given])
    return answers | {
        "scores": answers.get("scores", {}) | {name: each.tolist() for name, each in scores.items()}
    }


def _shuffled(texts: Sequence[str]) -> list[str]:
    return shuffled(np.array(texts, dtype=object)).tolist()


def _vector_scores(gold: np.ndarray, predicted: np.ndarray) -> dict[str, list[float]]:
    return {name: values.tolist() for name, values in vector_scores(gold, predicted).items()}


def _nearest(queries: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """By cosine."""
    return retrieve(queries, unit_rows(candidates))
