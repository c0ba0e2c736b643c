"""The Invertible CVAE: from dictionaries and trained autoencoders to Tables 8 and 9, and Figure 6."""

DEFINITIONS = CONFIG.definitions
FLOW = "<results>/flows/{dictionary}/{run}/{flow}/{word_vectors}/{flow_table}"
# Table 9 is of flows that have seen their test items.
TRAINED_ON = {"table8": ["train"], "table9": ["train", "validation", "test"]}

wildcard_constraints:
    dictionary=one_of(DEFINITIONS.dictionaries),
    flow=one_of(DEFINITIONS.flows),
    word_vectors=one_of({kind for each in DEFINITIONS.dictionaries.values() for kind in each.kinds}),
    flow_table=one_of(TRAINED_ON),


rule build_dictionary:
    """Gather one dictionary's words, glosses and word vectors."""
    input:
        stamp=check_stamp("build_dictionary", "prepare"),
        sources=lambda w: list(dictionary_files.sources(PATHS, w.dictionary).values()),
    output:
        record="<results>/dictionaries/{dictionary}/dictionary.json",
        vectors="<results>/dictionaries/{dictionary}/vectors.safetensors",
    params:
        settings=setting(lambda w: DEFINITIONS.dictionaries[w.dictionary]),
        seed=CONFIG.seed,
        sources=option(lambda w: {role: unlinked(file) for role, file in dictionary_files.sources(PATHS, w.dictionary).items()}),
        device=DEVICE,
        job=job_file,
    log: "<logs>/dictionaries/{dictionary}.log"
    benchmark: "<benchmarks>/dictionaries/{dictionary}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=16000, runtime=120, **on_gpu()
    priority: 1
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts build_dictionary --sources {params.sources:q} --settings {params.settings:q}"
        " --seed {params.seed} --device {params.device} --record {output.record:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule fine_tune:
    """Fine-tune one autoencoder on a dictionary's glosses, and encode them."""
    input:
        stamp=check_stamp("fine_tune", "train", named_by=["run"]),
        model=PATHS.model(CONFIG.definitions_corpus, "{run}"),
        dictionary=rules.build_dictionary.output.record,
    output:
        description="<results>/flows/{dictionary}/{run}/model.json",
        weights="<results>/flows/{dictionary}/{run}/weights.safetensors",
        history="<results>/flows/{dictionary}/{run}/history.csv",
        posteriors="<results>/flows/{dictionary}/{run}/posteriors.safetensors",
    params:
        settings=setting(DEFINITIONS.fine_tuning),
        seed=CONFIG.seed,
        device=DEVICE,
        processes=option(processes),
        job=job_file,
    log: "<logs>/fine_tune/{dictionary}/{run}.log"
    benchmark: "<benchmarks>/fine_tune/{dictionary}/{run}.tsv"
    threads: lambda w: CONFIG.threads * processes(w)
    resources: mem_mb=64000, runtime=1440, **on_gpu(processes, large=True)
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts fine_tune --model {input.model:q} --dictionary {input.dictionary:q}"
        " --settings {params.settings:q} --seed {params.seed} --device {params.device}"
        " --processes {params.processes} --posteriors {output.posteriors:q} --job {params.job} 2>&1 | tee {log:q}"


