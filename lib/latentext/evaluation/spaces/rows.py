"""Which rows a table has, which files each needs, and which rows share a job."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from latentext.data.build.corpus import configured_file
from latentext.data.build.task_settings import BUILTIN_TASKS, Table
from latentext.errors import LatentextError
from latentext.evaluation.spaces.settings import (
    PUBLISHED_VECTORS,
    ClassifierSettings,
    EncoderSettings,
    FlowSettings,
    Pooling,
    Precision,
)
from latentext.storage.schema import Settings, suggestion
from latentext.vae.settings import LlamaVaeSettings, OptimusSettings, PretrainedVaeSettings

if TYPE_CHECKING:
    from latentext.experiment.config import Config


class Source(Settings):
    """The costly part of an encoder. Rows with the same source share its vectors."""

    kind: Literal["sentence-transformers", "token-states", "autoencoder", "vector-file", "vector-dataset"]
    file: str
    """A backbone's or dataset's record, a model.json, or the word vectors themselves."""


class Row(Settings):
    name: str
    source: Source
    pooling: Pooling | None = None
    autoencoder: str | None = None
    """Its model.json. Over any other source than itself, only its latent layer is applied."""
    flow: FlowSettings | None = None
    stand_in: str | None = None
    """What the word vectors are, if they replace published ones."""
    note: str | None = None
    is_baseline: bool = True
    """Otherwise the row is named after its autoencoder's kind and beta, as in Table 2."""


class Job(Settings):
    rows: list[Row]
    classifiers: ClassifierSettings
    precision: Precision
    senteval: bool | str
    seed: int

    @property
    def files(self) -> list[str]:
        named = (file for row in self.rows for file in (row.source.file, row.autoencoder))
        return list(dict.fromkeys(filter(None, named)))


def chosen_corpus(config: "Config") -> str:
    wikipedia = (name for name, corpus in config.corpora.items() if corpus.dataset == "wikipedia")
    return config.sentence_spaces.corpus or next(wikipedia, next(iter(config.corpora)))


def check_names(config: "Config") -> None:
    """What only the whole config can tell."""
    spaces, runs = config.sentence_spaces, list(config.runs)
    if spaces.corpus is not None and spaces.corpus not in config.corpora:
        raise ValueError(
            f"sentence_spaces.corpus: '{spaces.corpus}' is not among the corpora; "
            f"{suggestion(spaces.corpus, list(config.corpora))}"
        )
    for table in BUILTIN_TASKS:
        for key in getattr(spaces, table).without:
            # A kind's own name may stay when an overlay removes that model.
            if key not in (known := list(dict.fromkeys([*config.models, "llamavae", "optimus"]))):
                raise ValueError(
                    f"sentence_spaces.{table}.without: '{key}' is not among the models; "
                    f"{suggestion(key, known)}"
                )
    taken = {"majority", *(f"{key}-encoder" for key in config.models)}
    for name, encoder in spaces.encoders.items():
        key = f"sentence_spaces.encoders.{name}"
        if name in taken or (name in config.models and encoder.run != name) or "-beta" in name:
            raise ValueError(f"{key}: this name is kept for a trained model or a control; rename it")
        if encoder.run is not None and encoder.run not in runs:
            raise ValueError(f"{key}.run: '{encoder.run}' is not trained; {suggestion(encoder.run, runs)}")


