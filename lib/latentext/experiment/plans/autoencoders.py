"""The training of autoencoders, their reconstructions, and Table 2."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from latentext.errors import LatentextError
from latentext.experiment.config import Config
from latentext.experiment.plans.data import backbone_file, build_corpus
from latentext.experiment.steps import Kind, Project, Work, step, table
from latentext.vae.description import DESCRIPTION_FILE, require_same_network
from latentext.vae.settings import LlamaVaeSettings, ModelSettings, PretrainedVaeSettings


def corpora_and_runs(config: Config) -> dict[str, Iterable[str]]:
    return {"corpus": config.corpora, "run": config.runs}


model_step = partial(step, choices=corpora_and_runs, runs_model=True)


def model_file(project: Project, corpus: str, run: str) -> str:
    """model.json holds the weights' hash, so it stands for the whole folder."""
    return project.file(train_autoencoder, corpus=corpus, run=run)


def processes(config: Config, run: str) -> int:
    """An LSTM is too small to gain from several."""
    return config.processes if isinstance(config.runs[run].settings, PretrainedVaeSettings) else 1


@model_step(
    Kind.TRAIN,
    {
        "description": "models/{corpus}/{run}/model.json",
        "weights": "models/{corpus}/{run}/weights.safetensors",
        "history": "models/{corpus}/{run}/history.csv",
    },
    "train/{corpus}/{run}",
)
def train_autoencoder(project: Project, corpus: str, run: str) -> Work:
    config = project.config
    settings, parent = config.runs[run].settings, config.runs[run].parent
    inputs = {split: project.file(build_corpus, split, corpus=corpus) for split in ("train", "validation")}
    if parent:
        inputs["parent"] = model_file(project, corpus, parent)
    elif settings.init_from:
        inputs["parent"] = _starting_model(project, config.runs[run].entry, settings)
    elif isinstance(settings, PretrainedVaeSettings):
        inputs["encoder"] = backbone_file(project, settings.encoder)
        inputs["decoder"] = backbone_file(project, settings.decoder)
    chosen = {"settings": settings, "seed": config.seed + config.runs[run].repeat}
    return Work(inputs, chosen, processes=processes(config, run), priority=_urgency(config, run))


def _starting_model(project: Project, entry: str, settings: ModelSettings) -> str:
    key, written = f"models.{entry}.init_from", str(settings.init_from).removesuffix(DESCRIPTION_FILE)
    file = str(project.own_file(key, str(Path(written, DESCRIPTION_FILE))))
    try:
        require_same_network(Path(file).parent, settings)
    except LatentextError as error:
        raise LatentextError(f"config: {key}: {error}") from None
    return file


def _urgency(config: Config, run: str) -> int:
    """First the model to try while the others train. Then those that begin the longest chains of jobs."""
    settings = config.runs[run].settings
    is_llamavae = isinstance(settings, LlamaVaeSettings)
    if isinstance(settings, LlamaVaeSettings) and settings.learnt_code and not config.runs[run].parent:
        return 5
    return (2 + 2 * is_llamavae) * any(other.parent == run for other in config.runs.values())


@model_step(
    Kind.SCORE,
    {"record": "reconstructions/{corpus}/{run}.json", "readable": "reconstructions/{corpus}/{run}.csv"},
    "reconstruct/{corpus}/{run}",
)
def reconstruct(project: Project, corpus: str, run: str) -> Work:
    settings = project.config.reconstruction
    test = project.file(build_corpus, settings.split, corpus=corpus)
    return Work(
        {"model": model_file(project, corpus, run), "test": test},
        {
            "sentences": settings.sentences,
            "sample_seed": project.config.seed if settings.sampled else None,
            "importance_samples": settings.importance_samples,
            "seed": project.config.seed,
        },
    )


@model_step(Kind.SCORE, {"scores": "scores/{corpus}/reconstruction.json"}, "score_reconstructions/{corpus}")
def score_reconstructions(project: Project, corpus: str) -> Work:
    """One job for all models of a corpus, because loading the scorers takes longer than using them."""
    settings, runs = project.config.reconstruction, sorted(project.config.scored_runs())
    return Work(
        {
            "records": [project.file(reconstruct, corpus=corpus, run=run) for run in runs],
            "cosine": backbone_file(project, settings.cosine_model),
            "bleurt": backbone_file(project, settings.bleurt.checkpoint, not settings.bleurt.required),
            "train": project.file(build_corpus, "train", corpus=corpus),
        },
        {"settings": settings.bleurt, "retrieval": settings.retrieval},
    )


@step(Kind.REPORT, {"path": "curves/{corpus}.png"}, "curves/{corpus}", corpora_and_runs)
def curves(project: Project, corpus: str) -> Work:
    runs = sorted(project.config.run_names())
    return Work(
        {"histories": [project.file(train_autoencoder, "history", corpus=corpus, run=r) for r in runs]}
    )


@step(Kind.REPORT, table("table2"), "table2")
def table2(project: Project) -> Work:
    config = project.config
    return Work(
        {
            "scores": [project.file(score_reconstructions, corpus=name) for name in config.corpora],
            "_curves": [project.file(curves, corpus=name) for name in config.corpora],
        },
        {"scale": config.scale, "seed": config.seed, "split": config.reconstruction.split},
    )


@step(Kind.REPORT, {"path": "bleu-by-kl.png"}, "kl_figure")
def kl_figure(project: Project) -> Work:
    return Work({"table2": project.file(table2)})


@step(Kind.REPORT, {"path": "validation-loss.png"}, "loss_figure")
def loss_figure(project: Project) -> Work:
    config = project.config
    fresh = [run for run in sorted(config.run_names()) if not config.runs[run].parent]
    return Work(
        {
            "histories": [
                project.file(train_autoencoder, "history", corpus=corpus, run=run)
                for corpus in config.corpora
                for run in fresh
                if isinstance(config.runs[run].settings, PretrainedVaeSettings)
            ]
        }
    )


def groups(project: Project) -> dict[str, list[str]]:
    return {"reconstruction": [*project.files(table2), project.file(kl_figure), project.file(loss_figure)]}
