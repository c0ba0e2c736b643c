"""latentext: `./run snakemake --cores 8 results/table2.csv`. The targets are listed in docs/reproduce.md."""

import sys

# Not `workflow.basedir`: a folder made by `latentext init` includes this file from its installation.
HOME = str(workflow.current_basedir)
sys.path[:0] = [f"{HOME}/lib", HOME]

from rules.adapter import Adapter

# It reads config.yaml and the overlays, and lets stamps decide what runs.
ADAPTER = Adapter(workflow, config, HOME)
RESULTS = ADAPTER.config.results_dir
shell.prefix(ADAPTER.shell_prefix())


include: "rules/jobs.smk"
include: "rules/targets.smk"


# Here, because Snakemake forgets the default target of an included file.
rule default:
    default_target: True
    input:
        DEFAULT_FILES,


onstart:
    ADAPTER.started()


onerror:
    ADAPTER.failed()
