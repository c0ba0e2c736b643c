"""The Invertible CVAE: dictionaries, flows, Tables 8 and 9 and Figure 6."""

import json

from latentext.experiment.definitions.plan import TRAINED_ON, context_model, starting_corpus, starting_runs

DEFINITIONS = CONFIG.definitions
# Asked only when these tables are, so that a config without their models can still build the others.
flow_corpus = plain_errors()(lambda *_: starting_corpus(CONFIG))
flow_runs = plain_errors()(lambda: starting_runs(CONFIG))


def dictionary_inputs(wildcards):
    """By role."""
    settings, key = DEFINITIONS.dictionaries[wildcards.dictionary], f"definitions.dictionaries.{wildcards.dictionary}"
    inputs = {
        "dataset": settings.dataset and dataset_file(settings.dataset),
        "train": own_file(f"{key}.path", settings.path),
        "test": own_file(f"{key}.test_path", settings.test_path),
        **{f"vectors.{kind}": own_file(f"{key}.vector_files.{kind}", path) for kind, path in settings.vector_files.items()},
    }
    if settings.dataset == "wordnet":
        inputs["seen"] = corpus_file(flow_corpus(), "train.txt")
        inputs["context_model"] = "contextual" in settings.kinds and backbone_file(
            plain_errors()(context_model)(CONFIG, wildcards.dictionary)
        )
    return {role: path for role, path in inputs.items() if path}


def flow_files(dictionary, runs, table, name):
    return [
        f"{RESULTS}/flows/{dictionary}/{run}/{flow}/{kind}/{table}/{name}"
        for run in runs
        for flow, settings in DEFINITIONS.flows.items()
        if table in settings.tables
        for kind in DEFINITIONS.dictionaries[dictionary].kinds
    ]


wildcard_constraints:
    dictionary=one_of(DEFINITIONS.dictionaries),
    flow=one_of(DEFINITIONS.flows),
    word_vectors=one_of(kind for each in DEFINITIONS.dictionaries.values() for kind in each.kinds),
    flow_table=one_of(TRAINED_ON),


rule build_dictionary:
    input:
        lambda w: list(dictionary_inputs(w).values()),
    output:
        record=f"{RESULTS}/dictionaries/{{dictionary}}/dictionary.json",
        vectors=f"{RESULTS}/dictionaries/{{dictionary}}/vectors.safetensors",
    log:
        f"{RESULTS}/logs/dictionaries/{{dictionary}}.log",
    params:
        settings=lambda w: DEFINITIONS.dictionaries[w.dictionary].model_dump_json(),
        inputs=lambda w: json.dumps(dictionary_inputs(w)),
        seed=CONFIG.seed,
        code=code("build_dictionary"),
    threads: CONFIG.threads
    priority: 1
    resources:
        models=1,
    shell:
        "python -m workflow_scripts.build_dictionary --settings {params.settings:q} --inputs {params.inputs:q}"
        " --record {output.record:q} --seed {params.seed} --device {DEVICE:q} 2>&1 | tee {log:q}"


rule fine_tune:
    input:
        model=lambda w: model_file(flow_corpus(), w.run),
        dictionary=rules.build_dictionary.output.record,
    output:
        description=f"{RESULTS}/flows/{{dictionary}}/{{run}}/model.json",
        weights=f"{RESULTS}/flows/{{dictionary}}/{{run}}/weights.safetensors",
        history=f"{RESULTS}/flows/{{dictionary}}/{{run}}/history.csv",
        posteriors=f"{RESULTS}/flows/{{dictionary}}/{{run}}/posteriors.safetensors",
    log:
        f"{RESULTS}/logs/fine_tune/{{dictionary}}/{{run}}.log",
    params:
        settings=lambda w: DEFINITIONS.fine_tuning.model_dump_json(),
        seed=CONFIG.seed,
        code=training_code("fine_tune"),
        resume=resume,
    threads: lambda w: CONFIG.threads * processes(w)
    resources:
        models=processes,
    shell:
        RESUMABLE + TEAM +
        "python -m workflow_scripts.fine_tune --model {input.model:q} --dictionary {input.dictionary:q}"
        " --settings {params.settings:q} --posteriors {output.posteriors:q} --seed {params.seed}"
        " --device {DEVICE:q} 2>&1 | tee {log:q}"


