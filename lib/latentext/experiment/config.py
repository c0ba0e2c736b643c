"""The whole config, checked before any job."""

import math
import re
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from latentext.data.build.task_settings import BUILTIN_TASKS
from latentext.data.settings import CorpusSettings, DataSettings
from latentext.evaluation.control.settings import ControlSettings
from latentext.evaluation.geometry.settings import GeometrySettings
from latentext.evaluation.reconstruction.settings import ReconstructionSettings
from latentext.evaluation.spaces.settings import SentenceSpaceSettings
from latentext.experiment.word_settings import WordSettings
from latentext.flow.settings import DefinitionSettings
from latentext.report.tables.layouts import FURTHER_SEED, LAYOUTS, START
from latentext.storage.schema import Settings, named_entries, suggestion, with_inheritance
from latentext.storage.sweeps import unswept, with_sweeps
from latentext.vae.settings import ModelSettings, PretrainedVaeSettings, require_trainable

TABLES = list(LAYOUTS)
GROUPS = [
    "reconstruction",
    "geometry",
    "sentence_spaces",
    "definitions",
    "embedalign",
    "representations",
    "everything",
]


class ModelRun(NamedTuple):
    entry: str
    """Its key in the config."""
    settings: ModelSettings
    parent: str | None = None
    """The run that this one continues from."""
    repeat: int = 0
    """Added to the config's seed."""


class CorpusEntry(CorpusSettings):
    betas: list[NonNegativeFloat] | None = Field(None, min_length=1)
    """On this corpus, LlaMaVAE and Optimus are trained only at those of their `betas` that are also here."""
    budget_scale: PositiveFloat = 1.0
    """On this corpus, multiplies every model's `training.sentences` and `continuation.sentences`."""
    learning_rates: dict[str, PositiveFloat | None] = Field({})
    """On this corpus, the `training.learning_rate` of each model named, unless the model sweeps it."""
    reconstructions: int | None = Field(None, ge=2)
    """On this corpus, takes the place of `reconstruction.sentences`."""
    paths: PositiveInt | None = None
    """On this corpus, takes the place of `geometry.pairs`."""

    def text(self) -> CorpusSettings:
        """What the corpus's files depend on."""
        return CorpusSettings(**self.model_dump(include=set(CorpusSettings.model_fields), exclude_unset=True))


class CheckpointSettings(Settings):
    dir: str = Field(".cache/checkpoints", min_length=1)
    """Where checkpoints lie until their job succeeds."""
    seconds: NonNegativeFloat = 300
    """The time between two checkpoints. It changes no result."""


class ReportSettings(Settings):
    other_seeds: list[str] = Field(default_factory=list)
    """Results folders of this config with other seeds, for the claims' variation over seeds."""


