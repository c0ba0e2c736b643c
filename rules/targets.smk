"""Targets that are names: `everything`, the other groups, and `cache_backbones`."""

GROUP_FILES = ADAPTER.groups()
DEFAULT_FILES = GROUP_FILES.pop("default")

for group_name, group_files in GROUP_FILES.items():

    rule:
        name:
            group_name
        input:
            group_files,


# After a `dvc pull`, the records are there but this machine's cache may lack their models.
rule cache_backbones:
    localrule: True
    shell:
        "python -m workflow_scripts.cache_backbones {RESULTS:q}/backbones"
