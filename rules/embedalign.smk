"""From parallel text to the slides' tables. A variant is a language pair, or a way to use several."""

EMBEDALIGN = CONFIG.embedalign
WORD_MODEL = "<results>/models/{variant}/{word_run}"

wildcard_constraints:
    pair=one_of(EMBEDALIGN.pairs),
    variant=one_of({run.variant for run in WORDS.runs.values()}),
    word_run=one_of({run.name for run in WORDS.runs.values()}),
    task_table=one_of(departures.TASK_TABLES),
    slide_table=one_of(["aer", "lexsub", "ablation", *departures.TASK_TABLES]),


rule build_pair:
    """Clean, tokenize and split a language pair's text."""
    input: stamp=check_stamp("build_pair", "prepare"), sources=lambda w: WORDS.sources(w.pair, EMBEDALIGN.pairs[w.pair])
    output:
        record="<results>/pairs/{pair}/pair.json",
        train="<results>/pairs/{pair}/train.txt",
        validation="<results>/pairs/{pair}/validation.txt",
    params:
        settings=setting(lambda w: EMBEDALIGN.pairs[w.pair].model_copy(update={"gold": None})),
        seed=CONFIG.seed,
        job=job_file,
    log: "<logs>/pairs/{pair}.log"
    benchmark: "<benchmarks>/pairs/{pair}.tsv"
    resources: mem_mb=8000, runtime=120
    priority: 3
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts build_pair --sources {input.sources:q} --settings {params.settings:q}"
        " --seed {params.seed} --record {output.record:q} --job {params.job} 2>&1 | tee {log:q}"


rule build_gold:
    """Read a language pair's gold links."""
    input:
        stamp=check_stamp("build_gold", "prepare"),
        sources=lambda w: WORDS.sources(f"{w.pair}.gold", EMBEDALIGN.pairs[w.pair].gold),
    output: record="<results>/pairs/{pair}/gold.json"
    wildcard_constraints: pair=one_of(EMBEDALIGN.gold_pairs)
    params: settings=setting(lambda w: EMBEDALIGN.pairs[w.pair].gold), job=job_file
    log: "<logs>/pairs/{pair}-gold.log"
    benchmark: "<benchmarks>/pairs/{pair}-gold.tsv"
    resources: mem_mb=8000, runtime=120
    priority: 3
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts build_gold --sources {input.sources:q} --settings {params.settings:q}"
        " --record {output.record:q} --job {params.job} 2>&1 | tee {log:q}"


rule train_counts:
    """Train a count-based aligner in both directions. Only tuning its encoder needs a seed and a device."""
    input:
        stamp=check_stamp("train_counts", "train", named_by=["word_run"]),
        pair="<results>/pairs/{variant}/pair.json",
        text=lambda w: WORDS.text(w.variant),
        gold=lambda w: WORDS.golds(w.variant)[:1],
        backbone=lambda w: PATHS.backbone(similarity_of(w).model) if similarity_of(w) else [],
    output:
        description=f"{WORD_MODEL}/aligner.json",
        arrays=f"{WORD_MODEL}/aligner.safetensors",
        history=f"{WORD_MODEL}/history.csv",
    wildcard_constraints: word_run=one_of(name for name, each in EMBEDALIGN.aligners.items() if each.kind != "eflomal")
    params:
        settings=setting(lambda w: EMBEDALIGN.aligners[w.word_run]),
        seed=lambda w: Flag(CONFIG.seed, counts=tunes_encoder(w)),
        device=option(lambda w: CONFIG.device if tunes_encoder(w) else "cpu"),
        job=job_file,
    log: "<logs>/train/{variant}/{word_run}.log"
    benchmark: "<benchmarks>/train/{variant}/{word_run}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=16000, runtime=240, **on_gpu(lambda w: int(tunes_encoder(w)))
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts train_counts --pair {input.pair:q} --gold {input.gold:q}"
        " --backbone {input.backbone:q} --settings {params.settings:q} --seed {params.seed} --threads {threads}"
        " --device {params.device} --history {output.history:q} --job {params.job} 2>&1 | tee {log:q}"


