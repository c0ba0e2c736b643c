"""The report. It waits for what this run builds, and shows the other tables as they are on disk."""

from latentext.storage.files import sha256
from latentext.report.tables.layouts import FIGURES, LAYOUTS

WHERE_IT_RUNS = {"device", "threads", "processes", "parallel_models", "checkpoints", "data"}

for folder in CONFIG.report.other_seeds:
    if not Path(folder).expanduser().is_dir() or Path(folder).expanduser().resolve() == Path(RESULTS).resolve():
        sys.exit(f"error: config: report.other_seeds: '{folder}' is not another run's results folder; build it first")


def awaited(wildcards):
    """The config's targets and the command's, which are not known yet when this file is read."""
    asked = set(map(os.path.normpath, workflow.dag_settings.targets))
    names = [name for name in (*GROUPS, *LAYOUTS) if asked & {name, *table_files(name)}]
    return sorted({*TARGET_FILES, *(file for name in names for file in target_files(name))})


def unawaited(wildcards):
    """As inputs, they would be built again whenever they are out of date."""
    folders = [RESULTS, *CONFIG.report.other_seeds]
    shown = [Path(folder, f"{name}.json").expanduser() for folder in folders for name in LAYOUTS]
    apart = [each for each in FIGURES if not each.startswith(("curves", "figure6"))]  # from their tables
    shown += [file for pattern in apart for file in sorted(Path(RESULTS).glob(pattern))]
    inputs = set(map(Path, awaited(wildcards)))
    return [f"{file} {sha256(file)}" for file in shown if file.is_file() and file not in inputs]


def report_files(wildcards):
    return [Path(HOME, "lib/latentext/report", name) for name in ("page.html", "claims/claims.yaml", "published.yaml")]


rule report_page:
    input:
        awaited,
    output:
        f"{RESULTS}/report.html",
        table_files("claims"),
        f"{RESULTS}/provenance.json",
    log:
        f"{RESULTS}/logs/report.log",
    params:
        others=unawaited,
        config=lambda w: CONFIG.model_dump_json(exclude=WHERE_IT_RUNS),
        overlays=lambda w: json.dumps([os.path.relpath(file) for file in workflow.overwrite_configfiles or []]),
        code=code("report"),
        data=lambda w: [sha256(file) for file in report_files(w)],
    localrule: True
    shell:
        "python -m workflow_scripts.report --results {RESULTS:q} --config {params.config:q}"
        " --overlays {params.overlays:q} 2>&1 | tee {log:q}"


rule everything:
    input:
        target_files("everything"),
        rules.report_page.output,
