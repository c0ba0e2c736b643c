"""Sentence spaces: similarity (Table 3), probing (Table 4) and SentEval's transfer tasks."""

from collections.abc import Iterable
from functools import cache

from latentext.data.build.task_settings import BUILTIN_TASKS, Table
from latentext.errors import LatentextError
from latentext.evaluation.spaces.rows import Row, RowGroup, Source
from latentext.evaluation.spaces.settings import PUBLISHED_VECTORS, EncoderSettings, Pooling
from latentext.experiment.config import Config
from latentext.experiment.plans import departures
from latentext.experiment.plans.autoencoders import model_file
from latentext.experiment.plans.data import backbone_file, build_corpus, dataset_file
from latentext.experiment.steps import Kind, Project, Work, step, table
from latentext.vae.settings import LlamaVaeSettings, OptimusSettings, PretrainedVaeSettings


def _tables(_: Config) -> dict[str, Iterable[str]]:
    return {"space_table": BUILTIN_TASKS}


def _corpus(config: Config) -> str:
    return config.sentence_spaces.corpus or config.main_corpus


@step(Kind.SCORE, {"record": "tasks/{space_table}.json"}, "tasks/{space_table}", _tables)
def gather_tasks(project: Project, space_table: Table) -> Work:
    wanted = project.config.sentence_spaces.task_set(space_table, project.config.seed)
    if not wanted.builtin and not wanted.own:
        raise LatentextError(f"config: sentence_spaces.{space_table}.tasks: the table has no task; list one")
    sources: list[str | None] = [dataset_file(project, name) for name in wanted.datasets]
    for name, task in wanted.own.items():
        sources.append(project.own_file(f"sentence_spaces.own_tasks.{name}.path", task.path))
    return Work({"sources": sources}, {"settings": wanted})


@step(
    Kind.TRAIN,
    {"vectors": "word-vectors/{encoder}.bin"},
    "word-vectors/{encoder}",
    lambda config: {
        "encoder": [name for name, each in config.sentence_spaces.encoders.items() if each.train]
    },
    script="train_word_vectors",
)
def train_stand_in_vectors(project: Project, encoder: str) -> Work:
    config, settings = project.config, project.config.sentence_spaces.encoders[encoder]
    assert settings.train
    return Work(
        {"train": project.file(build_corpus, "train", corpus=_corpus(config))},
        {"replaces": settings.vectors, **settings.train.model_dump(), "seed": config.seed},
    )


@step(
    Kind.SCORE,
    {"scores": "sentence-spaces/{space_table}/{encoder}.json"},
    "sentence-spaces/{space_table}/{encoder}",
    _tables,
    runs_model=True,
)
def score_sentence_spaces(project: Project, space_table: Table, encoder: str) -> Work:
    """One job for all rows over the same network, which then loads and runs once."""
    if not (group := row_groups(project, space_table).get(encoder)):
        raise LatentextError(f"no job of {space_table} is named '{encoder}'; ask for the table itself")
    return Work(
        {"tasks": project.file(gather_tasks, space_table=space_table), "_models": group.files},
        {"group": group},
        {"cache": project.config.sentence_spaces.cache},
    )


@step(Kind.REPORT, table("{space_table}"), "{space_table}", _tables)
def sentence_space_table(project: Project, space_table: Table) -> Work:
    names = row_groups(project, space_table)
    return Work(
        {
            "tasks": project.file(gather_tasks, space_table=space_table),
            "scores": [
                project.file(score_sentence_spaces, space_table=space_table, encoder=n) for n in names
            ],
        },
        {
            "rows": [row.name for row in rows(project, space_table)],
            "scale": project.config.scale,
            "of_tasks": departures.of_tasks(project.config, space_table),
            "of_corpus": departures.of_starting_corpus(project.config, _corpus(project.config)),
        },
    )


def groups(project: Project) -> dict[str, list[str]]:
    return {"sentence_spaces": [file for name in BUILTIN_TASKS for file in project.table_files(name)]}


def rows(project: Project, space_table: Table) -> list[Row]:
    config, spaces = project.config, project.config.sentence_spaces
    found = [
        _configured(project, name, encoder).model_copy(update={"flow": encoder.flow})
        for name, encoder in spaces.encoders.items()
        if space_table in encoder.tables
    ]
    wanted = dict(spaces)[space_table]
    for key, settings in config.models.items():
        if isinstance(settings, PretrainedVaeSettings) and key not in wanted.without:
            runs = [run for run in config.scored_runs(wanted.betas) if config.runs[run].entry == key]
            found += [_before_training(project, key, settings)] if runs and space_table == "table3" else []
            found += [_trained(project, run, run).model_copy(update={"is_baseline": False}) for run in runs]
    if not found:
        raise LatentextError(
            f"config: sentence_spaces.{space_table}: no encoder is left for it; add one, or more betas"
        )
    return found


@cache
def row_groups(project: Project, space_table: Table) -> dict[str, RowGroup]:
    """One for each source's file, named after its first row."""
    spaces, by_file = project.config.sentence_spaces, dict[str, list[Row]]()
    for row in rows(project, space_table):
        by_file.setdefault(row.source.file, []).append(row)
    classifiers = spaces.classifiers(space_table)
    return {
        sharing[0].name: RowGroup(
            rows=sharing,
            classifiers=classifiers,
            senteval=space_table != "table3" and "sklearn" in classifiers.protocols and spaces.senteval,
            seed=project.config.seed,
        )
        for sharing in by_file.values()
    }


def _configured(project: Project, name: str, encoder: EncoderSettings) -> Row:
    if encoder.model:
        return _pretrained(project, name, encoder.model, encoder.pooling)
    if encoder.train:
        method = "fastText" if encoder.vectors == "fasttext" else "word2vec"
        return Row(
            name=name,
            source=Source(kind="vector-file", file=project.file(train_stand_in_vectors, encoder=name)),
            stand_in=f"{method} ({encoder.train.size} dimensions) trained on {_corpus(project.config)}",
            note=f"stand-in: these are not the published {encoder.vectors} vectors",
        )
    if encoder.vectors in PUBLISHED_VECTORS:
        return Row(
            name=name, source=Source(kind="vector-dataset", file=dataset_file(project, encoder.vectors))
        )
    if own := project.own_file(f"sentence_spaces.encoders.{name}.vectors", encoder.vectors):
        return Row(name=name, source=Source(kind="vector-file", file=own))
    return _trained(project, name, encoder.run or name)


def _pretrained(project: Project, name: str, model: str, pooling: Pooling | None) -> Row:
    source = Source(
        kind="token-states" if pooling else "sentence-transformers", file=backbone_file(project, model)
    )
    return Row(name=name, source=source, pooling=pooling)


def _before_training(project: Project, key: str, settings: PretrainedVaeSettings) -> Row:
    pooling: Pooling | None = None
    if isinstance(settings, OptimusSettings):
        pooling = "mean" if settings.pooling == "mean" else "pooler"
    row = _pretrained(project, f"{key}-encoder", settings.encoder, pooling)
    return row.model_copy(update={"note": f"the encoder of {key} before training, without the bottleneck"})


def _trained(project: Project, name: str, run: str) -> Row:
    settings, file = project.config.runs[run].settings, model_file(project, _corpus(project.config), run)
    source = Source(kind="autoencoder", file=file)
    if isinstance(settings, LlamaVaeSettings) and not settings.train_encoder:
        source = Source(kind="sentence-transformers", file=backbone_file(project, settings.encoder))
    return Row(name=name, source=source, autoencoder=file)