rule train_embedalign:
    """Train one EmbedAlign."""
    input:
        stamp=check_stamp("train_embedalign", "train", named_by=["word_run"]),
        backbone=lambda w: PATHS.backbone(word_method(w).encoder) if word_method(w).inference == "pretrained" else [],
        pairs=lambda w: expand(rules.build_pair.output.record, pair=pairs_of(w)),
        text=lambda w: WORDS.text(*pairs_of(w)),
        golds=lambda w: WORDS.validation_golds(w.variant),
    output:
        description=f"{WORD_MODEL}/aligner.json",
        arrays=f"{WORD_MODEL}/aligner.safetensors",
        history=f"{WORD_MODEL}/history.csv",
    wildcard_constraints: word_run=one_of(WORDS.names(EMBEDALIGN.methods, untrained=False))
    params:
        settings=setting(word_method),
        translate=lambda w: EMBEDALIGN.variant(w.variant).translate,
        seed=lambda w: word_run(w).seed,
        device=DEVICE,
        job=job_file,
    log: "<logs>/train/{variant}/{word_run}.log"
    benchmark: "<benchmarks>/train/{variant}/{word_run}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=16000, runtime=720, **on_gpu()
    priority: 1
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts train_embedalign --pairs {input.pairs:q} --golds {input.golds:q}"
        " --backbone {input.backbone:q} --settings {params.settings:q} --translate {params.translate}"
        " --seed {params.seed} --device {params.device} --history {output.history:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule train_representation:
    """Train another word representation, to compare with."""
    input:
        stamp=check_stamp("train_representation", "train", named_by=["word_run"]),
        pair="<results>/pairs/{variant}/pair.json",
        text=lambda w: WORDS.text(w.variant),
        network=lambda w: WORDS.own_network(word_run(w)),
    output:
        description=f"{WORD_MODEL}/representation.json",
        weights=f"{WORD_MODEL}/representation.safetensors",
        history=f"{WORD_MODEL}/history.csv",
    wildcard_constraints: word_run=one_of(WORDS.representations(pretrained=False))
    params:
        settings=setting(lambda w: EMBEDALIGN.representations[word_run(w).entry]),
        untrained=lambda w: word_run(w).untrained,
        seed=CONFIG.seed,
        device=DEVICE,
        job=job_file,
    log: "<logs>/train/{variant}/{word_run}.log"
    benchmark: "<benchmarks>/train/{variant}/{word_run}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=16000, runtime=720, **on_gpu()
    priority: 1
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts train_representation --pair {input.pair:q} --own-file {input.network:q}"
        " --settings {params.settings:q} --untrained {params.untrained} --seed {params.seed}"
        " --device {params.device} --description {output.description:q} --job {params.job} 2>&1 | tee {log:q}"


rule name_pretrained:
    """Give a pretrained model a folder among the word representations."""
    input:
        stamp=check_stamp("name_pretrained", "report"),
        backbone=lambda w: PATHS.backbone((each := EMBEDALIGN.representations[w.word_run]).model, not each.required),
    output: description=f"{WORD_MODEL}/representation.json"
    wildcard_constraints: word_run=one_of(WORDS.representations(pretrained=True))
    params: settings=setting(lambda w: EMBEDALIGN.representations[w.word_run]), job=job_file
    log: "<logs>/train/{variant}/{word_run}.log"
    benchmark: "<benchmarks>/train/{variant}/{word_run}.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts name_pretrained --backbone {input.backbone:q} --settings {params.settings:q}"
        " --description {output.description:q} --job {params.job} 2>&1 | tee {log:q}"


rule score_alignment:
    """Score one aligner on gold links. eflomal stores no model, so it trains here, on the text."""
    input:
        stamp=check_stamp("score_alignment", "score"),
        model=lambda w: WORDS.models(word_run(w))[0],
        text=lambda w: WORDS.models(word_run(w))[1:],
        golds=lambda w: WORDS.golds(w.variant),
    output: scores="<results>/embedalign/scores/aer/{variant}/{word_run}.json"
    params:
        run=setting(lambda w: word_run(w)._asdict()),
        directions=EMBEDALIGN.directions,
        seed=CONFIG.seed,
        device=DEVICE,
        job=job_file,
    log: "<logs>/aer/{variant}/{word_run}.log"
    benchmark: "<benchmarks>/aer/{variant}/{word_run}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=16000, runtime=120, **on_gpu()
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts score_alignment --model {input.model:q} --golds {input.golds:q}"
        " --run {params.run:q} --directions {params.directions} --seed {params.seed} --device {params.device}"
        " --scores {output.scores:q} --job {params.job} 2>&1 | tee {log:q}"


