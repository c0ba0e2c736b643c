import itertools
import math

import numpy as np
import pytest
import torch

from latentext.align.counts.hmm import MAX_JUMP
from latentext.align.embedalign.marginals import MAX_OFFSET
from latentext.align.embedalign.network import EmbedAlign, gaussian_kl
from latentext.align.embedalign.softmax import WordSoftmax
from latentext.align.links import links_of
from latentext.align.settings import EmbedAlignSettings
from latentext.data.readers.parallel import ParallelText
from latentext.metrics.aer import alignment_scores, link_counts
from latentext.vae.latent import Gaussian
from parallel_support import cipher, fit_small, small


def random_network(**changes):
    torch.manual_seed(0)
    network = EmbedAlign(small(**changes), 9, [7]).eval().requires_grad_(False)
    for weight in network.parameters():
        weight.normal_(std=0.4)
    return network


def full_softmax(layer, states):
    return (states @ layer.table.weight[:, :-1].T + layer.table.weight[:, -1]).softmax(dim=-1)


def enumerated(network, source, target):
    """p(target, each word's explanation), from the slides' equations. Explanation m + 1 is collocation."""
    translator, settings, m, n = network.translators[0], network.settings, len(source), len(target)
    emissions = full_softmax(translator.words, network.encode(torch.tensor([source])).mean[0])
    joint = np.zeros((n, m + 2))
    for path in itertools.product(range(m + 1 + settings.gate), repeat=n):
        probability, last = 1.0, 0
        for j, (i, word) in enumerate(zip(path, target, strict=True)):
            if settings.gate:
                previous = translator.previous.weight[[0, *target][j]].tanh()
                gate = translator.gate(previous).sigmoid().item()
                probability *= (
                    (1 - gate) * full_softmax(translator.collocations, previous)[word] if i > m else gate
                )
            if i > m:
                continue
            if settings.prior == "uniform":
                prior = 1 / (m + 1)
            elif settings.prior == "jump":
                events = [-1, *(k - (j + 1) * m // n + MAX_OFFSET for k in range(1, m + 1))]
                prior = translator.prior.logits.weight[events, 0].softmax(dim=0)[i]
            else:
                null = translator.prior.null_logit.sigmoid()
                jumps = translator.prior.logits.weight[[k - last + MAX_JUMP for k in range(1, m + 1)], 0]
                prior = (1 - null) * jumps.softmax(dim=0)[i - 1] if i else null
            probability, last = probability * prior * emissions[i, word], i or last
        joint[range(n), path] += float(probability)
    return joint


@pytest.mark.parametrize("prior", ["uniform", "jump", "hmm"])
@pytest.mark.parametrize("gate", [False, True])
def test_the_marginal_and_posteriors_equal_enumeration(prior, gate):
    network, sources, targets = (
        random_network(prior=prior, gate=gate),
        [[2, 5, 3], [8, 2, 2]],
        [[4, 2, 6], [3, 5]],
    )
    source, target, translator = (
        torch.tensor(sources),
        torch.tensor([targets[0], [*targets[1], 0]]),
        network.translators[0],
    )
    likelihoods = translator(network.encode(source).mean, target)
    posteriors = network.link_posteriors(source, target).numpy()
    for row in range(2):
        joint = enumerated(network, sources[row], targets[row])
        assert likelihoods[row].item() == pytest.approx(math.log(joint[0].sum()), abs=1e-4)
        assert posteriors[row, : len(joint), 1:] == pytest.approx(joint[:, 1:-1] / joint[0].sum(), abs=1e-5)


@torch.no_grad()
def test_the_sampled_softmax_approaches_the_full_one():
    torch.manual_seed(0)
    layer, states, words = WordSoftmax(500, 8), torch.randn(6, 8), torch.tensor([3, 3, 7, 90, 12, 499])
    layer.table.weight.normal_(std=0.3)
    exact = full_softmax(layer, states)[range(6), words].log()
    errors = [
        torch.stack([layer.support(words, classes).own_words(states) - exact for _ in range(50)]).abs().mean()
        for classes in (15, 60, 250, 500)
    ]
    assert errors == sorted(errors, reverse=True) and errors[-1] < 1e-5
    # Its normaliser is unbiased.
    draws = torch.stack([layer.support(words, 30).normaliser(states).exp() for _ in range(1000)])
    assert draws.mean(dim=0) == pytest.approx(layer.support(words).normaliser(states).exp(), rel=0.04)
    assert [len(layer.support(words, 4, least).biases) for least in (0, 10)] == [5, 15]


def test_the_divergence_equals_torchs():
    torch.manual_seed(0)
    first, second = (Gaussian(*torch.randn(2, 4, 5)) for _ in range(2))
    normals = [
        torch.distributions.Normal(each.mean, (each.log_variance / 2).exp()) for each in (first, second)
    ]
    expected = torch.distributions.kl_divergence(*normals)
    assert gaussian_kl(first, second) == pytest.approx(expected, abs=1e-4)


def error_rate(model, mark="t"):
    gold = cipher(50, 2, mark)
    text = ParallelText.of(gold.pairs)
    links = links_of(text, model.choose(text), "forward").by_pair()
    return alignment_scores(link_counts(links, gold.annotations))["aer"]


@pytest.mark.parametrize(
    "changes",
    [
        {"inference": "bow", "table_learning_rate": None, "support": None},
        {"support": 20, "min_negatives": 2},
        {"prior": "jump", "gate": True, "sentence_latent": True},
        {"prior": "hmm"},
    ],
)
def test_a_cipher_is_learnt(changes):
    assert error_rate(fit_small(**changes).model) < 15


def test_one_encoder_learns_two_languages():
    model = fit_small(marks=("t", "u"), inference="bow").model
    assert error_rate(model) < 5
    model.language = 1
    assert error_rate(model, "u") < 5


def test_the_seed_decides_and_validation_trains_nothing():
    def weights(seed, validations):
        training = {"epochs": 1, "batch_size": 20, "validations": validations}
        fitted = fit_small(seed=seed, training=training, gate=True, sentence_latent=True)
        return torch.cat([weight.flatten() for weight in fitted.model.network.parameters()])

    assert torch.equal(weights(0, 1), weights(0, 5)) and not torch.equal(weights(0, 1), weights(1, 1))


def test_the_kl_weight_rises_over_the_run_and_the_source_alone_can_be_modelled():
    fitted = fit_small(translate=False, kl_weight=1, kl_ramp=0.5)
    weights = [step["kl_weight"] for step in fitted.history]
    assert weights[0] == 0 and weights[len(weights) // 4] == pytest.approx(0.5, abs=0.05) and weights[-1] == 1
    assert not fitted.model.network.translators and fitted.best_aligning is None


def test_an_orthogonal_start_spreads_the_means_over_more_directions():
    def directions(**changes):
        torch.manual_seed(0)
        network = EmbedAlign(EmbedAlignSettings(**changes), 1000, [])
        means = network.encode(torch.arange(1000).view(100, 10)).mean.flatten(0, 1).detach()
        variances = torch.linalg.svdvals(means - means.mean(dim=0)).square()
        return variances.sum().square() / variances.square().sum()

    assert directions(orthogonal_start=True) > 2 * directions()