rule train_flow:
    """Train the flow between one kind of word vector and one autoencoder's latent space."""
    input:
        stamp=check_stamp("train_flow", "train", named_by=["run", "flow"]),
        dictionary=rules.build_dictionary.output.record,
        model=rules.fine_tune.output.description,
        posteriors=rules.fine_tune.output.posteriors,
    output: description=f"{FLOW}/flow.json", weights=f"{FLOW}/flow.safetensors", history=f"{FLOW}/history.csv"
    params:
        settings=setting(lambda w: DEFINITIONS.flows[w.flow].method()),
        seed=CONFIG.seed,
        splits=option(lambda w: TRAINED_ON[w.flow_table]),
        device=DEVICE,
        job=job_file,
    log: "<logs>/train_flow/{dictionary}/{run}/{flow}-{word_vectors}-{flow_table}.log"
    benchmark: "<benchmarks>/train_flow/{dictionary}/{run}/{flow}-{word_vectors}-{flow_table}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=16000, runtime=720, **on_gpu()
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts train_flow --dictionary {input.dictionary:q} --posteriors {input.posteriors:q}"
        " --kind {wildcards.word_vectors:q} --splits {params.splits:q} --settings {params.settings:q}"
        " --seed {params.seed} --device {params.device} --history {output.history:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule answer_dictionary:
    """Define the test words, and find words for the test glosses, with one autoencoder's flows."""
    input:
        stamp=check_stamp("answer_dictionary", "score"),
        dictionary=rules.build_dictionary.output.record,
        model=rules.fine_tune.output.description,
        posteriors=rules.fine_tune.output.posteriors,
        flows=lambda w: dictionary_files.flows(PATHS, w.dictionary, w.flow_table, "flow.json", [w.run]),
    output: record="<results>/definitions/{dictionary}/{run}/{flow_table}.json"
    params: splits=lambda w: TRAINED_ON[w.flow_table], device=DEVICE, job=job_file
    log: "<logs>/answer_dictionary/{dictionary}/{run}-{flow_table}.log"
    benchmark: "<benchmarks>/answer_dictionary/{dictionary}/{run}-{flow_table}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=48000, runtime=240, **on_gpu(large=True)
    priority: 1
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts answer_dictionary --dictionary {input.dictionary:q} --flows {input.flows:q}"
        " --posteriors {input.posteriors:q} --splits {params.splits} --device {params.device}"
        " --record {output.record:q} --job {params.job} 2>&1 | tee {log:q}"


rule score_definitions:
    """Score all answers for one dictionary, beside the controls."""
    input:
        stamp=check_stamp("score_definitions", "score"),
        records=lambda w: expand(
            rules.answer_dictionary.output.record,
            dictionary=w.dictionary,
            flow_table=w.flow_table,
            run=dictionary_files.starting_runs(CONFIG),
        ),
        dictionary=rules.build_dictionary.output.record,
        distance=PATHS.backbone(DEFINITIONS.distance_model),
    output: scores="<results>/definitions/{dictionary}/{flow_table}.json"
    params:
        constant_gloss=setting(DEFINITIONS.constant_gloss),
        corpus=setting(CONFIG.definitions_corpus),
        splits=lambda w: TRAINED_ON[w.flow_table],
        device=DEVICE,
        job=job_file,
    log: "<logs>/score_definitions/{dictionary}-{flow_table}.log"
    benchmark: "<benchmarks>/score_definitions/{dictionary}-{flow_table}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=16000, runtime=120, **on_gpu()
    priority: 1
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts score_definitions --records {input.records:q} --dictionary {input.dictionary:q}"
        " --distance {input.distance:q} --constant-gloss={params.constant_gloss:q} --corpus {params.corpus:q}"
        " --splits {params.splits} --device {params.device} --scores {output.scores:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule flow_curves:
    """Figure 6: the flows' losses."""
    input:
        stamp=check_stamp("flow_curves", "report"),
        histories=lambda w: dictionary_files.flows(PATHS, w.dictionary, w.flow_table, "history.csv"),
    output: figure=report("<results>/figure6/{dictionary}-{flow_table}.png", category="Definitions")
    params: job=job_file
    log: "<logs>/flow_curves/{dictionary}-{flow_table}.log"
    benchmark: "<benchmarks>/flow_curves/{dictionary}-{flow_table}.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts flow_curves --histories {input.histories:q} --path {output.figure:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule definition_table:
    """Table 8 or 9, and a sample of its definitions."""
    input:
        stamp=check_stamp("definition_table", "report"),
        scores=expand(rules.score_definitions.output.scores, dictionary=list(DEFINITIONS.dictionaries), allow_missing=True),
        curves=expand(rules.flow_curves.output.figure, dictionary=list(DEFINITIONS.dictionaries), allow_missing=True),
    output: **table("{flow_table}", "Definitions"), samples="<results>/{flow_table}-definitions.csv"
    params:
        scale=SCALE,
        seed=CONFIG.seed,
        departures=setting(departures.of_definitions(CONFIG)),
        results=option(RESULTS),
        job=job_file,
    log: "<logs>/{flow_table}.log"
    benchmark: "<benchmarks>/{flow_table}.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts definition_table --scores {input.scores:q} --results {params.results:q}"
        " --scale={params.scale:q} --seed {params.seed} --departures {params.departures:q} --path {output.csv:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule definitions:
    """Tables 8 and 9."""
    input: files_of("definitions")
