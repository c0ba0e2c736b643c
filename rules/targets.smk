"""Targets that gather others."""

from latentext.config import GROUPS

if RESULTS != "results":

    # The README's target, given with a preset.
    rule misplaced_table:
        input:
            lambda w: sys.exit(f"error: this config writes under {RESULTS}; ask for {RESULTS}/{w.table}"),
        output:
            r"results/{table,(table\d+|embedalign/\w+)\.(csv|md|tex)}",


rule everything:
    input:
        rules.table1.output,
        rules.disentanglement.output,
        [getattr(rules, group).input for group in GROUPS if group != "everything"],


TARGET_FILES = [
    str(file) for name in CONFIG.targets for file in (getattr(rules, name).input if name in GROUPS else table_files(name))
]
TARGET_TABLES = list(dict.fromkeys(file for file in TARGET_FILES if f"{file.removesuffix('.csv')}.md" in TARGET_FILES))


rule metrics:
    input:
        TARGET_TABLES,
    output:
        f"{RESULTS}/metrics.json",
    log:
        f"{RESULTS}/logs/metrics.log",
    params:
        code=code("metrics"),
    localrule: True
    shell:
        "python -m workflow_scripts.metrics --metrics {output:q} {input:q} 2>&1 | tee {log:q}"
