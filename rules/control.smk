"""The table of control: test sentences moved towards attributes by our models and by a rival."""

CONTROL = CONFIG.control

wildcard_constraints:
    attribute=one_of(CONTROL.attributes),


rule gather_attribute:
    """Choose one attribute's examples and test sentences."""
    input: stamp=check_stamp("gather_attribute", "score"), sources=attribute_sources
    output: record="<results>/control/{corpus}/{attribute}.json"
    params:
        settings=setting(attribute_of),
        examples=CONTROL.examples,
        split=CONTROL.split,
        sentences=lambda w: attribute_of(w).sentences or CONTROL.sentences,
        seed=CONFIG.seed,
        job=job_file,
    log: "<logs>/attributes/{corpus}/{attribute}.log"
    benchmark: "<benchmarks>/attributes/{corpus}/{attribute}.tsv"
    resources: mem_mb=8000, runtime=120
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts gather_attribute --sources {input.sources:q} --settings {params.settings:q}"
        " --examples {params.examples} --split {params.split} --sentences {params.sentences} --seed {params.seed}"
        " --record {output.record:q} --job {params.job} 2>&1 | tee {log:q}"


rule steer:
    """Move one attribute's test sentences with one model."""
    input:
        stamp=check_stamp("steer", "score"),
        model=rules.train_autoencoder.output.description,
        writer=lambda w: PATHS.backbone(CONTROL.writer) if CONFIG.edits(w.corpus, w.run) else [],
        task=rules.gather_attribute.output.record,
    output:
        record="<results>/control/{corpus}/{attribute}/{run}.json",
        readable="<results>/control/{corpus}/{attribute}/{run}.csv",
    params:
        settings=setting(CONTROL.model_dump(include={"shift_amount", "curve", "curve_sentences"})),
        device=DEVICE,
        job=job_file,
    log: "<logs>/steer/{corpus}/{attribute}/{run}.log"
    benchmark: "<benchmarks>/steer/{corpus}/{attribute}/{run}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=48000, runtime=240, **on_gpu(large=True)
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts steer --model {input.model:q} --writer {input.writer:q} --task {input.task:q}"
        " --settings {params.settings:q} --device {params.device} --record {output.record:q}"
        " --readable {output.readable:q} --job {params.job} 2>&1 | tee {log:q}"


rule ask_rival:
    """Rewrite one attribute's test sentences with an instruction-tuned model."""
    input:
        stamp=check_stamp("ask_rival", "score"),
        model=PATHS.backbone(CONTROL.rival) if CONTROL.rival else [],
        task=rules.gather_attribute.output.record,
    output:
        record="<results>/control-rival/{corpus}/{attribute}.json",
        readable="<results>/control-rival/{corpus}/{attribute}.csv",
    params: device=DEVICE, job=job_file
    log: "<logs>/ask_rival/{corpus}/{attribute}.log"
    benchmark: "<benchmarks>/ask_rival/{corpus}/{attribute}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=16000, runtime=120, **on_gpu()
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts ask_rival --model {input.model:q} --task {input.task:q} --device {params.device}"
        " --record {output.record:q} --readable {output.readable:q} --job {params.job} 2>&1 | tee {log:q}"


rule score_control:
    """Score every model's moves towards one attribute."""
    input:
        stamp=check_stamp("score_control", "score"),
        task=rules.gather_attribute.output.record,
        records=for_runs(rules.steer.output.record),
        rival=rules.ask_rival.output.record if CONTROL.rival else [],
        classifier=lambda w: PATHS.backbone(name) if (name := attribute_of(w).classifier) else [],
        fluency=FLUENCY,
    output: scores="<results>/scores/{corpus}/control/{attribute}.json"
    params:
        settings=setting(attribute_of),
        curve_sentences=CONTROL.curve_sentences,
        seed=CONFIG.seed,
        device=DEVICE,
        job=job_file,
    log: "<logs>/score_control/{corpus}/{attribute}.log"
    benchmark: "<benchmarks>/score_control/{corpus}/{attribute}.tsv"
    threads: CONFIG.threads
    resources: mem_mb=16000, runtime=120, **on_gpu()
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts score_control --task {input.task:q} --records {input.records:q}"
        " --rival {input.rival:q} --classifier {input.classifier:q} --fluency {input.fluency:q}"
        " --settings {params.settings:q} --curve-sentences {params.curve_sentences} --seed {params.seed}"
        " --device {params.device} --scores {output.scores:q} --job {params.job} 2>&1 | tee {log:q}"


rule control_table:
    """The table of control, and its plot."""
    input:
        stamp=check_stamp("control_table", "report"),
        scores=expand(rules.score_control.output.scores, corpus=list(CONFIG.corpora), attribute=list(CONTROL.attributes)),
    output:
        **table("control", "Control"),
        curve="<results>/control-by-amount.csv",
        figure=report("<results>/control.png", category="Control"),
    params: scale=SCALE, split=CONTROL.split, results=option(RESULTS), job=job_file
    log: "<logs>/control.log"
    benchmark: "<benchmarks>/control.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts control_table --scores {input.scores:q} --results {params.results:q}"
        " --scale={params.scale:q} --split {params.split} --path {output.csv:q} --curve {output.curve:q}"
        " --figure {output.figure:q} --job {params.job} 2>&1 | tee {log:q}"
