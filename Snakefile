"""latentext: `./run snakemake --cores 8 results/table2.csv`. The targets are listed in docs/workflow.md."""

import sys

# Not `workflow.basedir`: a folder made by `latentext init` includes this file from its installation.
HOME = str(workflow.current_basedir)
sys.path.insert(0, f"{HOME}/lib")


configfile: f"{workflow.basedir}/config.yaml"


include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/models.smk"
include: "rules/reconstruction.smk"
include: "rules/geometry.smk"
include: "rules/sentence_spaces.smk"
include: "rules/definitions.smk"
include: "rules/alignment.smk"
include: "rules/embedalign.smk"
include: "rules/targets.smk"
include: "rules/report.smk"
include: "rules/freshness.smk"


rule default:
    default_target: True
    input:
        rules.report_page.output,
        rules.metrics.output,
        TARGET_FILES,
