"""The targets that gather others, the scores for DVC, and the report."""

import os
from pathlib import Path

from latentext.errors import LatentextError
from latentext.experiment.config import GROUPS
from latentext.experiment.jobs.revisions import todays_digests
from latentext.experiment.plans import autoencoders, definitions, geometry, sentence_spaces, word_tables
from latentext.experiment.steps import Kind, Project, Work, step, table
from latentext.report.tables.layouts import FIGURES, LAYOUTS
from latentext.runtime.installation import PACKAGE

_WHERE_IT_RUNS = {"device", "threads", "processes", "parallel_models", "checkpoints", "live_curves", "data"}


def target_files(project: Project, name: str) -> list[str]:
    """Of a table or a group. The report, which `everything` ends with, is not among them."""
    if name == "everything":
        parts = [each for each in ("table1", "disentanglement", "control", *GROUPS) if each != name]
        return [file for each in parts for file in target_files(project, each)]
    for experiment in (autoencoders, geometry, sentence_spaces, definitions, word_tables):
        if name in (groups := experiment.groups(project)):
            return groups[name]
    return project.table_files(name)


def _configured_files(project: Project) -> list[str]:
    return list(
        dict.fromkeys(file for name in project.config.targets for file in target_files(project, name))
    )


@step(Kind.REPORT, {"path": "metrics.json"}, "metrics")
def metrics(project: Project) -> Work:
    files = _configured_files(project)
    return Work({"tables": [file for file in files if f"{file.removesuffix('.csv')}.md" in files]})


@step(Kind.REPORT, {"page": "report.html", **table("claims"), "provenance": "provenance.json"}, "report")
def report_page(project: Project) -> Work:
    """It waits for what this command builds, and shows the other tables as they are on disk."""
    config = project.config
    others = [Path(folder).expanduser() for folder in config.report.other_seeds]
    for folder in others:
        if not folder.is_dir() or folder.resolve() == Path(config.results_dir).resolve():
            raise LatentextError(
                f"config: report.other_seeds: '{folder}' is not another run's results folder; build it first"
            )
    asked = [name for name in (*GROUPS, *LAYOUTS) if project.asked & {name, *project.table_files(name)}]
    awaited = {*_configured_files(project), *(file for name in asked for file in target_files(project, name))}
    records = [f"{name}.json" for name in LAYOUTS]
    seeds = [str(folder / name) for folder in others for name in records if (folder / name).is_file()]
    return Work(
        {"_other_seeds": seeds, "_template": str(PACKAGE / "report/page.html")},
        {
            "config": config.model_dump(mode="json", exclude=_WHERE_IT_RUNS),
            "config_files": list(map(os.path.relpath, project.overlays)),
            "todays_code": list(todays_digests().values()),
        },
        waits_for=tuple(sorted(awaited)),
        shows=(*records, *FIGURES),
    )


def groups(project: Project) -> dict[str, list[str]]:
    """Every target that is a name for several files. `default` is what bare `snakemake` builds."""
    found = {name: target_files(project, name) for name in GROUPS}
    found["everything"] += project.files(report_page)
    return found | {
        "default": [*project.files(report_page), project.file(metrics), *_configured_files(project)]
    }
