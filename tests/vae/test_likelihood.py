"""The importance-weighted likelihood against an integral on a grid, and the watch on a latent's use."""

import numpy as np
import pytest
import torch
from scipy.special import logsumexp
from scipy.stats import norm

from latentext.evaluation.reconstruction.outputs import Reconstructions, reconstruct
from latentext.interfaces import Posterior
from latentext.report.tables.table2 import likelihood_columns
from latentext.vae import objectives
from latentext.vae.inference import TrainedAutoencoder
from latentext.vae.likelihood import kl_from_prior, log_likelihoods
from training_support import SENTENCES, fit, save


@pytest.fixture(scope="module")
def line_model(tmp_path_factory):
    """Its latent has one dimension, so that p(x) can be integrated."""
    trained = fit("betavae", steps=40, latent_size=1, beta=0.5, initial_log_variance=-1)
    return TrainedAutoencoder(save(trained, tmp_path_factory.mktemp("line")))


def test_the_estimate_rises_from_the_elbo_to_the_integral(line_model):
    grid, width = np.linspace(-8, 8, 801, retstep=True)
    losses = np.array([line_model.score([text] * len(grid), grid[:, None]).loss for text in SENTENCES])
    exact = logsumexp(norm.logpdf(grid) - losses, axis=1) + np.log(width)
    mean, log_variance = line_model.posterior(SENTENCES)
    posterior = Posterior(mean + 0.5, log_variance + 0.5)  # a poor one, whose ELBO is well below the truth
    densities = norm.pdf(grid, posterior.mean, np.exp(posterior.log_variance / 2))
    elbo = -(densities * losses).sum(axis=1) * width - kl_from_prior(posterior)
    assert (exact - elbo).mean() > 0.15  # or the two could not be told apart

    assert log_likelihoods(line_model, SENTENCES, posterior, 2000, 0) == pytest.approx(exact, abs=0.08)
    repeated = Posterior(*(np.tile(part, (1000, 1)) for part in posterior))
    single = log_likelihoods(line_model, SENTENCES * 1000, repeated, 1, 0)
    assert single.mean() == pytest.approx(elbo.mean(), abs=0.05)


def test_table_2s_record_has_the_estimate_and_is_otherwise_the_same(line_model):
    plain, weighted = (reconstruct(line_model, SENTENCES, 0, importance_samples=count) for count in (0, 7))
    expected = log_likelihoods(line_model, SENTENCES, line_model.posterior(SENTENCES), 7, 0)
    assert vars(weighted) == vars(plain) | {"log_likelihood": expected.tolist(), "importance_samples": 7}


def test_validation_also_scores_each_sentence_with_its_neighbours_z(tmp_path):
    trained = fit("aae", steps=40)
    model = TrainedAutoencoder(save(trained, tmp_path))
    loss, tokens = model.score(SENTENCES, model.encode(SENTENCES[-1:] + SENTENCES[:-1]))
    rounding = 1e-6 if trained.record.precision == "float32" else 0.01  # validation runs as training does
    assert trained.history[-1]["validation_loss_shuffled"] == pytest.approx(
        loss.sum() / tokens.sum(), rounding
    )


def test_a_collapsed_model_is_reported_before_its_one_validation(capsys):
    fit("betavae", steps=90, beta=50, posterior_learning_rate=0.03)  # 3 lengths, so 270 batches
    early, last = (line for line in capsys.readouterr().err.splitlines() if "warning" in line)
    assert early.startswith("test: warning at step 250 of 270: the model ignores its latent")
    assert last.startswith("test: warning at step 270 of 270")


@pytest.mark.parametrize("kind", ["daae", "llamavae"])
def test_watching_a_healthy_run_says_nothing_and_changes_nothing(tiny, monkeypatch, capsys, kind):
    parts = {"encoder": tiny("sentence-t5"), "decoder": tiny("llama")} if kind == "llamavae" else {}
    changes = {"whiten": True} if parts else {}

    # In the first validations, z does not matter yet. The first inspection is in the middle of the run.
    monkeypatch.setattr(objectives, "STEPS_TO_FIND_Z", 40)
    monkeypatch.setattr(objectives, "LSTM_STEPS_TO_FIND_Z", 100)

    def run():
        trained = fit(kind, parts, 20 if parts else 40, training={"validations": 10}, **changes)
        return trained.network.trained_tensors(), torch.get_rng_state()

    watched = run()
    assert "warning" not in capsys.readouterr().err
    monkeypatch.setattr(objectives.Reconstruction, "inspection_steps", lambda *_: set())
    monkeypatch.setattr(objectives.Reconstruction, "validation_figures", lambda _: {})
    torch.testing.assert_close(watched, run(), rtol=0, atol=0)


def test_table_2s_perplexity_is_per_token_and_never_overflows():
    def columns(*log_likelihood):
        return likelihood_columns(
            Reconstructions([], [], [1, 3], [], [], [], 0, 0, 0, log_likelihood=log_likelihood), 0
        )

    assert columns(np.log(1 / 7), np.log(1 / 7**3))["iw_perplexity"] == pytest.approx(7)
    assert columns(-1000, -3000)["iw_perplexity"] is None and columns(-1000, -3000)["iw_loss"] == 1000
