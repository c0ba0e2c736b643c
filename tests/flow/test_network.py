import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from latentext.flow.fit import FlowLoss, Pairs, fit_flows
from latentext.flow.folder import TrainedFlow, write_flow
from latentext.flow.network import InvertibleNetwork, averaged, repeated
from latentext.flow.settings import InvertibleSettings
from latentext.flow.start import start_as
from latentext.interfaces import Posterior
from training_support import CPU

SIZES = st.integers(1, 12)


def settings(epochs=1, **changes):
    return InvertibleSettings(hidden_size=16, training={"epochs": epochs, "learning_rate": 0.003}, **changes)


def related_pairs(word_size, latent_size):
    random = np.random.default_rng(0)
    words = random.normal(2, 3, size=(160, word_size))
    means = np.tanh(words @ random.normal(size=(word_size, latent_size)) / 9)
    posterior = Posterior(np.float32(means), np.float32(random.normal(size=means.shape)))
    return Pairs(np.float32(words), posterior, np.arange(128), np.arange(128, 160))


@given(SIZES, SIZES)
def test_averaging_undoes_repeating(size, more):
    vectors = torch.arange(2.0 * size).reshape(2, size)
    assert repeated(vectors, size + more).tolist() == [
        np.resize(row, size + more).tolist() for row in vectors.numpy()
    ]
    torch.testing.assert_close(averaged(repeated(vectors, size + more), size), vectors)


@given(SIZES, SIZES, st.booleans())
def test_a_flow_can_start_as_any_linear_map(word_size, latent_size, reverse):
    torch.manual_seed(0)
    network = InvertibleNetwork(word_size, latent_size, settings(blocks=2, ridge_start=True))
    shape = (latent_size, word_size) if reverse else (word_size, latent_size)
    weight, bias, inputs = torch.randn(shape), torch.randn(shape[1]), torch.randn(5, shape[0])
    start_as(network, weight, bias, reverse)
    found = (network.words_of if reverse else network.latents_of)(inputs)
    torch.testing.assert_close(found, inputs @ weight + bias, atol=0.02, rtol=0)


@pytest.mark.parametrize(
    ("sizes", "changes"),
    [
        pytest.param((256, 768), {}, marks=pytest.mark.slow),
        ((20, 7), {"joint": True}),
        ((5, 16), {"ridge_start": True, "contrastive_weight": 1}),
    ],
    ids=str,
)
def test_twenty_blocks_invert_after_training_saving_and_loading(model_folder, tmp_path, sizes, changes):
    pairs, method = related_pairs(*sizes), settings(epochs=6, **changes)
    networks, history = fit_flows(pairs, method, 0, CPU, "test")
    for direction in {step["direction"] for step in history}:
        losses = [step["loss"] for step in history if step["direction"] == direction]
        assert np.mean(losses[-4:]) < np.mean(losses[:4])
    write_flow(tmp_path, networks, method, model_folder, "sgns", ["train"], ([], pairs.words[:0]))

    for direction in ("forward", "reverse"):
        for reverse_first in (True, False):
            network = TrainedFlow(tmp_path).networks[direction]
            assert len(network.blocks.module_list) == 3 * 20
            points = torch.randn(1 if reverse_first else 9, network.size, dtype=torch.float64)
            there, back = (network.reverse, network) if reverse_first else (network, network.reverse)
            assert (there(points) - points).abs().max() > 0.1
            assert (back(there(points)) - points).abs().max() < 1e-4
    before = networks["reverse"].words_of(torch.tensor(pairs.posterior.mean)).detach()
    np.testing.assert_allclose(TrainedFlow(tmp_path).words_of(pairs.posterior.mean), before, atol=1e-2)


def test_the_losses_are_those_of_algorithm_1():
    pairs, method = related_pairs(4, 12), settings()
    network = fit_flows(pairs, method, 0, CPU, "test")[0]["forward"]
    words, means, log_variances = (torch.tensor(part[128:]) for part in (pairs.words, *pairs.posterior))
    tripled = torch.cat([words] * 3, dim=1)
    expected = {
        "forward": (0.5 * (network(tripled) - means) ** 2 / log_variances.exp()).sum(dim=1).mean(),
        "reverse": torch.nn.functional.mse_loss(network.reverse(means), tripled),
    }
    for direction, loss in expected.items():
        found = FlowLoss(network, pairs, [direction], CPU).validation_loss()
        assert found == pytest.approx(loss.item(), rel=1e-5)
