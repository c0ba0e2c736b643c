"""What each kind of autoencoder minimises."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional

from latentext.training.batches import Batch
from latentext.training.objective import Objective
from latentext.vae.fast.features import FeatureCache
from latentext.vae.fast.sampled_softmax import Sampler
from latentext.vae.latent import Gaussian, cyclical_beta, thresholded_kl
from latentext.vae.lstm import LstmAutoencoder
from latentext.vae.network import Network
from latentext.vae.settings import (
    AaeSettings,
    BetaVaeSettings,
    LlamaVaeSettings,
    ModelSettings,
    PretrainedVaeSettings,
)

VALIDATION_BATCH = 64
COUNTED_SENTENCES = 20_000
ADAPTER_RATE_SHARE = 0.4
LATEST_FIRST_INSPECTION = 1000
LEAST_GAIN = 0.01
"""The share by which a wrong z must raise the loss of a model that uses its latent."""


class Reconstruction(Objective):
    """Cross-entropy summed over each sentence, from a sampled z, plus a penalty on the posterior."""

    steps_to_find_z = 250
    """Every model starts out ignoring z. A healthy LSTM does so for about 150 steps."""

    def __init__(
        self,
        network: Network,
        sentences: Sequence[str],
        validation: Sequence[str],
        cache: FeatureCache | None,
    ) -> None:
        super().__init__()
        self.network, self.sentences, self.validation, self.cache = network, sentences, validation, cache
        self.narrow_softmax = None
        settings = network.settings
        if isinstance(settings, PretrainedVaeSettings) and (common := settings.sampled_vocabulary):
            tokens = network.decoder.tokenize(sentences[:COUNTED_SENTENCES])
            self.narrow_softmax = Sampler(tokens, len(network.decoder.head()[0]), common).narrow

    @abstractmethod
    def penalty(self, posterior: Gaussian, latents: Tensor, done: float) -> tuple[Tensor, dict[str, float]]:
        """Per sentence, with figures for the history."""

    def corrupt(self, texts: list[str]) -> list[str]:
        return texts

    def loss(self, batch: Batch, done: float) -> tuple[Tensor, dict[str, float]]:
        network = self.network
        network.enter_epoch(batch.epoch)
        texts = [self.sentences[row] for row in batch.rows]
        targets = network.decoder.tokenize(texts)
        tokens = sum(len(sentence) + 1 for sentence in targets)
        with network.precision():
            features = network.encoder(self.corrupt(texts)) if self.cache is None else self.cache[texts]
            posterior = network.posterior(texts, features)
            latents = posterior.sample()
            reconstruction, further_loss = network.decoder.training_losses(
                latents, targets, self.narrow_softmax
            )
        penalty, figures = self.penalty(posterior, latents, done)
        figures = {
            "loss": reconstruction.item() / tokens,
            "kl": posterior.kl().sum(1).mean().item(),
            **figures,
        }
        # Over the nominal batch size, so that the few sentences of a rare length weigh no more than others.
        return (reconstruction + further_loss + penalty.sum()) / network.settings.training.batch_size, figures

    def validation_loss(self) -> float:
        """Per token, from the posterior's mean, as in Table 2."""
        return self._loss_per_token(self.validation)

    def validation_figures(self) -> dict[str, float]:
        return {"validation_loss_shuffled": self._loss_per_token(self.validation, shuffled=True)}

    def inspection_steps(self, steps: int, warmup_steps: int) -> set[int]:
        """Halfway, within the limits and after the warm-up; then at each doubling, and at the end."""
        first = max(min(steps // 2, LATEST_FIRST_INSPECTION), self.steps_to_find_z, warmup_steps)
        doubled = (first << doublings for doublings in range(steps.bit_length()))
        return {step for step in doubled if step < steps - 1} | {steps}

    def warning(self) -> str | None:
        texts = list(dict.fromkeys(self.validation))[:VALIDATION_BATCH]
        if len(texts) < 2:
            return None
        own, wrong = self._loss_per_token(texts), self._loss_per_token(texts, shuffled=True)
        if wrong > own * (1 + LEAST_GAIN):
            return None
        return (
            f"the model ignores its latent so far. Its loss is {own:.2f} with a sentence's own z and "
            f"{wrong:.2f} with another's. See 'A model that ignores its latent' in docs/models.md"
        )

    def _loss_per_token(self, texts: Sequence[str], shuffled: bool = False) -> float:
        """With `shuffled`, each sentence gets the z of the one before it."""
        network = self.network
        total, tokens = 0.0, 0
        with network.precision():
            means = network.posterior(texts, network.encoder(texts)).mean.roll(int(shuffled), dims=0)
            for start in range(0, len(means), VALIDATION_BATCH):
                rows = slice(start, start + VALIDATION_BATCH)
                targets = network.decoder.tokenize(texts[rows])
                total += network.decoder.sentence_losses(means[rows], targets).sum().item()
                tokens += sum(len(sentence) + 1 for sentence in targets)
        return total / tokens

    def parameter_groups(self) -> list[dict[str, Any]]:
        groups: dict[str, dict[str, Any]] = {}
        rates = _learning_rates(self.network.settings)
        for name, parameter in self.named_parameters():
            if parameter.requires_grad:
                part = max(filter(name.startswith, rates), key=len)
                groups.setdefault(part, {"params": [], "lr": rates[part]})["params"].append(parameter)
        return list(groups.values())


def _learning_rates(settings: ModelSettings) -> dict[str, float]:
    """By how a parameter's name starts; the longest match counts. Each part is also clipped on its own."""
    usual = settings.training.learning_rate
    posterior = settings.posterior_learning_rate or usual
    rates = {"": usual, "discriminator.": usual}
    if isinstance(settings, PretrainedVaeSettings):
        rates["network.encoder."] = settings.encoder_learning_rate or usual
        rates["network.decoder.model."] = settings.decoder_learning_rate or usual
        rates["network.decoder.steering.shift."] = usual
        rates["network.decoder.steering.adapters."] = usual * ADAPTER_RATE_SHARE
        if isinstance(settings, LlamaVaeSettings) and settings.learnt_code:
            rates["network.decoder.word_code."] = settings.learnt_code.learning_rate
        if further := settings.continuation:
            rates = {part: rate * further.rate_scale for part, rate in rates.items()}
            posterior = further.posterior_learning_rate or posterior
            if further.noise_learning_rate:
                rates["network.latent.log_variance.bias"] = further.noise_learning_rate
    noise = rates.get("network.latent.log_variance.bias", posterior)
    return rates | {"network.latent.": posterior, "network.decoder.word_code.log_variance": noise}


class CyclicalElbo(Reconstruction):
    """LlaMaVAE and Optimus: beta * max(threshold, KL), with beta in cycles."""

    steps_to_find_z = 100

    def penalty(self, posterior: Gaussian, latents: Tensor, done: float) -> tuple[Tensor, dict[str, float]]:
        settings = self.network.settings
        assert isinstance(settings, PretrainedVaeSettings)
        beta = cyclical_beta(
            done, settings.beta, settings.beta_cycles, settings.beta_hold, settings.beta_ramp
        )
        return beta * thresholded_kl(posterior.kl(), settings.kl_threshold, settings.kl_threshold_on), {
            "beta": beta
        }


class BetaElbo(Reconstruction):
    def penalty(self, posterior: Gaussian, latents: Tensor, done: float) -> tuple[Tensor, dict[str, float]]:
        settings = self.network.settings
        assert isinstance(settings, BetaVaeSettings)
        beta = cyclical_beta(done, settings.beta, cycles=1, hold=0.0, ramp=settings.beta_ramp)
        return beta * posterior.kl().sum(dim=1), {"beta": beta}


class Adversarial(Reconstruction):
    """AAE, LAAE and DAAE. The discriminator's own loss rides along, with gradients for it alone.

    Adam treats each weight separately, so this equals giving the discriminator an optimiser of its own.
    """

    def __init__(
        self,
        network: Network,
        sentences: Sequence[str],
        validation: Sequence[str],
        cache: FeatureCache | None,
    ) -> None:
        super().__init__(network, sentences, validation, cache)
        assert isinstance(network.settings, AaeSettings)
        self.settings = network.settings
        width = self.settings.discriminator_size
        layers = nn.Linear(self.settings.latent_size, width), nn.ReLU(), nn.Linear(width, 1)
        self.discriminator = nn.Sequential(*layers).to(network.device)  # the logit of "drawn from the prior"

    def corrupt(self, texts: list[str]) -> list[str]:
        if not self.settings.word_dropout:
            return texts
        assert isinstance(self.network, LstmAutoencoder)
        corrupted, vocabulary = [], self.network.encoder.embedding
        for words in map(vocabulary.split, texts):
            kept = (torch.rand(len(words)) >= self.settings.word_dropout).tolist()
            corrupted.append(vocabulary.join(word for word, keep in zip(words, kept, strict=True) if keep))
        return corrupted

    def penalty(self, posterior: Gaussian, latents: Tensor, done: float) -> tuple[Tensor, dict[str, float]]:
        fixed = {name: weight.detach() for name, weight in self.discriminator.named_parameters()}
        fooling = functional.softplus(-functional_call(self.discriminator, fixed, latents))[:, 0]
        on_prior, on_posterior = (
            self.discriminator(torch.randn_like(latents)),
            self.discriminator(latents.detach()),
        )
        telling = (functional.softplus(-on_prior) + functional.softplus(on_posterior))[:, 0]
        noise = self.settings.log_variance_weight * posterior.log_variance.abs().sum(dim=1)
        figures = {"adversarial": fooling.mean().item(), "discriminator": telling.mean().item()}
        return self.settings.adversarial_weight * fooling + noise + telling, figures


def objective_class(network: Network) -> type[Reconstruction]:
    if isinstance(network.settings, PretrainedVaeSettings):
        return CyclicalElbo
    return BetaElbo if isinstance(network.settings, BetaVaeSettings) else Adversarial