class Config(Settings):
    results_dir: str = "results"
    """Where the results are written."""
    scale: str = ""
    """What kind of run this is. Every table repeats it, so change it with the budget."""
    seed: NonNegativeInt = 0
    """The random seed for training, sampling and intervals."""
    seeds: int = Field(1, ge=1, le=100)
    """Each autoencoder is trained so many times, from `seed` on. Tables then give means and deviations."""
    device: str = Field("auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    """`auto`, `cpu`, `cuda`, `cuda:N` or `mps`."""
    threads: PositiveInt = 1
    """Cores for each job that runs a model. Snakemake lowers it to `--cores`."""
    parallel_models: PositiveInt | None = None
    """The most jobs that run a model at once, to save memory. If unset, one for each GPU or core."""
    processes: PositiveInt = 1
    """How many processes share the training of one LlaMaVAE or Optimus, each with its own GPU.
    `training.accumulation` must be a multiple of it."""
    large_gpu: str | None = Field(None, pattern=r"^[\w.]+$")
    """Slurm's name for a GPU model that holds the decoder, such as `a100`. Snakemake's executor refuses a
    name with a hyphen; ask for such a GPU by its partition in the profile."""
    checkpoints: CheckpointSettings = CheckpointSettings()
    """For resuming an interrupted training."""
    live_curves: bool = False
    """Trainings write their curves for TensorBoard as they go, under `tensorboard` in the results folder."""
    targets: list[str] = Field(["table1", "table2"], min_length=1)
    """What bare `snakemake` and `dvc repro` build."""
    data: DataSettings = DataSettings()
    """Where datasets are found and kept."""
    corpora: dict[str, CorpusEntry]
    """The sentences to train on."""
    models: dict[str, ModelSettings]
    """The autoencoders. Every one is trained on every corpus."""
    reconstruction: ReconstructionSettings
    """Table 2."""
    geometry: GeometrySettings
    """Tables 5 to 7 and 10 to 12, disentanglement and maps."""
    control: ControlSettings = ControlSettings()
    """The table of control."""
    definitions: DefinitionSettings
    """Tables 8 and 9."""
    sentence_spaces: SentenceSpaceSettings = SentenceSpaceSettings()
    """Tables 3 and 4, and the transfer tasks."""
    embedalign: WordSettings = WordSettings()
    """The slides' tables."""
    report: ReportSettings = ReportSettings()
    """The report and its claims."""

    @field_validator("results_dir")
    @classmethod
    def _plain_folder(cls, folder: str) -> str:
        if not folder.rstrip("/") or re.search(r"[{}]|^[-~]", folder):
            raise ValueError("name a folder, without braces or a leading - or ~")
        return folder.rstrip("/").removeprefix("./")

    @field_validator("corpora", mode="before")
    @classmethod
    def _corpora(cls, corpora: Any) -> Any:
        return named_entries(corpora, at_least_one=True)

    @field_validator("models", mode="before")
    @classmethod
    def _models(cls, models: Any) -> Any:
        models = with_sweeps(with_inheritance(models, at_least_one=True))
        for name in models if isinstance(models, dict) else ():
            if re.search(rf"-beta\d|{START}$", name):
                raise ValueError(
                    f"the workflow adds '-beta' and '{START}' to names by itself; rename '{name}'"
                )
        return models

    @model_validator(mode="after")
    def _sentence_space_names(self) -> Self:
        spaces, runs = self.sentence_spaces, list(self.runs)
        for section in ("sentence_spaces", "definitions"):
            if name := getattr(self, section).corpus:
                _require(f"{section}.corpus", name, list(self.corpora), "among the corpora")
        for table in BUILTIN_TASKS:
            for key in dict(spaces)[table].without:
                _require(f"sentence_spaces.{table}.without", key, self._model_names(), "among the models")
        taken = {"majority", *(f"{key}-encoder" for key in self.models)}
        for name, encoder in spaces.encoders.items():
            key = f"sentence_spaces.encoders.{name}"
            if name in taken or (name in self.models and encoder.run != name) or "-beta" in name:
                raise ValueError(f"{key}: this name is kept for a trained model or a control; rename it")
            if encoder.run is not None:
                _require(f"{key}.run", encoder.run, runs, "trained")
        return self

    @model_validator(mode="after")
    def _editing_models(self) -> Self:
        for key in self.control.edit_with or ():
            _require(
                "control.edit_with", key, list(dict.fromkeys(map(unswept, self.models))), "among the models"
            )
        return self

    @model_validator(mode="after")
    def _own_autoencoders(self) -> Self:
        for name in self.reconstruction.autoencoders:
            if name in self.runs or name in self.models:
                raise ValueError(f"reconstruction.autoencoders.{name}: a model has this name; rename it")
        return self

    @model_validator(mode="after")
    def _trainable_models(self) -> Self:
        for name, model in self.models.items():
            require_trainable(model, f"config: models.{name}")
            if isinstance(model, PretrainedVaeSettings) and model.training.accumulation % self.processes:
                raise ValueError(
                    f"models.{name}.training.accumulation: {self.processes} processes share each batch "
                    f"in that many parts; make it a multiple of {self.processes}"
                )
        return self

    @model_validator(mode="after")
    def _budgets_of_corpora(self) -> Self:
        for name, corpus in self.corpora.items():
            for key in corpus.learning_rates:
                _require(f"corpora.{name}.learning_rates", key, self._model_names(), "among the models")
        for (name, corpus), (key, model) in product(self.corpora.items(), self.models.items()):
            if corpus.budget_scale != 1 and not model.training.sentences:
                raise ValueError(
                    f"corpora.{name}.budget_scale multiplies models.{key}.training.sentences; set that too"
                )
            if isinstance(model, PretrainedVaeSettings) and not {*model.betas} & {
                *(corpus.betas or model.betas)
            }:
                raise ValueError(f"corpora.{name}.betas has none of models.{key}.betas; add one to either")
        return self

    @field_validator("targets")
    @classmethod
    def _known_targets(cls, targets: list[str]) -> list[str]:
        for target in targets:
            if target not in (known := [*TABLES, *GROUPS]):
                raise ValueError(f"unknown target '{target}'; {suggestion(target, known)}")
        return targets

    def _model_names(self) -> list[str]:
        """A kind's own name may stay when an overlay removes that model."""
        return list(dict.fromkeys([*map(unswept, self.models), "llamavae", "optimus"]))

    @property
    def main_corpus(self) -> str:
        """Whose models the later tables use, unless they name another. The paper uses Wikipedia."""
        wikipedia = (name for name, corpus in self.corpora.items() if corpus.dataset == "wikipedia")
        return next(wikipedia, next(iter(self.corpora)))

    @property
    def spaces_corpus(self) -> str:
        return self.sentence_spaces.corpus or self.main_corpus

    @property
    def definitions_corpus(self) -> str:
        return self.definitions.corpus or self.main_corpus

    @cached_property
    def runs(self) -> dict[str, ModelRun]:
        """Every model folder that can be built for a corpus, by name."""
        runs = {}
        for key, settings in self.models.items():
            if not isinstance(settings, PretrainedVaeSettings):
                runs[key] = ModelRun(key, settings)
            elif settings.continuation:
                # Beta = 0 goes on from the start too, so that every beta sees the same text.
                runs[key + START] = ModelRun(key, settings.at_beta(0.0))
                for beta in settings.betas:
                    runs[run_name(key, beta)] = ModelRun(key, settings.continued_at(beta), key + START)
            else:
                for beta in settings.betas:
                    runs[run_name(key, beta)] = ModelRun(key, settings.at_beta(beta))
        for repeat, (name, run) in product(range(1, self.seeds), list(runs.items())):
            ending = f"{FURTHER_SEED}{self.seed + repeat}"
            runs[name + ending] = run._replace(parent=run.parent and run.parent + ending, repeat=repeat)
        for name, encoder in self.sentence_spaces.encoders.items():
            if encoder.lstm:
                runs[name] = ModelRun(name, encoder.lstm)
        return runs

    def run_on(self, corpus: str, name: str) -> ModelRun:
        """With the budget and the rate that it has on this corpus."""
        run, scale = self.runs[name], self.corpora[corpus].budget_scale
        budgets = {
            key: budget.model_copy(update={"sentences": math.ceil(budget.sentences * scale)})
            for key in ("training", "continuation")
            if (budget := getattr(run.settings, key, None)) and budget.sentences
        }
        rate = self.corpora[corpus].learning_rates.get(unswept(run.entry))
        if rate and "+training.learning_rate~" not in run.entry:
            training = budgets.get("training", run.settings.training)
            budgets["training"] = training.model_copy(update={"learning_rate": rate})
        return run._replace(settings=run.settings.model_copy(update=budgets))

    def reconstructions_on(self, corpus: str) -> int | None:
        return self.corpora[corpus].reconstructions or self.reconstruction.sentences

    def paths_on(self, corpus: str) -> int:
        return self.corpora[corpus].paths or self.geometry.pairs

    def run_names(self, corpus: str, betas: list[float] | None = None) -> list[str]:
        """The runs that tables list for a corpus. `betas` keeps only those values of LlaMaVAE and Optimus."""
        names, limits = [], [each for each in (betas, self.corpora[corpus].betas) if each is not None]
        for key, settings in self.models.items():
            if isinstance(settings, PretrainedVaeSettings):
                kept = [beta for beta in settings.betas if all(beta in limit for limit in limits)]
                names += [run_name(key, beta) for beta in kept]
            else:
                names.append(key)
        return names

    def edits(self, corpus: str, run: str) -> bool:
        """Whether the table of control has `edit` with this run, besides the shift."""
        entry, models = self.runs[run].entry, list(map(unswept, self.models))
        usual = ["llamavae-plus" if "llamavae-plus" in models else models[0]]
        first = next((name for name in self.run_names(corpus) if self.runs[name].entry == entry), None)
        wanted = usual if self.control.edit_with is None else self.control.edit_with
        return unswept(entry) in wanted and run.partition(FURTHER_SEED)[0] == first

    def starts(self) -> list[str]:
        """The runs of LlaMaVAE and Optimus that begin from their backbones, with the first seed."""
        pretrained = (
            name for name, run in self.runs.items() if isinstance(run.settings, PretrainedVaeSettings)
        )
        return sorted(name for name in pretrained if not (self.runs[name].parent or self.runs[name].repeat))

    def scored_runs(self, corpus: str, betas: list[float] | None = None) -> list[str]:
        """As `run_names`, with every seed."""
        endings = ["", *(f"{FURTHER_SEED}{self.seed + repeat}" for repeat in range(1, self.seeds))]
        return [name + ending for name in self.run_names(corpus, betas) for ending in endings]


def _require(key: str, name: str, known: list[str], what: str) -> None:
    if name not in known:
        raise ValueError(f"{key}: '{name}' is not {what}; {suggestion(name, known)}")


def run_name(key: str, beta: float) -> str:
    return f"{key}-beta{float(beta)}"
