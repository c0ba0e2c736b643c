"""Sentence vectors on similarity (Table 3), probing (Table 4) and SentEval's transfer tasks."""

SPACES = CONFIG.sentence_spaces

wildcard_constraints:
    space_table="table3|table4|transfer",
    encoder="[^/]+",


rule gather_tasks:
    """Read and sample one table's tasks."""
    input: stamp=check_stamp("gather_tasks", "score"), sources=task_sources
    output: record="<results>/tasks/{space_table}.json"
    params: settings=setting(task_set), job=job_file
    log: "<logs>/tasks/{space_table}.log"
    benchmark: "<benchmarks>/tasks/{space_table}.tsv"
    resources: mem_mb=8000, runtime=120
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts gather_tasks --sources {input.sources:q} --settings {params.settings:q}"
        " --record {output.record:q} --job {params.job} 2>&1 | tee {log:q}"


rule train_stand_in_vectors:
    """Train word vectors on a corpus, in place of published ones."""
    input:
        stamp=check_stamp("train_stand_in_vectors", "train", named_by=["encoder"]),
        train=PATHS.split(CONFIG.spaces_corpus, "train"),
    output: vectors="<results>/word-vectors/{encoder}.bin"
    wildcard_constraints: encoder=one_of(name for name, each in SPACES.encoders.items() if each.train)
    params:
        replaces=lambda w: SPACES.encoders[w.encoder].vectors,
        size=lambda w: SPACES.encoders[w.encoder].train.size,
        epochs=lambda w: SPACES.encoders[w.encoder].train.epochs,
        seed=CONFIG.seed,
        job=job_file,
    log: "<logs>/word-vectors/{encoder}.log"
    benchmark: "<benchmarks>/word-vectors/{encoder}.tsv"
    resources: mem_mb=8000, runtime=120
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts train_word_vectors --train {input.train:q} --replaces {params.replaces:q}"
        " --size {params.size} --epochs {params.epochs} --seed {params.seed} --vectors {output.vectors:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule score_sentence_spaces:
    """Score all rows over the same network, which then loads and runs once."""
    input:
        stamp=check_stamp("score_sentence_spaces", "score"),
        tasks=rules.gather_tasks.output.record,
        models=lambda w: row_group(w).files,
    output: scores="<results>/sentence-spaces/{space_table}/{encoder}.json"
    params: group=setting(row_group), cache=option(SPACES.cache), device=DEVICE, job=job_file
    log: "<logs>/sentence-spaces/{space_table}/{encoder}.log"
    benchmark: "<benchmarks>/sentence-spaces/{space_table}/{encoder}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=48000, runtime=720, **on_gpu()
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts score_sentence_spaces --tasks {input.tasks:q} --group {params.group:q}"
        " --cache {params.cache:q} --device {params.device} --scores {output.scores:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule sentence_space_table:
    """Table 3, Table 4 or the transfer table."""
    input:
        stamp=check_stamp("sentence_space_table", "report"),
        tasks=rules.gather_tasks.output.record,
        scores=lambda w: expand(
            rules.score_sentence_spaces.output.scores,
            space_table=w.space_table,
            encoder=list(space_rows.row_groups(PATHS, w.space_table)),
        ),
    output: **table("{space_table}", "Sentence spaces")
    params:
        rows=lambda w: [row.name for row in space_rows.rows(PATHS, w.space_table)],
        scale=SCALE,
        of_tasks=setting(lambda w: departures.of_tasks(CONFIG, w.space_table)),
        of_corpus=setting(departures.of_starting_corpus(CONFIG, CONFIG.spaces_corpus)),
        job=job_file,
    log: "<logs>/{space_table}.log"
    benchmark: "<benchmarks>/{space_table}.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts sentence_space_table --tasks {input.tasks:q} --scores {input.scores:q}"
        " --rows {params.rows:q} --scale={params.scale:q} --of-tasks {params.of_tasks:q}"
        " --of-corpus {params.of_corpus:q} --path {output.csv:q} --job {params.job} 2>&1 | tee {log:q}"


rule sentence_spaces:
    """Tables 3 and 4, and the transfer table."""
    input: files_of("sentence_spaces")
