"""The Invertible CVAE: dictionaries, flows, Tables 8 and 9 and Figure 6."""

from collections.abc import Iterable
from functools import partial

from latentext.errors import LatentextError
from latentext.experiment.config import Config
from latentext.experiment.plans import departures
from latentext.experiment.plans.autoencoders import model_file, processes
from latentext.experiment.plans.data import backbone_file, build_corpus, dataset_file
from latentext.experiment.steps import Kind, Project, Work, step, table
from latentext.storage.schema import suggestion
from latentext.vae.settings import PretrainedVaeSettings

TRAINED_ON = {"table8": ("train",), "table9": ("train", "validation", "test")}
_TUNED = "flows/{dictionary}/{run}"
_FLOW = _TUNED + "/{flow}/{word_vectors}/{flow_table}"
_FLOW_HISTORY = {"history": f"{_FLOW}/history.csv"}


def _choices(config: Config) -> dict[str, Iterable[str]]:
    dictionaries = config.definitions.dictionaries
    return {
        "dictionary": dictionaries,
        "run": config.runs,
        "flow": config.definitions.flows,
        "word_vectors": {kind for each in dictionaries.values() for kind in each.kinds},
        "flow_table": TRAINED_ON,
    }


model_step = partial(step, choices=_choices, runs_model=True)


def starting_corpus(config: Config) -> str:
    name = config.definitions.corpus or config.main_corpus
    if name not in config.corpora:
        hint = suggestion(name, list(config.corpora))
        raise LatentextError(f"config: definitions.corpus: '{name}' is not among the corpora; {hint}")
    return name


def starting_runs(config: Config) -> list[str]:
    beta = config.definitions.beta
    runs = [
        run
        for run in config.scored_runs([beta])
        if isinstance(config.runs[run].settings, PretrainedVaeSettings)
    ]
    if not runs:
        raise LatentextError(
            f"config: definitions.beta: no LlaMaVAE or Optimus has beta {beta}; add it to `betas`"
        )
    return runs


def context_model(config: Config, dictionary: str) -> str:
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


def _flow_files(
    project: Project, output: str, runs: list[str], dictionary: str, flow_table: str
) -> list[str]:
    settings, place = project.config.definitions, {"dictionary": dictionary, "flow_table": flow_table}
    return [
        project.file(train_flow, output, run=run, flow=flow, word_vectors=kind, **place)
        for run in runs
        for flow, entry in settings.flows.items()
        if flow_table in entry.tables
        for kind in settings.dictionaries[dictionary].kinds
    ]


def _tuned_files(project: Project, dictionary: str, run: str) -> dict[str, str]:
    return {
        "dictionary": project.file(build_dictionary, dictionary=dictionary),
        "_model": project.file(fine_tune, dictionary=dictionary, run=run),
        "posteriors": project.file(fine_tune, "posteriors", dictionary=dictionary, run=run),
    }


@model_step(
    Kind.PREPARE,
    {
        "record": "dictionaries/{dictionary}/dictionary.json",
        "vectors": "dictionaries/{dictionary}/vectors.safetensors",
    },
    "dictionaries/{dictionary}",
    priority=1,
)
def build_dictionary(project: Project, dictionary: str) -> Work:
    config, key = project.config, f"definitions.dictionaries.{dictionary}"
    settings = config.definitions.dictionaries[dictionary]
    sources = {
        "dataset": settings.dataset and dataset_file(project, settings.dataset),
        "train": project.own_file(f"{key}.path", settings.path),
        "test": project.own_file(f"{key}.test_path", settings.test_path),
    }
    for kind, path in settings.vector_files.items():
        sources[f"vectors.{kind}"] = project.own_file(f"{key}.vector_files.{kind}", path)
    if settings.dataset == "wordnet":
        sources["seen"] = project.file(build_corpus, "train", corpus=starting_corpus(config))
        if "contextual" in settings.kinds:
            sources["context_model"] = backbone_file(project, context_model(config, dictionary))
    given = {role: file for role, file in sources.items() if file}
    return Work({"sources": given}, {"settings": settings, "seed": config.seed})


