"""An autoencoder in the training loop: its batches, validation and rates. Its loss is in its own file."""

from collections.abc import Sequence
from typing import Any

from latentext.training.batches import Batch
from latentext.training.objective import Objective
from latentext.vae.fast.features import FeatureCache
from latentext.vae.lstm import Discriminator
from latentext.vae.network import Loss, Network
from latentext.vae.settings import (
    AaeSettings,
    LlamaVaeSettings,
    LstmSettings,
    ModelSettings,
    PretrainedVaeSettings,
)

VALIDATION_BATCH = 64
ADAPTER_RATE_SHARE = 0.4
STEPS_TO_FIND_Z, LSTM_STEPS_TO_FIND_Z = 100, 250
"""Every model starts out ignoring z. A healthy LSTM does so for about 150 steps."""
LATEST_FIRST_INSPECTION = 1000
LEAST_GAIN = 0.01
"""The share by which a wrong z must raise the loss of a model that uses its latent."""


class Reconstruction(Objective):
    def __init__(
        self,
        network: Network,
        sentences: Sequence[str],
        validation: Sequence[str],
        cache: FeatureCache | None,
    ) -> None:
        super().__init__()
        self.network, self.sentences, self.validation, self.cache = network, sentences, validation, cache
        self.discriminator = None
        if isinstance(network.settings, AaeSettings):
            self.discriminator = Discriminator(network.settings).to(network.device)

    def loss(self, batch: Batch, done: float) -> Loss:
        network, discriminator = self.network, self.discriminator
        network.enter_epoch(batch.epoch)
        texts = [self.sentences[row] for row in batch.rows]
        targets = network.decoder.tokenize(texts)
        with network.precision():
            result = network(texts, targets, self.cache[texts]) if self.cache else network(texts, targets)
        total, figures = discriminator.loss(result) if discriminator else network.loss(result, done)
        per_token = result.reconstruction.item() / sum(len(sentence) + 1 for sentence in targets)
        figures = {"loss": per_token, "kl": result.posterior.kl().sum(1).mean().item(), **figures}
        # Over the nominal batch size, so that the few sentences of a rare length weigh no more than others.
        return total / network.settings.training.batch_size, figures

    def validation_loss(self) -> float:
        """Per token, from the posterior's mean, as in Table 2."""
        return self._loss_per_token(self.validation)

    def validation_figures(self) -> dict[str, float]:
        return {"validation_loss_shuffled": self._loss_per_token(self.validation, shuffled=True)}

    def inspection_steps(self, steps: int, warmup_steps: int) -> set[int]:
        """Halfway, within the limits and after the warm-up; then at each doubling, and at the end."""
        least = LSTM_STEPS_TO_FIND_Z if isinstance(self.network.settings, LstmSettings) else STEPS_TO_FIND_Z
        first = max(min(steps // 2, LATEST_FIRST_INSPECTION), least, warmup_steps)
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
