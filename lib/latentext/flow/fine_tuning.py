"""Adapts an autoencoder to a dictionary's training glosses, and computes every gloss's posterior once."""

from pathlib import Path

import torch

from latentext.data.dictionary import Dictionary
from latentext.errors import LatentextError
from latentext.flow.settings import FineTuning
from latentext.storage.files import write_arrays
from latentext.training.distributed import process_rank
from latentext.vae.description import read_description
from latentext.vae.fit import Fitting, fit_further
from latentext.vae.folder import untrained_encoder, write_network
from latentext.vae.inference import TrainedAutoencoder
from latentext.vae.settings import PretrainedVaeSettings


def fine_tune(
    start: Path,
    dictionary: Dictionary,
    name: str,
    budget: FineTuning,
    posteriors: Path,
    seed: int,
    device: torch.device,
) -> list[dict[str, float]]:
    """The new model's folder is the one that `posteriors` is in. Returns the history."""
    settings = read_description(start).blueprint.settings
    assert isinstance(settings, PretrainedVaeSettings)
    _refuse_long_glosses(start, dictionary, name)
    training = settings.training.model_copy(
        update={
            "sentences": budget.sentences,
            "epochs": budget.epochs,
            "learning_rate": settings.training.learning_rate * budget.rate_scale,
        }
    )
    rates = {
        key: rate * budget.rate_scale
        for key in ("encoder_learning_rate", "decoder_learning_rate", "posterior_learning_rate")
        if (rate := dict(settings)[key])
    }
    if code := dict(settings).get("learnt_code"):
        rates["learnt_code"] = code.model_copy(
            update={"learning_rate": code.learning_rate * budget.rate_scale}
        )
    settings = settings.model_copy(update={"training": training, "continuation": None, **rates})
    folder = posteriors.parent
    run = Fitting(
        f"{name}/{folder.name}",
        name,
        dictionary.glosses("train"),
        dictionary.glosses("validation"),
        seed,
        device,
    )
    trained = fit_further(start, settings, run)
    history = trained.history
    if process_rank():
        return history
    write_network(folder, trained.network, trained.record)
    del trained  # before the decoder is loaded a second time
    posterior = TrainedAutoencoder(folder, str(device)).posterior(
        [entry.gloss for entry in dictionary.entries]
    )
    write_arrays(posteriors, posterior._asdict())
    return history


def _refuse_long_glosses(start: Path, dictionary: Dictionary, name: str) -> None:
    """Before training, since every gloss has to be encoded afterwards."""
    encoder = untrained_encoder(read_description(start).blueprint, torch.device("cpu"))
    lengths = encoder.lengths([entry.gloss for entry in dictionary.entries])
    for entry, length in zip(dictionary.entries, lengths, strict=True):
        if length > encoder.max_tokens:
            raise LatentextError(
                f"dictionary '{name}', entry {entry.id}: {length:,} tokens, and the encoder of "
                f"{start.name} takes {encoder.max_tokens}; drop such glosses with its max_words"
            )
