"""Parallel text, and the training of aligners and word representations."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from latentext.baselines.words.settings import (
    MODULES,
    OwnSettings,
    PretrainedSettings,
    RepresentationSettings,
)
from latentext.data.build.pair_settings import GoldSettings, PairSettings
from latentext.data.catalog.registry import dataset
from latentext.errors import LatentextError
from latentext.experiment.config import Config
from latentext.experiment.plans.data import awaits_a_person, backbone_file, dataset_file
from latentext.experiment.steps import Kind, Project, Work, step
from latentext.experiment.word_settings import WordRun
from latentext.runtime.installation import PACKAGE
from latentext.storage.code_digest import reached_digest

_MODEL = "models/{variant}/{word_run}"
_HISTORY = {"history": f"{_MODEL}/history.csv"}
_ALIGNER = {"description": f"{_MODEL}/aligner.json", "arrays": f"{_MODEL}/aligner.safetensors", **_HISTORY}
_LOG = "train/{variant}/{word_run}"


@cache
def _runs(project: Project) -> dict[tuple[str, str], WordRun]:
    return project.config.embedalign.every_run(project.config.seed)


def find_run(project: Project, variant: str, name: str) -> WordRun:
    if run := _runs(project).get((variant, name)):
        return run
    raise LatentextError(f"the config has no model {variant}/{name}; check embedalign.seeds and the names")


def runs_among(config: Config, models: Iterable[str], untrained: bool = True) -> dict[str, Iterable[str]]:
    """As the choices of a step."""
    every, wanted = config.embedalign.every_run(config.seed).values(), set(models)
    runs = [run for run in every if (run.entry if untrained else run.model) in wanted]
    return {"variant": {run.variant for run in runs}, "word_run": {run.name for run in runs}}


def representation(project: Project, run: WordRun) -> RepresentationSettings | None:
    """Its settings, or None for an aligner."""
    return project.config.embedalign.representations.get(run.entry)


def with_network(project: Project, run: WordRun, work: Work) -> Work:
    """Add the code that defines a representation's network: the user's file, or else a module of ours."""
    entry = representation(project, run)
    if isinstance(entry, OwnSettings):
        own = Path(str(project.own_file(f"embedalign.representations.{run.name}.file", entry.file)))
        try:
            digest = reached_digest([own], leave_out=[""])
        except SyntaxError as error:
            raise LatentextError(f"{own}, line {error.lineno}: {error.msg}; correct it") from None
        return work._replace(settings={**work.settings, "_own_code": digest}, options={"own_file": own})
    ours = MODULES.get(entry.kind) if entry else None
    return work._replace(code=(PACKAGE / f"baselines/words/{ours}.py",)) if ours else work


def lacking_dataset(project: Project, variant: str, gold_pair: str | None = None) -> str | None:
    """A set that awaits a person, among a variant's training text and a pair's gold links."""
    words = project.config.embedalign
    texts = [words.pairs.get(name) for name in words.variant(variant).pairs]
    needed = (each.dataset for each in [*texts, words.pairs[gold_pair].gold if gold_pair else None] if each)
    return next((name for name in needed if awaits_a_person(project, name)), None)


def gold_files(project: Project, variant: str) -> list[str]:
    """Those that can be had. With none, all: fetching them then says how to supply them."""
    pairs = project.config.embedalign.aligned_pairs(variant)
    at_hand = [pair for pair in pairs if not lacking_dataset(project, variant, pair)]
    return [project.file(build_gold, pair=pair) for pair in at_hand or pairs]


def _validation_gold_files(project: Project, variant: str) -> list[str]:
    """A set fetched by hand has no pairs for choosing checkpoints, so supplying it retrains nothing."""
    words = project.config.embedalign
    golds = {pair: words.pairs[pair].gold for pair in words.aligned_pairs(variant)}
    return [
        project.file(build_gold, pair=pair)
        for pair, gold in golds.items()
        if gold and (not gold.dataset or dataset(gold.dataset).sources)
    ]


def _sources(project: Project, key: str, settings: PairSettings | GoldSettings) -> list[str | None]:
    """A dataset's record, or the user's own files."""
    if settings.dataset:
        return [dataset_file(project, settings.dataset)]
    named = settings.model_dump(include={"path", "target_path", "links"}, exclude_none=True)
    roles = (role for role in ("path", "target_path", "links") if role in named)
    return [project.own_file(f"embedalign.pairs.{key}.{role}", named[role]) for role in roles]


@step(
    Kind.PREPARE,
    {
        "record": "pairs/{pair}/pair.json",
        "train": "pairs/{pair}/train.txt",
        "validation": "pairs/{pair}/validation.txt",
    },
    "pairs/{pair}",
    lambda config: {"pair": config.embedalign.pairs},
    priority=3,
)
def build_pair(project: Project, pair: str) -> Work:
    settings = project.config.embedalign.pairs[pair].model_copy(update={"gold": None})
    return Work(
        {"sources": _sources(project, pair, settings)}, {"settings": settings, "seed": project.config.seed}
    )


@step(
    Kind.PREPARE,
    {"record": "pairs/{pair}/gold.json"},
    "pairs/{pair}-gold",
    lambda config: {"pair": config.embedalign.gold_pairs},
    priority=3,
)
def build_gold(project: Project, pair: str) -> Work:
    settings = project.config.embedalign.pairs[pair].gold
    assert settings
    return Work({"sources": _sources(project, f"{pair}.gold", settings)}, {"settings": settings})


@step(
    Kind.TRAIN,
    _ALIGNER,
    _LOG,
    lambda config: runs_among(
        config, [name for name, each in config.embedalign.aligners.items() if each.kind != "eflomal"]
    ),
)
def train_counts(project: Project, variant: str, word_run: str) -> Work:
    settings = project.config.embedalign.aligners[word_run]
    assert settings.kind != "eflomal"
    record, *text = project.files(build_pair, pair=variant)
    inputs = {"pair": record, "_text": text, "gold": next(iter(gold_files(project, variant)), None)}
    backbone = settings.similarity and backbone_file(project, settings.similarity.model)
    work = Work({**inputs, "backbone": backbone}, {"settings": settings}, threaded=True)
    if not (settings.similarity and settings.similarity.tuning_pairs):
        return work
    tuning = {"settings": settings, "seed": project.config.seed}
    return work._replace(settings=tuning, options={"device": project.config.device})


@step(
    Kind.TRAIN,
    _ALIGNER,
    _LOG,
    lambda config: runs_among(config, config.embedalign.methods, untrained=False),
    runs_model=True,
    priority=1,
)
def train_embedalign(project: Project, variant: str, word_run: str) -> Work:
    words, run = project.config.embedalign, find_run(project, variant, word_run)
    files = [project.files(build_pair, pair=pair) for pair in words.variant(variant).pairs]
    method = words.methods[run.model]
    encoder = {"backbone": backbone_file(project, method.encoder)} if method.inference == "pretrained" else {}
    return Work(
        {
            **encoder,
            "pairs": [record for record, *_ in files],
            "_text": [file for _, *text in files for file in text],
            "golds": _validation_gold_files(project, variant),
        },
        {
            "settings": method,
            "translate": words.variant(variant).translate,
            "seed": run.seed,
        },
    )


def _representations(config: Config, pretrained: bool) -> dict[str, Iterable[str]]:
    entries = config.embedalign.representations.items()
    return runs_among(
        config, [name for name, each in entries if isinstance(each, PretrainedSettings) == pretrained]
    )


@step(
    Kind.TRAIN,
    {
        "description": f"{_MODEL}/representation.json",
        "weights": f"{_MODEL}/representation.safetensors",
        **_HISTORY,
    },
    _LOG,
    lambda config: _representations(config, pretrained=False),
    runs_model=True,
    priority=1,
)
def train_representation(project: Project, variant: str, word_run: str) -> Work:
    run = find_run(project, variant, word_run)
    record, *text = project.files(build_pair, pair=variant)
    settings = {
        "settings": representation(project, run),
        "untrained": run.untrained,
        "seed": project.config.seed,
    }
    return with_network(project, run, Work({"pair": record, "_text": text}, settings))


@step(
    Kind.REPORT,
    {"description": f"{_MODEL}/representation.json"},
    _LOG,
    lambda config: _representations(config, pretrained=True),
)
def name_pretrained(project: Project, variant: str, word_run: str) -> Work:
    entry = project.config.embedalign.representations[word_run]
    assert isinstance(entry, PretrainedSettings)
    return Work({"backbone": backbone_file(project, entry.model, not entry.required)}, {"settings": entry})
