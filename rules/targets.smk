"""Targets that are names: `default`, `everything` and the other groups, and `cache_backbones`."""

for group_name, group_files in ADAPTER.groups().items():

    rule:
        name:
            group_name
        default_target: group_name == "default"
        input:
            group_files,


# After a `dvc pull`, the records are there but this machine's cache may lack their models.
rule cache_backbones:
    localrule: True
    shell:
        "python -m workflow_scripts.cache_backbones {RESULTS:q}/backbones"
