"""Paths, traversals, disentanglement and maps: Tables 5 to 7 and 10 to 12."""

from latentext.experiment.plans.autoencoders import model_file, model_step
from latentext.experiment.plans.data import backbone_file, build_corpus, dataset_file
from latentext.experiment.steps import Kind, Project, Work, step, table


def _models(project: Project, corpus: str) -> list[str]:
    return [model_file(project, corpus, run) for run in sorted(project.config.run_names())]


def _distance(project: Project) -> str:
    settings = project.config.geometry
    own = project.own_file("geometry.word_vectors", settings.word_vectors)
    return own or backbone_file(project, settings.distance_model)


def fluency_file(project: Project) -> str:
    return backbone_file(project, project.config.geometry.fluency_model, optional=True)


@model_step(Kind.SCORE, {"record": "paths/{corpus}/{run}.json"}, "decode_paths/{corpus}/{run}")
def decode_paths(project: Project, corpus: str, run: str) -> Work:
    settings = project.config.geometry
    return Work(
        {
            "model": model_file(project, corpus, run),
            "test": project.file(build_corpus, "test", corpus=corpus),
        },
        {"pairs": settings.pairs, "spherical": settings.spherical},
    )


@model_step(Kind.SCORE, {"scores": "scores/{corpus}/paths.json"}, "score_paths/{corpus}")
def score_paths(project: Project, corpus: str) -> Work:
    records = [
        project.file(decode_paths, corpus=corpus, run=run) for run in sorted(project.config.scored_runs())
    ]
    static = bool(project.config.geometry.word_vectors)
    inputs = {"records": records, "distance": _distance(project), "fluency": fluency_file(project)}
    return Work(inputs, {"static": static})


@step(Kind.REPORT, table("table6"), "table6")
def table6(project: Project) -> Work:
    config = project.config
    scores = [project.file(score_paths, corpus=name) for name in config.corpora]
    return Work({"scores": scores}, {"scale": config.scale, "seed": config.seed})


@model_step(Kind.SCORE, {"record": "scores/{corpus}/examples.json"}, "decode_examples/{corpus}")
def decode_examples(project: Project, corpus: str) -> Work:
    settings = project.config.geometry
    return Work(
        {"models": _models(project, corpus), "distance": _distance(project)},
        {
            "settings": settings.examples,
            "static": bool(settings.word_vectors),
            "spherical": settings.spherical,
            "seed": project.config.seed,
        },
    )


@step(
    Kind.REPORT,
    {key: file for n in (5, 7, 10, 11, 12) for key, file in table(f"table{n}", f"table{n}").items()},
    "example_tables",
)
def example_tables(project: Project) -> Work:
    records = [project.file(decode_examples, corpus=name) for name in project.config.corpora]
    return Work({"records": records}, {"scale": project.config.scale})


@model_step(
    Kind.SCORE, {"record": "scores/{corpus}/disentanglement/{run}.json"}, "score_roles/{corpus}/{run}"
)
def score_roles(project: Project, corpus: str, run: str) -> Work:
    settings = project.config.geometry.disentanglement
    own = project.own_file("geometry.disentanglement.path", settings.path)
    roles = own or dataset_file(project, "worldtree-explanations")
    inputs = {"model": model_file(project, corpus, run), "roles": roles}
    return Work(inputs, {"settings": settings, "_order": list(settings.factors), "seed": project.config.seed})


@step(Kind.REPORT, table("disentanglement"), "disentanglement")
def disentanglement(project: Project) -> Work:
    config, runs = project.config, sorted(project.config.scored_runs())
    scores = [project.file(score_roles, corpus=name, run=run) for name in config.corpora for run in runs]
    return Work({"scores": scores}, {"scale": config.scale})


@model_step(Kind.SCORE, {"figure": "maps/{corpus}.png", "points": "maps/{corpus}.csv"}, "maps/{corpus}")
def maps(project: Project, corpus: str) -> Work:
    return Work(
        {"models": _models(project, corpus), "test": project.file(build_corpus, "test", corpus=corpus)},
        {"sentences": project.config.geometry.map_sentences, "seed": project.config.seed},
    )


def groups(project: Project) -> dict[str, list[str]]:
    drawn = [file for name in project.config.corpora for file in project.files(maps, corpus=name)]
    return {"geometry": [*project.files(table6), *project.files(example_tables), *drawn]}
