"""From trained autoencoders to Table 2 and its figures."""

RECONSTRUCTION = CONFIG.reconstruction


rule reconstruct:
    """Encode and decode the test sentences with one model."""
    input:
        stamp=check_stamp("reconstruct", "score"),
        model=rules.train_autoencoder.output.description,
        test=rules.build_corpus.output[RECONSTRUCTION.split],
    output:
        record="<results>/reconstructions/{corpus}/{run}.json",
        readable="<results>/reconstructions/{corpus}/{run}.csv",
    params:
        sentences=lambda w: CONFIG.reconstructions_on(w.corpus),
        sample_seed=CONFIG.seed if RECONSTRUCTION.sampled else None,
        importance_samples=RECONSTRUCTION.importance_samples,
        seed=CONFIG.seed,
        device=DEVICE,
        job=job_file,
    log: "<logs>/reconstruct/{corpus}/{run}.log"
    benchmark: "<benchmarks>/reconstruct/{corpus}/{run}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=48000, runtime=240, **on_gpu(large=True)
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts reconstruct --model {input.model:q} --test {input.test:q}"
        " --sentences {params.sentences} --sample-seed {params.sample_seed} --seed {params.seed}"
        " --importance-samples {params.importance_samples} --device {params.device}"
        " --record {output.record:q} --readable {output.readable:q} --job {params.job} 2>&1 | tee {log:q}"


rule reconstruct_own:
    """The same with an autoencoder from the user's file."""
    input:
        stamp=check_stamp("reconstruct_own", "score"),
        code=lambda w: own_code("autoencoders", w.own),
        train=rules.build_corpus.output.train,
        test=rules.build_corpus.output[RECONSTRUCTION.split],
    output:
        record="<results>/reconstructions/{corpus}/{own}.json",
        readable="<results>/reconstructions/{corpus}/{own}.csv",
    wildcard_constraints: own=one_of(RECONSTRUCTION.autoencoders)
    params: sentences=lambda w: CONFIG.reconstructions_on(w.corpus), seed=CONFIG.seed, job=job_file
    log: "<logs>/reconstruct/{corpus}/{own}.log"
    benchmark: "<benchmarks>/reconstruct/{corpus}/{own}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=32000, runtime=240, **on_gpu()
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts reconstruct_own --code {input.code:q} --train {input.train:q}"
        " --test {input.test:q} --sentences {params.sentences} --seed {params.seed}"
        " --record {output.record:q} --readable {output.readable:q} --job {params.job} 2>&1 | tee {log:q}"


RECONSTRUCTIONS = for_runs(rules.reconstruct.output.record, also=RECONSTRUCTION.autoencoders)


rule score_reconstructions:
    """Score all models of a corpus in one job, because loading the scorers takes longer than using them."""
    input:
        stamp=check_stamp("score_reconstructions", "score"),
        records=RECONSTRUCTIONS,
        cosine=PATHS.backbone(RECONSTRUCTION.cosine_model),
        bleurt=PATHS.backbone(RECONSTRUCTION.bleurt.checkpoint, optional=not RECONSTRUCTION.bleurt.required),
        train=rules.build_corpus.output.train,
    output: scores="<results>/scores/{corpus}/reconstruction.json"
    params: settings=setting(RECONSTRUCTION.bleurt), retrieval=RECONSTRUCTION.retrieval, device=DEVICE, job=job_file
    log: "<logs>/score_reconstructions/{corpus}.log"
    benchmark: "<benchmarks>/score_reconstructions/{corpus}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=16000, runtime=120, **on_gpu()
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts score_reconstructions --records {input.records:q} --train {input.train:q}"
        " --cosine {input.cosine:q} --bleurt {input.bleurt:q} --settings {params.settings:q}"
        " --retrieval {params.retrieval} --device {params.device} --scores {output.scores:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule score_own_metric:
    """Score all models of a corpus with a metric from the user's file."""
    input:
        stamp=check_stamp("score_own_metric", "score"),
        code=lambda w: own_code("metrics", w.metric),
        records=RECONSTRUCTIONS,
    output: scores="<results>/scores/{corpus}/metrics/{metric}.json"
    wildcard_constraints: metric=one_of(RECONSTRUCTION.metrics)
    params: lower_is_better=lambda w: RECONSTRUCTION.metrics[w.metric].lower_is_better, job=job_file
    log: "<logs>/score_own_metric/{corpus}/{metric}.log"
    benchmark: "<benchmarks>/score_own_metric/{corpus}/{metric}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=16000, runtime=120
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts score_own_metric --code {input.code:q} --records {input.records:q}"
        " --lower-is-better {params.lower_is_better} --scores {output.scores:q} --job {params.job} 2>&1 | tee {log:q}"


rule curves:
    """Draw the training curves of one corpus."""
    input:
        stamp=check_stamp("curves", "report"),
        histories=for_runs(rules.train_autoencoder.output.history, CONFIG.run_names, also=CONFIG.starts()),
    output: figure=report("<results>/curves/{corpus}.png", category="Reconstruction")
    params: job=job_file
    log: "<logs>/curves/{corpus}.log"
    benchmark: "<benchmarks>/curves/{corpus}.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts curves --histories {input.histories:q} --path {output.figure:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule table2:
    """Table 2: reconstruction, with intervals and controls."""
    input:
        stamp=check_stamp("table2", "report"),
        scores=for_corpora(rules.score_reconstructions.output.scores),
        own=expand(for_corpora(rules.score_own_metric.output.scores), metric=list(RECONSTRUCTION.metrics)),
        train=for_corpora(rules.build_corpus.output.train),
        curves=for_corpora(rules.curves.output.figure),
    output: **table("table2", "Reconstruction")
    params: scale=SCALE, seed=CONFIG.seed, split=RECONSTRUCTION.split, results=option(RESULTS), job=job_file
    log: "<logs>/table2.log"
    benchmark: "<benchmarks>/table2.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts table2 --scores {input.scores:q} --own {input.own:q} --results {params.results:q}"
        " --scale={params.scale:q} --seed {params.seed} --split {params.split} --path {output.csv:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule kl_figure:
    """Draw BLEU against KL."""
    input: stamp=check_stamp("kl_figure", "report"), table2=rules.table2.output.csv
    output: figure=report("<results>/bleu-by-kl.png", category="Reconstruction")
    params: job=job_file
    log: "<logs>/kl_figure.log"
    benchmark: "<benchmarks>/kl_figure.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts kl_figure --table2 {input.table2:q} --path {output.figure:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule loss_figure:
    """Draw validation loss against sentences seen, for the models that start from their backbones."""
    input:
        stamp=check_stamp("loss_figure", "report"),
        histories=expand(rules.train_autoencoder.output.history, corpus=list(CONFIG.corpora), run=CONFIG.starts()),
    output: figure=report("<results>/validation-loss.png", category="Reconstruction")
    params: job=job_file
    log: "<logs>/loss_figure.log"
    benchmark: "<benchmarks>/loss_figure.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts loss_figure --histories {input.histories:q} --path {output.figure:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule reconstruction:
    """Table 2 and its figures."""
    input: files_of("reconstruction")
