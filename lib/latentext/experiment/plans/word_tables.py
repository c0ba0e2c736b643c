"""The slides' tables: word alignment, lexical substitution, sentence tasks and the ablation."""

from collections.abc import Iterable, Sequence
from functools import partial

from latentext.data.build.task_settings import Table
from latentext.errors import LatentextError
from latentext.experiment.config import Config
from latentext.experiment.plans import departures, word_models
from latentext.experiment.plans.data import dataset_file
from latentext.experiment.plans.sentence_spaces import gather_tasks
from latentext.experiment.steps import Kind, Project, Work, step, table
from latentext.experiment.word_settings import WordRun

TASK_TABLES: dict[str, Table] = {"senteval": "transfer", "sts": "table3", "probing": "table4"}


def _choices(config: Config) -> dict[str, Iterable[str]]:
    words = config.embedalign
    return word_models.runs_among(config, [*words.aligners, *words.methods, *words.representations]) | {
        "pair": words.gold_pairs,
        "task_table": TASK_TABLES,
        "slide_table": ["aer", "lexsub", "ablation", *TASK_TABLES],
    }


model_step = partial(step, choices=_choices, runs_model=True)


def _scores(slide_table: str, variant: str = "{variant}", name: str = "{word_run}") -> str:
    return f"embedalign/scores/{slide_table}/{variant}/{name}.json"


def _score_files(project: Project, slide_table: str, runs: list[WordRun] | None = None) -> list[str]:
    """Without the runs that await a person, unless all do: fetching their data then says how to supply it."""
    runs = project.config.embedalign.runs(slide_table, project.config.seed) if runs is None else runs
    possible = [run for run in runs if None in _lacking(project, slide_table, run).values()]
    return [project.path(_scores(slide_table, run.variant, run.name)) for run in possible or runs]


def _lacking(project: Project, slide_table: str, run: WordRun) -> dict[str | None, str | None]:
    """For each gold pair that the run is scored on, or else for None, the set that awaits a person."""
    words = project.config.embedalign
    pairs: Sequence[str | None] = words.aligned_pairs(run.variant) if slide_table == "aer" else [None]
    return {pair: word_models.lacking_dataset(project, run.variant, pair) for pair in pairs}


def _not_run(project: Project, slide_table: str) -> list[dict[str, str | None]]:
    rows = {
        (run.model, run.variant, pair): {
            "model": run.model,
            "variant": run.variant,
            "pair": pair,
            "needs": name,
        }
        for run in project.config.embedalign.runs(slide_table, project.config.seed)
        for pair, name in _lacking(project, slide_table, run).items()
        if name
    }
    return list(rows.values())


def _model_files(project: Project, run: WordRun) -> list[str]:
    """One description, or one for each model that is concatenated."""
    if word_models.representation(project, run):
        return [project.file(word_models.train_representation, variant=run.variant, word_run=run.name)]
    variant = project.config.embedalign.variant(run.variant)
    names = variant.pairs if variant.concatenate else [run.variant]
    folder = f"{run.entry}-seed{run.seed}" if run.untrained else run.name
    return [project.file(word_models.train_embedalign, variant=name, word_run=folder) for name in names]


def _substitution_files(project: Project) -> list[str | None]:
    named = project.config.embedalign.substitution.files.items()
    own = [project.own_file(f"embedalign.substitution.{key}", path) for key, path in named]
    return own or [dataset_file(project, "lexsub")]


@model_step(Kind.SCORE, {"scores": _scores("aer")}, "aer/{variant}/{word_run}")
def score_alignment(project: Project, variant: str, word_run: str) -> Work:
    words, run = project.config.embedalign, word_models.find_run(project, variant, word_run)
    is_eflomal = word_run in words.aligners and words.aligners[word_run].kind == "eflomal"
    model, *text = (
        project.files(word_models.build_pair, pair=variant) if is_eflomal else _model_files(project, run)
    )
    return Work(
        {"model": model, "_text": text, "golds": word_models.gold_files(project, variant)},
        {"run": run._asdict(), "directions": words.directions, "seed": project.config.seed},
    )


