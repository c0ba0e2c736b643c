"""The report. It waits for what this run builds, and shows the other tables as they are on disk."""

from latentext.files import sha256
from latentext.report.layouts import FIGURES, LAYOUTS

WHERE_IT_RUNS = {"device", "threads", "processes", "parallel_models", "checkpoints", "data"}
ASKED = [os.path.normpath(each) for each in workflow.dag_settings.targets] if workflow.dag_settings else []
SHOWN = [f"{RESULTS}/{name}.json" for name in LAYOUTS]
AWAITED = TARGET_FILES + [file for name in GROUPS if name in ASKED for file in target_files(name)]
AWAITED += [file for name in LAYOUTS if set(table_files(name)) & set(ASKED) for file in table_files(name)]
# Curves are drawn with their tables.
SHOWN += [str(file) for each in FIGURES if not each.startswith(("curves", "figure6")) for file in Path(RESULTS).glob(each)]
SHOWN += [str(Path(folder, f"{name}.json").expanduser()) for folder in CONFIG.report.other_seeds for name in LAYOUTS]

for folder in CONFIG.report.other_seeds:
    if not Path(folder).expanduser().is_dir() or Path(folder).expanduser().resolve() == Path(RESULTS).resolve():
        sys.exit(f"error: config: report.other_seeds: '{folder}' is not another run's results folder; build it first")


def unawaited(wildcards):
    """As inputs, they would be built again whenever they are out of date."""
    return [f"{file} {sha256(Path(file))}" for file in sorted({*SHOWN} - {*AWAITED}) if Path(file).is_file()]


def report_files(wildcards):
    return [Path(HOME, "lib/latentext/report", name) for name in ("page.html", "claims.yaml", "published.yaml")]


rule report_page:
    input:
        sorted(set(AWAITED)),
    output:
        f"{RESULTS}/report.html",
        f"{RESULTS}/claims.csv",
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