@model_step(
    Kind.TRAIN,
    {
        "description": f"{_TUNED}/model.json",
        "weights": f"{_TUNED}/weights.safetensors",
        "history": f"{_TUNED}/history.csv",
        "posteriors": f"{_TUNED}/posteriors.safetensors",
    },
    "fine_tune/{dictionary}/{run}",
)
def fine_tune(project: Project, dictionary: str, run: str) -> Work:
    config = project.config
    return Work(
        {
            "model": model_file(project, starting_corpus(config), run),
            "dictionary": project.file(build_dictionary, dictionary=dictionary),
        },
        {"settings": config.definitions.fine_tuning, "seed": config.seed},
        processes=processes(config, run),
    )


@model_step(
    Kind.TRAIN,
    {
        "description": f"{_FLOW}/flow.json",
        "weights": f"{_FLOW}/flow.safetensors",
        "history": f"{_FLOW}/history.csv",
    },
    "train_flow/{dictionary}/{run}/{flow}-{word_vectors}-{flow_table}",
)
def train_flow(
    project: Project, dictionary: str, run: str, flow: str, word_vectors: str, flow_table: str
) -> Work:
    settings = {"settings": project.config.definitions.flows[flow].method(), "seed": project.config.seed}
    # The path says both already.
    options = {"kind": word_vectors, "splits": TRAINED_ON[flow_table]}
    return Work(_tuned_files(project, dictionary, run), settings, options)


@model_step(
    Kind.SCORE,
    {"record": "definitions/{dictionary}/{run}/{flow_table}.json"},
    "answer_dictionary/{dictionary}/{run}-{flow_table}",
    priority=1,
)
def answer_dictionary(project: Project, dictionary: str, run: str, flow_table: str) -> Work:
    flows = _flow_files(project, "description", [run], dictionary, flow_table)
    return Work(
        {**_tuned_files(project, dictionary, run), "flows": flows}, {"splits": TRAINED_ON[flow_table]}
    )


@model_step(
    Kind.SCORE,
    {"scores": "definitions/{dictionary}/{flow_table}.json"},
    "score_definitions/{dictionary}-{flow_table}",
    priority=1,
)
def score_definitions(project: Project, dictionary: str, flow_table: str) -> Work:
    config, place = project.config, {"dictionary": dictionary, "flow_table": flow_table}
    return Work(
        {
            "records": [project.file(answer_dictionary, run=run, **place) for run in starting_runs(config)],
            "dictionary": project.file(build_dictionary, dictionary=dictionary),
            "distance": backbone_file(project, config.definitions.distance_model),
        },
        {
            "constant_gloss": config.definitions.constant_gloss,
            "corpus": starting_corpus(config),
            "splits": TRAINED_ON[flow_table],
        },
    )


@step(
    Kind.REPORT,
    {"path": "figure6/{dictionary}-{flow_table}.png"},
    "flow_curves/{dictionary}-{flow_table}",
    _choices,
)
def flow_curves(project: Project, dictionary: str, flow_table: str) -> Work:
    runs = starting_runs(project.config)
    return Work({"histories": _flow_files(project, "history", runs, dictionary, flow_table)})


@step(
    Kind.REPORT, table("{flow_table}") | {"samples": "{flow_table}-definitions.csv"}, "{flow_table}", _choices
)
def definition_table(project: Project, flow_table: str) -> Work:
    config = project.config
    places = [{"dictionary": name, "flow_table": flow_table} for name in config.definitions.dictionaries]
    return Work(
        {
            "scores": [project.file(score_definitions, **place) for place in places],
            "_curves": [project.file(flow_curves, **place) for place in places],
        },
        {"scale": config.scale, "seed": config.seed, "departures": departures.of_definitions(config)},
    )


def groups(project: Project) -> dict[str, list[str]]:
    return {"definitions": [file for name in TRAINED_ON for file in project.table_files(name)]}