@model_step(Kind.SCORE, {"scores": _scores("lexsub")}, "lexsub/{variant}/{word_run}")
def score_substitution(project: Project, variant: str, word_run: str) -> Work:
    config, run = project.config, word_models.find_run(project, variant, word_run)
    work = Work(
        {"models": _model_files(project, run), "data": _substitution_files(project)},
        {"run": run._asdict(), "items": config.embedalign.substitution.items, "seed": config.seed},
    )
    return word_models.with_network(project, run, work)


@step(
    Kind.REPORT,
    {"scores": "embedalign/scores/lexsub/random.json"},
    "lexsub/random",
    script="score_substitution",
)
def substitute_at_random(project: Project) -> Work:
    config, run = (
        project.config,
        {"variant": None, "name": "random", "model": "random", "seed": None, "untrained": False},
    )
    return Work(
        {"models": [], "data": _substitution_files(project)},
        {"run": run, "items": config.embedalign.substitution.items, "seed": config.seed},
    )


@model_step(Kind.SCORE, {"scores": _scores("{task_table}")}, "{task_table}/{variant}/{word_run}")
def score_word_space(project: Project, task_table: str, variant: str, word_run: str) -> Work:
    config, run, tasks = (
        project.config,
        word_models.find_run(project, variant, word_run),
        TASK_TABLES[task_table],
    )
    protocol = "linear" if tasks == "table4" else config.embedalign.protocol
    work = Work(
        {"models": _model_files(project, run), "tasks": project.file(gather_tasks, space_table=tasks)},
        {
            "run": run._asdict(),
            "classifiers": config.sentence_spaces.classifiers(tasks).model_copy(
                update={"protocols": [protocol]}
            ),
            "by_layer": task_table == "probing",
            "seed": config.seed,
        },
    )
    return word_models.with_network(project, run, work)


@step(Kind.REPORT, table("embedalign/{slide_table}"), "embedalign/{slide_table}", _choices)
def embedalign_table(project: Project, slide_table: str) -> Work:
    if slide_table == "ablation":
        ablated = project.config.embedalign.ablation_runs(project.config.seed)
        files = _score_files(project, "aer", ablated) + _score_files(project, "lexsub", ablated)
    else:
        files = _score_files(project, slide_table)
    if not files:
        raise LatentextError(
            f"config: embedalign: no model is left for {slide_table}.csv; see docs/embedalign.md"
        )
    random = project.files(substitute_at_random) if slide_table == "lexsub" else []
    not_run = [] if slide_table == "ablation" else _not_run(project, slide_table)
    return Work(
        {"scores": random + files},
        {
            "scale": project.config.scale,
            "not_run": not_run,
            "about": departures.word_columns(project.config, slide_table),
        },
    )


@step(Kind.REPORT, {"figure": "embedalign/alignments/{pair}.png"}, "embedalign/alignments-{pair}", _choices)
def alignment_figure(project: Project, pair: str) -> Work:
    return Work(
        {"scores": _score_files(project, "aer"), "gold": project.file(word_models.build_gold, pair=pair)}
    )


@step(Kind.REPORT, {"figure": "embedalign/layers.png"}, "embedalign/layers")
def layer_figure(project: Project) -> Work:
    runs = project.config.embedalign.representation_runs(project.config.seed)
    return Work({"scores": _score_files(project, "probing", runs)})


def groups(project: Project) -> dict[str, list[str]]:
    words = project.config.embedalign

    def files(tables: Iterable[str]) -> list[str]:
        return [file for name in tables for file in project.table_files(f"embedalign/{name}")]

    filled = [name for name in ("aer", "lexsub", "senteval") if _score_files(project, name)]
    pairs = [pair for pair in words.gold_pairs if not word_models.lacking_dataset(project, pair, pair)]
    figures = [project.file(alignment_figure, pair=pair) for pair in pairs if "aer" in filled]
    others = [*files(["lexsub", *TASK_TABLES]), project.file(layer_figure)]
    return {
        "embedalign": [*files(filled + ["ablation"] * bool(words.ablation)), *figures],
        "representations": others if words.representations else [],
    }
