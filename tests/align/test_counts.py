import copy
import itertools
import math
from contextlib import nullcontext

import numpy as np
import pytest

from latentext.align.counts import table as tables
from latentext.align.counts.aligner import fit_counts
from latentext.align.counts.hmm import MAX_JUMP
from latentext.align.counts.priors import MAX_OFFSET, Diagonal, Jumps, Offsets, Uniform
from latentext.align.counts.table import Chunk
from latentext.align.links import links_of
from latentext.align.settings import NAMED_ALIGNERS, CountSettings
from latentext.data.readers.parallel import NULL, ParallelText, word_numbers
from parallel_support import cipher

NULL_PROBABILITY = 0.3


def probabilities(aligner):
    table, (sources, targets) = aligner.ways["forward"].table, map(word_numbers, aligner.vocabularies)
    names = {number: word for word, number in sources.items()} | {NULL: None}
    return {
        (word, names[table.sources[entry]]): table.probabilities[entry]
        for word, row in targets.items()
        for entry in range(table.starts[row], table.starts[row + 1])
    }


def test_ibm1_equals_nltks():
    from nltk.translate import AlignedSent, IBMModel1

    # NLTK counts a word that repeats in a target sentence only once, so none does here.
    pairs = [(source + source[:1], target[1:]) for source, target in cipher(30).pairs]
    theirs = IBMModel1([AlignedSent(target, source) for source, target in pairs], 4).translation_table
    settings = CountSettings(kind="ibm1", iterations=4, smoothing=0)
    ours = probabilities(fit_counts(settings, ParallelText.of(pairs), "forward"))
    assert len(ours) > 200
    assert ours == pytest.approx(
        {(target, source): theirs[target][source] for target, source in ours}, abs=1e-6
    )