@dataclass(frozen=True)
class Plan:
    """The callables say where the workflow keeps its files."""

    config: "Config"
    workflow_folder: Path
    backbone_file: Callable[[str], str]
    model_file: Callable[[str, str], str]
    dataset_file: Callable[[str], str]
    vectors_file: Callable[[str], str]

    def task_files(self, table: Table) -> list[str]:
        wanted = self.config.sentence_spaces.task_set(table, self.config.seed)
        if not wanted.builtin and not wanted.own:
            raise LatentextError(f"config: sentence_spaces.{table}.tasks: the table has no task; list one")
        own = [self._own_file(f"own_tasks.{name}.path", task.path) for name, task in wanted.own.items()]
        return [*map(self.dataset_file, wanted.datasets), *own]

    def rows(self, table: Table) -> list[Row]:
        config, spaces = self.config, self.config.sentence_spaces
        rows = [
            self._configured(name, encoder)
            for name, encoder in spaces.encoders.items()
            if table in encoder.tables
        ]
        wanted = getattr(spaces, table)
        runs = config.run_names(wanted.betas)
        for key, settings in config.models.items():
            if isinstance(settings, PretrainedVaeSettings) and key not in wanted.without:
                own = [run for run in runs if run.startswith(f"{key}-beta")]
                rows += [self._before_training(key, settings)] if own and table == "table3" else []
                rows += [self._trained(run, run).model_copy(update={"is_baseline": False}) for run in own]
        if not rows:
            raise LatentextError(
                f"config: sentence_spaces.{table}: no encoder is left for this table; add one, or more betas"
            )
        return rows

    def jobs(self, table: Table) -> dict[str, Job]:
        """One for each source's file, named after its first row."""
        spaces, groups = self.config.sentence_spaces, dict[str, list[Row]]()
        for row in self.rows(table):
            groups.setdefault(row.source.file, []).append(row)
        classifiers = spaces.classifiers(table)
        return {
            rows[0].name: Job(
                rows=rows,
                classifiers=classifiers,
                precision=getattr(spaces, table).precision,
                senteval=table != "table3" and "sklearn" in classifiers.protocols and spaces.senteval,
                seed=self.config.seed,
            )
            for rows in groups.values()
        }

    def _own_file(self, key: str, written: str) -> str:
        return str(configured_file(f"sentence_spaces.{key}", written, self.workflow_folder))

    def _configured(self, name: str, encoder: EncoderSettings) -> Row:
        if encoder.model:
            row = self._pretrained(name, encoder.model, encoder.pooling)
        elif encoder.train:
            method = "fastText" if encoder.vectors == "fasttext" else "word2vec"
            corpus = chosen_corpus(self.config)
            row = Row(
                name=name,
                source=Source(kind="vector-file", file=self.vectors_file(name)),
                stand_in=f"{method} ({encoder.train.size} dimensions) trained on {corpus}",
                note=f"stand-in: these are not the published {encoder.vectors} vectors",
            )
        elif encoder.vectors in PUBLISHED_VECTORS:
            row = Row(
                name=name, source=Source(kind="vector-dataset", file=self.dataset_file(encoder.vectors))
            )
        elif encoder.vectors:
            file = self._own_file(f"encoders.{name}.vectors", encoder.vectors)
            row = Row(name=name, source=Source(kind="vector-file", file=file))
        else:
            row = self._trained(name, encoder.run or name)
        return row.model_copy(update={"flow": encoder.flow})

    def _pretrained(self, name: str, model: str, pooling: Pooling | None) -> Row:
        source = Source(
            kind="token-states" if pooling else "sentence-transformers", file=self.backbone_file(model)
        )
        return Row(name=name, source=source, pooling=pooling)

    def _before_training(self, key: str, settings: PretrainedVaeSettings) -> Row:
        pooling: Pooling | None = None
        if isinstance(settings, OptimusSettings):
            pooling = "mean" if settings.pooling == "mean" else "pooler"
        row = self._pretrained(f"{key}-encoder", settings.encoder, pooling)
        return row.model_copy(
            update={"note": f"the encoder of {key} before training, without the bottleneck"}
        )

    def _trained(self, name: str, run: str) -> Row:
        settings, file = self.config.runs[run].settings, self.model_file(chosen_corpus(self.config), run)
        source = Source(kind="autoencoder", file=file)
        if isinstance(settings, LlamaVaeSettings) and not settings.train_encoder:
            source = Source(kind="sentence-transformers", file=self.backbone_file(settings.encoder))
        return Row(name=name, source=source, autoencoder=file)
