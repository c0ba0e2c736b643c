"""From the tables to the verdicts, the report, and the scores that DVC compares."""

from latentext.report.tables.layouts import FIGURES, LAYOUTS

WHERE_IT_RUNS = {"device", "threads", "processes", "parallel_models", "large_gpu", "checkpoints", "live_curves", "data"}


rule metrics:
    """Gather the main scores of the config's `targets`."""
    input:
        stamp=check_stamp("metrics", "report"),
        tables=lambda w: [file.removesuffix("md") + "csv" for file in configured_targets(w) if file.endswith(".md")],
    output: metrics="<results>/metrics.json"
    params: job=job_file
    log: "<logs>/metrics.log"
    benchmark: "<benchmarks>/metrics.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts metrics --tables {input.tables:q} --path {output.metrics:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule report_page:
    """Judge the claims. It waits for the tables that this command builds, and shows the others as they are."""
    input:
        stamp=check_stamp("report_page", "report"),
        built_first=files_of(*CONFIG.targets, *targets.named_in(PATHS, COMMAND.words)),
        other_seeds=lambda w: targets.of_other_seeds(CONFIG),
    output: page="<results>/report.html", **table("claims", "Claims"), provenance="<results>/provenance.json"
    params:
        config=setting(CONFIG.model_dump(mode="json", exclude=WHERE_IT_RUNS)),
        config_files=setting([os.path.relpath(file) for file in COMMAND.overlays(PATHS.folder)]),
        shown=setting([*(f"{name}.json" for name in LAYOUTS), *FIGURES]),
        results=option(RESULTS),
        job=job_file,
    log: "<logs>/report.log"
    benchmark: "<benchmarks>/report.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts report_page --results {params.results:q} --config {params.config:q}"
        " --config-files {params.config_files:q} --job {params.job} 2>&1 | tee {log:q}"


rule everything:
    """Every table and figure, and the report."""
    input: files_of("everything"), rules.report_page.output
