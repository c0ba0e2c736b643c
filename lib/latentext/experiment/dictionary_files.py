"""Which files the jobs of Tables 8 and 9 read."""

from latentext.errors import LatentextError
from latentext.experiment.config import Config
from latentext.experiment.paths import Paths
from latentext.report.fidelity import short_name
from latentext.vae.settings import PretrainedVaeSettings


def sources(paths: Paths, dictionary: str) -> dict[str, str]:
    """By the roles that `build_dictionary` knows."""
    settings = paths.config.definitions.dictionaries[dictionary]
    key = f"definitions.dictionaries.{dictionary}"
    found = {"dataset": paths.dataset(settings.dataset)} if settings.dataset else {}
    for role, name in (("train", "path"), ("test", "test_path")):
        if written := dict(settings)[name]:
            found[role] = paths.own(f"{key}.{name}", written)
    for kind, written in settings.vector_files.items():
        found[f"vectors.{kind}"] = paths.own(f"{key}.vector_files.{kind}", written)
    if settings.dataset == "wordnet":
        found["seen"] = paths.split(paths.config.definitions_corpus, "train")
        if "contextual" in settings.kinds:
            _require_other_encoder(paths.config, f"{key}.context_model", str(settings.context_model))
            found["context_model"] = paths.backbone(str(settings.context_model))
    return found


def _require_other_encoder(config: Config, key: str, model: str) -> None:
    """Word vectors from an autoencoder's own encoder would make the mapping too easy."""
    for name, settings in config.models.items():
        if isinstance(settings, PretrainedVaeSettings) and short_name(settings.encoder) == short_name(model):
            raise LatentextError(f"config: {key}: '{model}' is the encoder of '{name}'; choose another model")


def starting_runs(config: Config) -> list[str]:
    beta = config.definitions.beta
    runs = [
        run
        for run in config.scored_runs(config.definitions_corpus, [beta])
        if isinstance(config.runs[run].settings, PretrainedVaeSettings)
    ]
    if not runs:
        raise LatentextError(
            f"config: definitions.beta: no LlaMaVAE or Optimus has beta {beta}; add it to `betas`"
        )
    return runs


def flows(paths: Paths, dictionary: str, table: str, file: str, runs: list[str] | None = None) -> list[str]:
    """This file of each flow of the table, over all its autoencoders unless `runs` names some."""
    settings = paths.config.definitions
    return [
        paths.result(f"flows/{dictionary}/{run}/{flow}/{kind}/{table}/{file}")
        for run in runs or starting_runs(paths.config)
        for flow, entry in settings.flows.items()
        if table in entry.tables
        for kind in settings.dictionaries[dictionary].kinds
    ]
