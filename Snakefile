"""latentext: `./run snakemake --cores 8 results/table2.csv`. The targets are listed in docs/reproduce.md."""

import sys

# A copy of the tree runs its own library, and not the installed one.
sys.path.insert(0, f"{workflow.basedir}/lib")


include: "rules/common.smk"


pathvars:
    results=RESULTS,
    logs=f"{RESULTS}/logs",
    benchmarks=f"{RESULTS}/benchmarks",


include: "rules/data.smk"
include: "rules/pretrain.smk"
include: "rules/reconstruction.smk"
include: "rules/sentence_spaces.smk"
include: "rules/geometry.smk"
include: "rules/control.smk"
include: "rules/definitions.smk"
include: "rules/embedalign.smk"
include: "rules/report.smk"


rule default:
    """The config's `targets`, their scores for DVC, and the report."""
    default_target: True
    input:
        rules.report_page.output,
        rules.metrics.output,
        configured_targets,


# Copies new models into the store and mends the file times of a copied results folder, also in a dry run.
take_in_results()


onstart:
    before_jobs()


onerror:
    repeat_errors()
