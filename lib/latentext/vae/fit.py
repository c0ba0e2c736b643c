"""Trains an autoencoder, afresh or from another one."""

import itertools
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from latentext.errors import LatentextError
from latentext.storage.backbones import Backbone
from latentext.training.batches import plan_batches
from latentext.training.devices import training_dtype
from latentext.training.loop import train
from latentext.training.settings import TrainingSettings
from latentext.vae.compute import ComputeMeter
from latentext.vae.description import Blueprint, TrainingRecord, read_description
from latentext.vae.fast.features import FeatureCache
from latentext.vae.fast.lower_layers import remembered_lower_layers
from latentext.vae.fast.sampled_softmax import Sampler
from latentext.vae.fast.training import speed_up
from latentext.vae.folder import read_network
from latentext.vae.kinds import build_network
from latentext.vae.lstm import commonest_words
from latentext.vae.network import Network
from latentext.vae.objectives import Reconstruction
from latentext.vae.readability import refuse_unreadable_corpus
from latentext.vae.settings import (
    LlamaVaeSettings,
    LstmSettings,
    ModelSettings,
    PretrainedVaeSettings,
    require_trainable,
)
from latentext.vae.style_prefix import choose_prefix

WHITENING_SENTENCES = 4096
COUNTED_SENTENCES = 20_000


@dataclass(frozen=True)
class Trained:
    network: Network
    record: TrainingRecord
    history: list[dict[str, float]]


@dataclass(frozen=True)
class Fitting:
    """What one training works with."""

    name: str
    corpus: str
    sentences: list[str]
    validation: list[str]
    seed: int
    device: torch.device
    published: bool = False
    """The sentences are a public dataset's, so the model may keep some as its style prefix."""


def fit_new(settings: ModelSettings, backbones: dict[str, Backbone], run: Fitting) -> Trained:
    return fit_network(new_network(settings, backbones, run), settings.training, run)


def new_network(settings: ModelSettings, backbones: dict[str, Backbone], run: Fitting) -> Network:
    torch.manual_seed(run.seed)
    blueprint = Blueprint(settings, backbones)
    if isinstance(settings, LstmSettings):
        blueprint = replace(blueprint, vocabulary=commonest_words(run.sentences, settings.vocabulary_size))
    elif isinstance(settings, LlamaVaeSettings):
        blueprint = replace(
            blueprint, style_prefix=choose_prefix(run.sentences, settings.style_prefix, run.published)
        )
    network = build_network(blueprint, run.device, training_dtype(run.device))
    network.initialise()
    return network


def fit_further(folder: Path, settings: ModelSettings, run: Fitting) -> Trained:
    """Go on from a saved model under `settings`, which must describe the same network.

    With `settings.continuation`, its budget applies and the run resumes the corpus where that model
    stopped. Otherwise this fine-tunes on other text with the budget in `settings.training`.
    """
    torch.manual_seed(run.seed + 1)
    description = read_description(folder)
    blueprint = replace(description.blueprint, settings=settings)
    if blueprint.private_prefix:
        prefix = choose_prefix(run.sentences, len(blueprint.style_prefix), run.published)
        blueprint = replace(blueprint, style_prefix=prefix, private_prefix=False)
    network = read_network(folder, blueprint, run.device, training_dtype(run.device))
    training, skip = settings.training, 0
    if isinstance(settings, PretrainedVaeSettings) and settings.continuation:
        training = training.model_copy(update={"sentences": settings.continuation.sentences})
        skip = description.training.sentences_seen
    return fit_network(network, training, run, description.training, skip)


def fit_network(
    network: Network,
    training: TrainingSettings,
    run: Fitting,
    earlier: TrainingRecord | None = None,
    skip: int = 0,
) -> Trained:
    require_trainable(network.settings, run.name)
    refuse_unreadable_corpus(network.encoder, run.sentences, run.name)
    encoder_lengths = network.encoder.lengths(run.sentences)
    fitting = network.fits(run.sentences, encoder_lengths)
    sentences = list(itertools.compress(run.sentences, fitting))
    validation = run.validation[: network.settings.validation_sentences]
    validation = list(itertools.compress(validation, network.fits(validation)))
    if not sentences or (training.validations and not validation):
        split = "validation" if sentences else "training"
        raise LatentextError(
            f"{run.name}: no {split} sentence is within {network.settings.max_tokens} tokens; "
            "raise max_tokens"
        )
    # The decoders take any mix of lengths without padding; an encoder that trains needs equal ones.
    lengths = None if network.frozen_encoder else list(itertools.compress(encoder_lengths, fitting))
    batches = plan_batches(len(sentences), training, run.seed, lengths, skip)
    rows = np.concatenate([batch.rows for batch in batches])

    meter = ComputeMeter(network)
    speed_up(network)
    if isinstance(network.settings, PretrainedVaeSettings) and (
        common := network.settings.sampled_vocabulary
    ):
        tokens = network.decoder.tokenize(sentences[:COUNTED_SENTENCES])
        network.decoder.narrow = Sampler(tokens, len(network.decoder.head()[0]), common).narrow
    cache = FeatureCache(network, (sentences[row] for row in rows)) if network.frozen_encoder else None
    objective = Reconstruction(network, sentences, validation, cache)
    if cache is not None:
        meter.add_encoding(list(cache.rows))
    if isinstance(network.settings, PretrainedVaeSettings) and network.settings.whiten and earlier is None:
        if cache is None:
            sample = np.random.default_rng(run.seed).permutation(rows)[:WHITENING_SENTENCES]
            cache = FeatureCache(network, (sentences[row] for row in sample))
            meter.add_encoding(list(cache.rows))
        features = cache.features[: 8 * WHITENING_SENTENCES].to(run.device)
        network.latent.fit_whitening(features, network.settings.whitening_ridge)

    with remembered_lower_layers(network, sentences, rows) as remembered:
        history = train(objective, batches, training, run.name)
    meter.add_training(sentences, batches, remembered)
    encoder, decoder = network.backbone_names()
    record = TrainingRecord(
        corpus=run.corpus,
        encoder=encoder,
        decoder=decoder,
        seed=run.seed,
        precision=str(network.dtype).removeprefix("torch."),
        sentences_seen=len(rows) + (earlier.sentences_seen if earlier else 0),
        tokens_seen=meter.tokens + (earlier.tokens_seen if earlier else 0),
        flops=meter.flops + (earlier.flops if earlier else 0),
        sentences_too_long=len(run.sentences) - len(sentences),
    )
    return Trained(network, record, history)
