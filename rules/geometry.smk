"""Moves in the latent space: Tables 5 to 7 and 10 to 12, disentanglement and maps."""

GEOMETRY = CONFIG.geometry
FLUENCY = PATHS.backbone(GEOMETRY.fluency_model, optional=True)
MODELS = for_runs(rules.train_autoencoder.output.description, CONFIG.run_names)


rule decode_paths:
    """Decode paths between test sentences with one model."""
    input:
        stamp=check_stamp("decode_paths", "score"),
        model=rules.train_autoencoder.output.description,
        test=rules.build_corpus.output.test,
    output: record="<results>/paths/{corpus}/{run}.json"
    params: pairs=lambda w: CONFIG.paths_on(w.corpus), spherical=GEOMETRY.spherical, device=DEVICE, job=job_file
    log: "<logs>/decode_paths/{corpus}/{run}.log"
    benchmark: "<benchmarks>/decode_paths/{corpus}/{run}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=48000, runtime=240, **on_gpu(large=True)
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts decode_paths --model {input.model:q} --test {input.test:q}"
        " --pairs {params.pairs} --spherical {params.spherical} --device {params.device}"
        " --record {output.record:q} --job {params.job} 2>&1 | tee {log:q}"


rule score_paths:
    """Score the smoothness and fluency of all models' paths."""
    input:
        stamp=check_stamp("score_paths", "score"),
        records=for_runs(rules.decode_paths.output.record),
        distance=word_distance,
        fluency=FLUENCY,
    output: scores="<results>/scores/{corpus}/paths.json"
    params: static=bool(GEOMETRY.word_vectors), device=DEVICE, job=job_file
    log: "<logs>/score_paths/{corpus}.log"
    benchmark: "<benchmarks>/score_paths/{corpus}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=16000, runtime=120, **on_gpu()
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts score_paths --records {input.records:q} --distance {input.distance:q}"
        " --fluency {input.fluency:q} --static {params.static} --device {params.device}"
        " --scores {output.scores:q} --job {params.job} 2>&1 | tee {log:q}"


rule table6:
    """Table 6: the smoothness of paths."""
    input: stamp=check_stamp("table6", "report"), scores=for_corpora(rules.score_paths.output.scores)
    output: **table("table6", "Geometry")
    params: scale=SCALE, seed=CONFIG.seed, results=option(RESULTS), job=job_file
    log: "<logs>/table6.log"
    benchmark: "<benchmarks>/table6.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts table6 --scores {input.scores:q} --results {params.results:q}"
        " --scale={params.scale:q} --seed {params.seed} --path {output.csv:q} --job {params.job} 2>&1 | tee {log:q}"


rule decode_examples:
    """Decode and score the paper's example paths and traversals with every model."""
    input: stamp=check_stamp("decode_examples", "score"), models=MODELS, distance=word_distance
    output: record="<results>/scores/{corpus}/examples.json"
    params:
        settings=setting(GEOMETRY.examples),
        static=bool(GEOMETRY.word_vectors),
        spherical=GEOMETRY.spherical,
        seed=CONFIG.seed,
        device=DEVICE,
        job=job_file,
    log: "<logs>/decode_examples/{corpus}.log"
    benchmark: "<benchmarks>/decode_examples/{corpus}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=48000, runtime=240, **on_gpu(large=True)
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts decode_examples --models {input.models:q} --distance {input.distance:q}"
        " --settings {params.settings:q} --static {params.static} --spherical {params.spherical}"
        " --seed {params.seed} --device {params.device} --record {output.record:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule example_tables:
    """Tables 5, 7 and 10 to 12, which show sentences."""
    input: stamp=check_stamp("example_tables", "report"), records=for_corpora(rules.decode_examples.output.record)
    output: [file for name in targets.EXAMPLE_TABLES for file in table(name, "Geometry").values()]
    params: scale=SCALE, results=option(RESULTS), job=job_file
    log: "<logs>/example_tables.log"
    benchmark: "<benchmarks>/example_tables.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts example_tables --records {input.records:q} --scale={params.scale:q}"
        " --results {params.results:q} --job {params.job} 2>&1 | tee {log:q}"


rule score_roles:
    """Score how one model separates semantic roles."""
    input:
        stamp=check_stamp("score_roles", "score"),
        model=rules.train_autoencoder.output.description,
        roles=role_sentences,
    output: record="<results>/scores/{corpus}/disentanglement/{run}.json"
    params:
        settings=setting(GEOMETRY.disentanglement),
        _order=setting(list(GEOMETRY.disentanglement.factors)),
        seed=CONFIG.seed,
        device=DEVICE,
        job=job_file,
    log: "<logs>/score_roles/{corpus}/{run}.log"
    benchmark: "<benchmarks>/score_roles/{corpus}/{run}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=48000, runtime=240, **on_gpu(large=True)
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts score_roles --model {input.model:q} --roles {input.roles:q}"
        " --settings {params.settings:q} --seed {params.seed} --device {params.device}"
        " --record {output.record:q} --job {params.job} 2>&1 | tee {log:q}"


rule disentanglement:
    """The table of disentanglement scores."""
    input:
        stamp=check_stamp("disentanglement", "report"),
        scores=[
            rules.score_roles.output.record.format(corpus=corpus, run=run)
            for corpus in CONFIG.corpora
            for run in sorted(CONFIG.scored_runs(corpus))
        ],
    output: **table("disentanglement", "Geometry")
    params: scale=SCALE, results=option(RESULTS), job=job_file
    log: "<logs>/disentanglement.log"
    benchmark: "<benchmarks>/disentanglement.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts disentanglement --scores {input.scores:q} --results {params.results:q}"
        " --scale={params.scale:q} --path {output.csv:q} --job {params.job} 2>&1 | tee {log:q}"


rule maps:
    """Map the test sentences in each model's latent space."""
    input: stamp=check_stamp("maps", "score"), models=MODELS, test=rules.build_corpus.output.test
    output: figure=report("<results>/maps/{corpus}.png", category="Geometry"), points="<results>/maps/{corpus}.csv"
    params: sentences=GEOMETRY.map_sentences, seed=CONFIG.seed, device=DEVICE, job=job_file
    log: "<logs>/maps/{corpus}.log"
    benchmark: "<benchmarks>/maps/{corpus}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=48000, runtime=240, **on_gpu(large=True)
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts maps --models {input.models:q} --test {input.test:q}"
        " --sentences {params.sentences} --seed {params.seed} --device {params.device}"
        " --figure {output.figure:q} --job {params.job} 2>&1 | tee {log:q}"


rule geometry:
    """Tables 5 to 7 and 10 to 12, and the maps."""
    input: files_of("geometry")
