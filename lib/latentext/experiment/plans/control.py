"""The table of control: every autoencoder moves sentences towards each attribute."""

from collections.abc import Iterable
from typing import Any

from latentext.experiment.config import Config
from latentext.experiment.plans.autoencoders import model_file
from latentext.experiment.plans.data import backbone_file, build_corpus, dataset_file
from latentext.experiment.plans.geometry import fluency_file
from latentext.experiment.steps import Kind, Project, Work, step, table


def _choices(config: Config) -> dict[str, Iterable[str]]:
    return {"corpus": config.corpora, "run": config.runs, "attribute": config.control.attributes}


@step(
    Kind.SCORE, {"record": "control/{corpus}/{attribute}.json"}, "attributes/{corpus}/{attribute}", _choices
)
def gather_attribute(project: Project, corpus: str, attribute: str) -> Work:
    control = project.config.control
    settings = control.attributes[attribute]
    inputs: dict[str, Any]
    if settings.dataset:
        inputs = {"datasets": [dataset_file(project, name) for name in ("yelp", "yelp-systems")]}
    elif settings.having:
        keys = {f"control.attributes.{attribute}.{key}": dict(settings)[key] for key in ("lacking", "having")}
        inputs = {"files": [project.own_file(*each) for each in keys.items()]}
    else:
        parts = ("record", "train", control.split)
        inputs = {"corpus": [project.file(build_corpus, part, corpus=corpus) for part in parts]}
    chosen = control.model_dump(include={"examples", "split"})
    chosen["sentences"] = settings.sentences or control.sentences
    return Work(inputs, {"settings": settings, **chosen, "seed": project.config.seed})


@step(
    Kind.SCORE,
    {
        "record": "control/{corpus}/{attribute}/{run}.json",
        "readable": "control/{corpus}/{attribute}/{run}.csv",
    },
    "steer/{corpus}/{attribute}/{run}",
    _choices,
    runs_model=True,
)
def steer(project: Project, corpus: str, attribute: str, run: str) -> Work:
    task = project.file(gather_attribute, corpus=corpus, attribute=attribute)
    chosen = project.config.control.model_dump(include={"shift_amount", "curve", "curve_sentences"})
    return Work({"model": model_file(project, corpus, run), "task": task}, {"settings": chosen})


@step(
    Kind.SCORE,
    {"scores": "scores/{corpus}/control/{attribute}.json"},
    "score_control/{corpus}/{attribute}",
    _choices,
    runs_model=True,
)
def score_control(project: Project, corpus: str, attribute: str) -> Work:
    config, place = project.config, {"corpus": corpus, "attribute": attribute}
    settings = config.control.attributes[attribute]
    return Work(
        {
            "task": project.file(gather_attribute, **place),
            "records": [project.file(steer, **place, run=run) for run in sorted(config.scored_runs())],
            "classifier": settings.classifier and backbone_file(project, settings.classifier),
            "fluency": fluency_file(project),
        },
        {"settings": settings, "curve_sentences": config.control.curve_sentences, "seed": config.seed},
    )


@step(
    Kind.REPORT,
    {**table("control"), "curve": "control-by-amount.csv", "figure": "control.png"},
    "control",
)
def control_table(project: Project) -> Work:
    config = project.config
    scores = [
        project.file(score_control, corpus=corpus, attribute=attribute)
        for corpus in config.corpora
        for attribute in config.control.attributes
    ]
    return Work({"scores": scores}, {"scale": config.scale, "split": config.control.split})
