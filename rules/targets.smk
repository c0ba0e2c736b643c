"""Targets that gather others."""

from latentext.experiment.config import GROUPS

if RESULTS != "results":

    # The README's target, given with a preset.
    rule misplaced_table:
        input:
            lambda w: sys.exit(f"error: this config writes under {RESULTS}; ask for {RESULTS}/{w.table}"),
        output:
            r"results/{table,(table\d+|claims|report|embedalign/\w+)\.(csv|md|tex|html)}",


def target_files(name):
    """Of a table or a group."""
    if name == "everything":
        return [file for each in ("table1", "disentanglement", *GROUPS) if each != name for file in target_files(each)]
    return list(map(str, getattr(rules, name).input)) if name in GROUPS else table_files(name)


TARGET_FILES = [file for name in CONFIG.targets for file in target_files(name)]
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
