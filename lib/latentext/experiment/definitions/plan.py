"""Which flows the config asks for. The Snakefile imports this, so it imports nothing heavy."""

from typing import TYPE_CHECKING

from latentext.errors import LatentextError
from latentext.storage.schema import suggestion
from latentext.vae.settings import PretrainedVaeSettings

if TYPE_CHECKING:
    from latentext.experiment.config import Config

TRAINED_ON = {"table8": ("train",), "table9": ("train", "validation", "test")}


def starting_corpus(config: "Config") -> str:
    wikipedia = (name for name, corpus in config.corpora.items() if corpus.dataset == "wikipedia")
    name = config.definitions.corpus or next(wikipedia, next(iter(config.corpora)))
    if name not in config.corpora:
        hint = suggestion(name, list(config.corpora))
        raise LatentextError(f"config: definitions.corpus: '{name}' is not among the corpora; {hint}")
    return name


def context_model(config: "Config", dictionary: str) -> str:
    """Word vectors from an autoencoder's own encoder would make the mapping too easy."""
    model = str(config.definitions.dictionaries[dictionary].context_model)
    for name, settings in config.models.items():
        if isinstance(settings, PretrainedVaeSettings) and _bare(settings.encoder) == _bare(model):
            raise LatentextError(
                f"config: definitions.dictionaries.{dictionary}.context_model: '{model}' is the encoder of "
                f"'{name}'; choose another model"
            )
    return model


def _bare(model: str) -> str:
    return model.partition("@")[0].rstrip("/").rpartition("/")[2]


def starting_runs(config: "Config") -> list[str]:
    beta = config.definitions.beta
    runs = [
        name
        for name in config.run_names([beta])
        if isinstance(config.runs[name].settings, PretrainedVaeSettings)
    ]
    if not runs:
        raise LatentextError(
            f"config: definitions.beta: no LlaMaVAE or Optimus has beta {beta}; add it to `betas`"
        )
    return runs