def path_probability(prior, path, m):
    """Written from the models' definitions."""
    n, total, last = len(path), 1.0, 0
    for j, i in enumerate(path, start=1):
        if isinstance(prior, Uniform):
            total /= m + 1
            continue
        if isinstance(prior, Offsets):
            weights = [prior.parameters[k - j * m // n + MAX_OFFSET] for k in range(1, m + 1)]
        elif isinstance(prior, Diagonal):
            weights = [math.exp(-prior.parameters[0] * abs(k / m - j / n)) for k in range(1, m + 1)]
        else:
            buckets = [max(-MAX_JUMP, min(MAX_JUMP, k - last)) for k in range(1, m + 1)]
            weights = [prior.parameters[each + MAX_JUMP] / buckets.count(each) for each in buckets]
        total *= (1 - NULL_PROBABILITY) * weights[i - 1] / sum(weights) if i else NULL_PROBABILITY
        last = i or last
    return total


@pytest.mark.parametrize("kind", [Uniform, Offsets, Diagonal, Jumps])
@pytest.mark.parametrize(("m", "n"), [(1, 1), (3, 4), (4, 2), (11, 3)])
def test_likelihood_and_posteriors_equal_enumeration(kind, m, n):
    random, prior = np.random.default_rng(m), kind(NULL_PROBABILITY)
    prior.parameters = prior.parameters * random.uniform(0.5, 2, prior.parameters.shape)
    scores = random.uniform(0.01, 1, (n, m + 1)).astype(np.float32)
    joint = np.zeros((n, m + 1))
    for path in itertools.product(range(m + 1), repeat=n):
        joint[range(n), path] += path_probability(prior, path, m) * scores[range(n), path].prod()

    cells = scores.ravel().copy()
    statistics = prior.posteriors(Chunk(ParallelText.of([(["a"] * m, ["b"] * n)]), 0, 1), cells, 1)
    assert statistics[0] == pytest.approx(math.log(joint[0].sum()), abs=1e-4)
    assert cells.reshape(n, -1) == pytest.approx(joint / joint[0].sum(), abs=1e-5)
    if kind in (Offsets, Jumps):
        assert statistics[1:].sum() == pytest.approx(joint[:, 1:].sum() / joint[0].sum(), abs=1e-4)


@pytest.mark.parametrize("name", ["ibm1", "ibm2", "diagonal", "hmm", "joint-hmm"])
@pytest.mark.parametrize("direction", ["forward", "reverse"])
def test_a_cipher_is_solved(name, direction):
    gold = cipher(300)
    text = ParallelText.of([*gold.pairs, ([], [])])
    aligner = fit_counts(NAMED_ALIGNERS[name], text, direction)
    links = links_of(text, aligner.choose(text, direction), direction).by_pair()
    assert links == [*(sorted(each.sure) for each in gold.annotations), []]


@pytest.mark.parametrize("name", ["diagonal", "joint-hmm"])
def test_threads_change_nothing_and_chunks_only_rounding(name, monkeypatch):
    text = ParallelText.of(cipher(200).pairs)
    one, three = (
        probabilities(fit_counts(NAMED_ALIGNERS[name], text, "forward", threads)) for threads in (1, 3)
    )
    assert one == three
    monkeypatch.setattr(tables.TranslationTable, "chunk_cells", lambda _: 500)
    assert probabilities(fit_counts(NAMED_ALIGNERS[name], text, "forward")) == pytest.approx(one, abs=1e-5)


@pytest.mark.parametrize(("m", "n"), [(1, 2), (7, 3), (8, 9), (16, 5), (120, 130)])
def test_long_sentences_running_sums_equal_the_transition_matrix(monkeypatch, m, n):
    random, prior = np.random.default_rng(m), Jumps(NULL_PROBABILITY)
    prior.parameters = prior.parameters * random.uniform(0.5, 2, prior.parameters.shape)
    scores = (random.uniform(0.1, 1, n * (m + 1)) ** 9).astype(np.float32)
    found = []
    for longest in (0, 1000):
        monkeypatch.setattr("latentext.align.counts.priors.LONG", longest)
        cells = scores.copy()
        statistics = prior.posteriors(Chunk(ParallelText.of([(["a"] * m, ["b"] * n)]), 0, 1), cells, 1)
        found.append(np.concatenate([statistics, cells]))
    np.testing.assert_allclose(*found, rtol=1e-4, atol=1e-6)


def test_the_start_for_large_text_equals_that_with_full_tables(monkeypatch):
    pairs = [(source + source[:1], ["de", *target[1:]]) for source, target in cipher(60).pairs]
    text = ParallelText.of([*pairs, ([], [])])
    settings = CountSettings(kind="hmm", agreement=True, ibm1_iterations=4, iterations=1)
    full = fit_counts(settings, text, "union")
    monkeypatch.setattr("latentext.align.counts.aligner.MANY_CELLS", 0)
    lean, threaded = (fit_counts(settings, text, "union", threads) for threads in (1, 3))
    assert [row["loss"] for row in lean.history] == pytest.approx(
        [row["loss"] for row in full.history], abs=1e-4
    )
    wanted = probabilities(full)
    assert dict.fromkeys(wanted, 0) | probabilities(lean) == pytest.approx(wanted, abs=1e-4)
    assert probabilities(threaded) == probabilities(lean)


def test_a_table_without_entries_gains_those_that_are_linked():
    text = ParallelText.of([(source + source[:1], target) for source, target in cipher(40).pairs])
    full, bare = (fit_counts(NAMED_ALIGNERS["hmm"], text, "forward") for _ in range(2))
    full.ways["forward"].table.probabilities[:] = tables.FLOOR
    nothing = np.zeros(0, np.int64)
    bare.ways["forward"].table = tables.TranslationTable.of_entries(
        [(nothing, nothing, nothing)], text.target.types
    )
    for aligner in (full, bare):
        aligner.iterate(text, learn_prior=False)
    wanted = probabilities(full)
    assert dict.fromkeys(wanted, 0) | probabilities(bare) == pytest.approx(wanted, abs=1e-5)


def test_training_on_large_text_resumes_to_the_same_tables(monkeypatch):
    class Stopping:
        """A checkpoint that ends the first run after one step, and hands its state to the second."""

        stored = None

        def load(self):
            return self.stored

        def after_step(self, state):
            if self.stored is None:
                self.stored = copy.deepcopy(state())
                raise InterruptedError

    monkeypatch.setattr("latentext.align.counts.aligner.MANY_CELLS", 0)
    text = ParallelText.of([(source, ["de", *target[1:]]) for source, target in cipher(60).pairs])
    whole, checkpoint = fit_counts(NAMED_ALIGNERS["joint-hmm"], text, "union"), Stopping()
    monkeypatch.setattr("latentext.align.counts.aligner.Checkpoint", lambda _: nullcontext(checkpoint))
    with pytest.raises(InterruptedError):
        fit_counts(NAMED_ALIGNERS["joint-hmm"], text, "union")
    resumed = fit_counts(NAMED_ALIGNERS["joint-hmm"], text, "union")
    assert probabilities(resumed) == probabilities(whole) and resumed.history == whole.history