rule score_substitution:
    """Rank lexical substitutes with one model."""
    input:
        stamp=check_stamp("score_substitution", "score"),
        models=lambda w: WORDS.models(word_run(w)),
        data=lambda w: WORDS.substitution_data(),
        network=lambda w: WORDS.own_network(word_run(w)),
    output: scores="<results>/embedalign/scores/lexsub/{variant}/{word_run}.json"
    params:
        run=setting(lambda w: word_run(w)._asdict()),
        sample=EMBEDALIGN.substitution.items,
        seed=CONFIG.seed,
        device=DEVICE,
        job=job_file,
    log: "<logs>/lexsub/{variant}/{word_run}.log"
    benchmark: "<benchmarks>/lexsub/{variant}/{word_run}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=16000, runtime=120, **on_gpu()
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts score_substitution --models {input.models:q} --data {input.data:q}"
        " --own-file {input.network:q} --run {params.run:q} --items {params.sample} --seed {params.seed}"
        " --device {params.device} --scores {output.scores:q} --job {params.job} 2>&1 | tee {log:q}"


rule substitute_at_random:
    """Rank the substitutes at random, as the control."""
    input: stamp=check_stamp("substitute_at_random", "score"), data=lambda w: WORDS.substitution_data()
    output: scores="<results>/embedalign/scores/lexsub/random.json"
    params:
        run=setting({"variant": None, "name": "random", "model": "random", "seed": None, "untrained": False}),
        sample=EMBEDALIGN.substitution.items,
        seed=CONFIG.seed,
        job=job_file,
    log: "<logs>/lexsub/random.log"
    benchmark: "<benchmarks>/lexsub/random.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts score_substitution --models --data {input.data:q} --run {params.run:q}"
        " --items {params.sample} --seed {params.seed} --scores {output.scores:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule score_word_space:
    """Score the mean of one model's word vectors on sentence tasks."""
    input:
        stamp=check_stamp("score_word_space", "score"),
        models=lambda w: WORDS.models(word_run(w)),
        tasks=lambda w: PATHS.result(f"tasks/{departures.TASK_TABLES[w.task_table]}.json"),
        network=lambda w: WORDS.own_network(word_run(w)),
    output: scores="<results>/embedalign/scores/{task_table}/{variant}/{word_run}.json"
    params:
        run=setting(lambda w: word_run(w)._asdict()),
        classifiers=setting(word_classifiers),
        by_layer=lambda w: w.task_table == "probing",
        seed=CONFIG.seed,
        device=DEVICE,
        job=job_file,
    log: "<logs>/{task_table}/{variant}/{word_run}.log"
    benchmark: "<benchmarks>/{task_table}/{variant}/{word_run}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=32000, runtime=720, **on_gpu()
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts score_word_space --models {input.models:q} --tasks {input.tasks:q}"
        " --own-file {input.network:q} --run {params.run:q} --classifiers {params.classifiers:q}"
        " --by-layer {params.by_layer} --seed {params.seed} --device {params.device} --scores {output.scores:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule embedalign_table:
    """One of the slides' tables."""
    input: stamp=check_stamp("embedalign_table", "report"), scores=lambda w: WORDS.table_scores(w.slide_table)
    output: **table("embedalign/{slide_table}", "EmbedAlign")
    params:
        scale=SCALE,
        not_run=setting(lambda w: WORDS.not_run(w.slide_table)),
        about=setting(lambda w: departures.word_columns(CONFIG, w.slide_table)),
        job=job_file,
    log: "<logs>/embedalign/{slide_table}.log"
    benchmark: "<benchmarks>/embedalign/{slide_table}.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts embedalign_table --scores {input.scores:q} --scale={params.scale:q}"
        " --not-run {params.not_run:q} --about {params.about:q} --path {output.csv:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule alignment_figure:
    """Draw each aligner's links against the gold."""
    input:
        stamp=check_stamp("alignment_figure", "report"),
        scores=lambda w: WORDS.scores("aer"),
        gold=rules.build_gold.output.record,
    output: figure=report("<results>/embedalign/alignments/{pair}.png", category="EmbedAlign")
    params: job=job_file
    log: "<logs>/embedalign/alignments-{pair}.log"
    benchmark: "<benchmarks>/embedalign/alignments-{pair}.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts alignment_figure --scores {input.scores:q} --gold {input.gold:q}"
        " --figure {output.figure:q} --job {params.job} 2>&1 | tee {log:q}"


rule layer_figure:
    """Draw probing accuracy by layer."""
    input:
        stamp=check_stamp("layer_figure", "report"),
        scores=lambda w: WORDS.scores("probing", EMBEDALIGN.representation_runs(CONFIG.seed)),
    output: figure=report("<results>/embedalign/layers.png", category="EmbedAlign")
    params: job=job_file
    log: "<logs>/embedalign/layers.log"
    benchmark: "<benchmarks>/embedalign/layers.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts layer_figure --scores {input.scores:q} --figure {output.figure:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule embedalign:
    """The slides' tables, and the ablation."""
    input: files_of("embedalign")


rule representations:
    """The tables that compare EmbedAlign with other word representations."""
    input: files_of("representations")