rule train_flow:
    input:
        dictionary=rules.build_dictionary.output.record,
        model=rules.fine_tune.output.description,
        posteriors=rules.fine_tune.output.posteriors,
    output:
        multiext(
            f"{RESULTS}/flows/{{dictionary}}/{{run}}/{{flow}}/{{word_vectors}}/{{flow_table}}/flow",
            ".json",
            ".safetensors",
        ),
        history=f"{RESULTS}/flows/{{dictionary}}/{{run}}/{{flow}}/{{word_vectors}}/{{flow_table}}/history.csv",
    log:
        f"{RESULTS}/logs/train_flow/{{dictionary}}/{{run}}/{{flow}}-{{word_vectors}}-{{flow_table}}.log",
    params:
        settings=lambda w: DEFINITIONS.flows[w.flow].method().model_dump_json(),
        seed=CONFIG.seed,
        code=training_code("train_flow"),
        resume=resume,
    threads: CONFIG.threads
    resources:
        models=1,
    shell:
        RESUMABLE +
        "python -m workflow_scripts.train_flow --dictionary {input.dictionary:q} --posteriors {input.posteriors:q}"
        " --settings {params.settings:q} --history {output.history:q} --seed {params.seed} --device {DEVICE:q}"
        " 2>&1 | tee {log:q}"


rule answer_dictionary:
    input:
        dictionary=rules.build_dictionary.output.record,
        model=rules.fine_tune.output.description,
        posteriors=rules.fine_tune.output.posteriors,
        flows=lambda w: flow_files(w.dictionary, [w.run], w.flow_table, "flow.json"),
    output:
        f"{RESULTS}/definitions/{{dictionary}}/{{run}}/{{flow_table}}.json",
    log:
        f"{RESULTS}/logs/answer_dictionary/{{dictionary}}/{{run}}-{{flow_table}}.log",
    params:
        code=code("answer_dictionary"),
    threads: CONFIG.threads
    priority: 1
    resources:
        models=1,
    shell:
        "python -m workflow_scripts.answer_dictionary --dictionary {input.dictionary:q}"
        " --posteriors {input.posteriors:q} --record {output:q} --device {DEVICE:q} {input.flows:q}"
        " 2>&1 | tee {log:q}"


rule score_definitions:
    input:
        records=lambda w: expand(rules.answer_dictionary.output, run=flow_runs(), **w),
        dictionary=rules.build_dictionary.output.record,
        distance=backbone_file(DEFINITIONS.distance_model),
    output:
        f"{RESULTS}/definitions/{{dictionary}}/{{flow_table}}.json",
    log:
        f"{RESULTS}/logs/score_definitions/{{dictionary}}-{{flow_table}}.log",
    params:
        constant=lambda w: DEFINITIONS.constant_gloss,
        corpus=flow_corpus,
        code=code("score_definitions"),
    threads: CONFIG.threads
    priority: 1
    resources:
        models=1,
    shell:
        "python -m workflow_scripts.score_definitions --dictionary {input.dictionary:q} --distance {input.distance:q}"
        " --constant-gloss={params.constant:q} --corpus {params.corpus:q} --scores {output:q} --device {DEVICE:q}"
        " {input.records:q} 2>&1 | tee {log:q}"


rule flow_curves:
    input:
        lambda w: flow_files(w.dictionary, flow_runs(), w.flow_table, "history.csv"),
    output:
        f"{RESULTS}/figure6/{{dictionary}}-{{flow_table}}.png",
    log:
        f"{RESULTS}/logs/flow_curves/{{dictionary}}-{{flow_table}}.log",
    params:
        code=code("flow_curves"),
    localrule: True
    shell:
        "python -m workflow_scripts.flow_curves --figure {output:q} {input:q} 2>&1 | tee {log:q}"


rule definition_table:
    input:
        scores=expand(rules.score_definitions.output, dictionary=DEFINITIONS.dictionaries, allow_missing=True),
        curves=expand(rules.flow_curves.output, dictionary=DEFINITIONS.dictionaries, allow_missing=True),
    output:
        table_files("{flow_table}"),
        f"{RESULTS}/{{flow_table}}-definitions.csv",
    log:
        f"{RESULTS}/logs/{{flow_table}}.log",
    params:
        scale=CONFIG.scale,
        seed=CONFIG.seed,
        code=code("definition_table"),
    localrule: True
    shell:
        "python -m workflow_scripts.definition_table --table {output[0]:q} --results {RESULTS:q}"
        " --scale={params.scale:q} --seed {params.seed} {input.scores:q} 2>&1 | tee {log:q}"


rule definitions:
    input:
        [table_files(table) for table in TRAINED_ON],
