"""Datasets, pretrained models, corpora and Table 1."""

from pathlib import Path
from urllib.parse import quote, unquote

from latentext.data.catalog.registry import dataset as declared
from latentext.data.catalog.registry import datasets
from latentext.data.store import find_files, local_digest
from latentext.experiment.steps import Kind, Project, Work, step, table
from latentext.storage.backbone_records import attempt_number, folder_digest


def dataset_file(project: Project, name: str) -> str:
    """A record of the dataset's files and their hashes, which `DatasetFiles.read` opens."""
    return project.file(fetch_dataset, dataset=name)


def awaits_a_person(project: Project, name: str | None) -> bool:
    """Whether this is a dataset that only a person can fetch, and no one has."""
    if name is None or (wanted := declared(name)).sources or Path(dataset_file(project, name)).exists():
        return False
    local = project.config.data.local_folder()
    return not (local and find_files(wanted, local / wanted.folder))


def backbone_file(project: Project, name: str, optional: bool = False) -> str:
    """The record of a pretrained model, which `Backbone.read` opens."""
    return project.file(
        fetch_optional_backbone if optional else fetch_backbone, backbone=quote(name, safe="")
    )


def corpus_source(project: Project, corpus: str) -> str:
    settings = project.config.corpora[corpus]
    own = project.own_file(f"corpora.{corpus}.path", settings.path)
    return own or dataset_file(project, str(settings.dataset))


@step(
    Kind.FETCH, {"record": "datasets/{dataset}.json"}, "datasets/{dataset}", lambda _: {"dataset": datasets()}
)
def fetch_dataset(project: Project, dataset: str) -> Work:
    wanted, places = declared(dataset), project.config.data
    local_copy = local_digest(wanted, places, Path(dataset_file(project, dataset)))
    return Work(
        settings={"name": dataset, "_files": wanted.files, "_text": wanted.description, "_copy": local_copy},
        options={"settings": places},
    )


@step(Kind.FETCH, {"record": "backbones/{backbone}.json"}, "backbones/{backbone}", priority=3)
def fetch_backbone(project: Project, backbone: str) -> Work:
    name, record = unquote(backbone), Path(project.file(fetch_backbone, backbone=backbone))
    return Work(settings={"name": name, "_content": folder_digest(name, record)})


@step(
    Kind.FETCH,
    {"record": "backbones/optional/{backbone}.json"},
    "backbones/optional/{backbone}",
    script="fetch_backbone",
)
def fetch_optional_backbone(project: Project, backbone: str) -> Work:
    name, record = unquote(backbone), Path(project.file(fetch_optional_backbone, backbone=backbone))
    changing = {"attempt": attempt_number(name, record), "_content": folder_digest(name, record)}
    return Work(settings={"name": name, "optional": True, **changing})


@step(
    Kind.PREPARE,
    {"record": "corpora/{corpus}/corpus.json"}
    | {split: f"corpora/{{corpus}}/{split}.txt" for split in ("train", "validation", "test")},
    "corpora/{corpus}",
    lambda config: {"corpus": config.corpora},
)
def build_corpus(project: Project, corpus: str) -> Work:
    return Work({"source": corpus_source(project, corpus)}, {"settings": project.config.corpora[corpus]})


@step(Kind.REPORT, table("table1"), "table1")
def table1(project: Project) -> Work:
    return Work({"records": [project.file(build_corpus, corpus=name) for name in project.config.corpora]})
