"""A rule for each step of the plans in lib/latentext/experiment/plans/, under the step's name."""

for declared in ADAPTER.declarations():

    rule:
        name:
            declared.name
        input:
            declared.inputs,
        output:
            declared.outputs,
        log:
            declared.log,
        wildcard_constraints:
            **declared.constraints,
        params:
            job=declared.job,
        threads: declared.threads
        resources:
            **declared.resources,
        priority: declared.priority
        localrule: declared.is_local
        shell:
            "python -m workflow_scripts {params.job:q} {threads} 2>&1 | tee {log:q}"


# Snakemake deletes a rule's outputs before it runs. So a training's only output is a token, and its model
# stays in place until the next one is ready. This rule leads from a model's file to that token.
rule trained_file:
    input:
        ADAPTER.token_of_trained_file,
    output:
        update(f"{RESULTS}/{{file}}"),
    wildcard_constraints:
        file=ADAPTER.trained_files(),
    localrule: True
    shell:
        "true"
