"""Reconstructions, their scores, training curves and Table 2."""

BLEURT = CONFIG.reconstruction.bleurt
TABLE2_RUNS = CONFIG.run_names()


def reconstruction_file(corpus, run, suffix="json"):
    return f"{RESULTS}/reconstructions/{corpus}/{run}.{suffix}"


rule reconstruct:
    input:
        model=model_file("{corpus}", "{run}"),
        test=corpus_file("{corpus}", f"{CONFIG.reconstruction.split}.txt"),
    output:
        record=reconstruction_file("{corpus}", "{run}"),
        readable=reconstruction_file("{corpus}", "{run}", "csv"),
    log:
        f"{RESULTS}/logs/reconstruct/{{corpus}}/{{run}}.log",
    params:
        sentences=CONFIG.reconstruction.sentences or 0,
        sampling=f"--sample-seed {CONFIG.seed}" if CONFIG.reconstruction.sampled else "",
        code=code("reconstruct"),
    threads: CONFIG.threads
    resources:
        models=1,
    shell:
        "python -m workflow_scripts.reconstruct --model {input.model:q} --test {input.test:q}"
        " --sentences {params.sentences} {params.sampling} --record {output.record:q} --device {DEVICE:q}"
        " 2>&1 | tee {log:q}"


# One job for all models of a corpus, because loading the scorers takes longer than using them.
rule score_reconstructions:
    input:
        records=[reconstruction_file("{corpus}", run) for run in sorted(TABLE2_RUNS)],
        cosine=backbone_file(CONFIG.reconstruction.cosine_model),
        bleurt=backbone_file(BLEURT.checkpoint, optional=not BLEURT.required),
        train=corpus_file("{corpus}", "train.txt"),
    output:
        f"{RESULTS}/scores/{{corpus}}/reconstruction.json",
    log:
        f"{RESULTS}/logs/score_reconstructions/{{corpus}}.log",
    params:
        bleurt=BLEURT.model_dump_json(),
        retrieval="--retrieval" if CONFIG.reconstruction.retrieval else "",
        code=code("score_reconstructions"),
    threads: CONFIG.threads
    resources:
        models=1,
    shell:
        "python -m workflow_scripts.score_reconstructions --cosine {input.cosine:q} --bleurt {input.bleurt:q}"
        " --settings {params.bleurt:q} --scores {output:q} --device {DEVICE:q} {input.records:q}"
        " --train {input.train:q} {params.retrieval} 2>&1 | tee {log:q}"


rule curves:
    input:
        [model_file("{corpus}", run, "history.csv") for run in sorted(TABLE2_RUNS)],
    output:
        f"{RESULTS}/curves/{{corpus}}.png",
    log:
        f"{RESULTS}/logs/curves/{{corpus}}.log",
    params:
        code=code("curves"),
    localrule: True
    shell:
        "python -m workflow_scripts.curves --figure {output:q} {input:q} 2>&1 | tee {log:q}"


rule table2:
    input:
        scores=expand(rules.score_reconstructions.output, corpus=CONFIG.corpora),
        corpora=[corpus_file(name, "corpus.json") for name in CONFIG.corpora],
        curves=expand(rules.curves.output, corpus=CONFIG.corpora),
    output:
        table_files("table2"),
    log:
        f"{RESULTS}/logs/table2.log",
    params:
        scale=CONFIG.scale,
        seed=CONFIG.seed,
        split=CONFIG.reconstruction.split,
        code=code("table2"),
    localrule: True
    shell:
        "python -m workflow_scripts.table2 --table {output[0]:q} --results {RESULTS:q} --scale={params.scale:q}"
        " --seed {params.seed} --split {params.split} {input.scores:q} 2>&1 | tee {log:q}"


rule kl_figure:
    input:
        f"{RESULTS}/table2.csv",
    output:
        f"{RESULTS}/bleu-by-kl.png",
    log:
        f"{RESULTS}/logs/kl_figure.log",
    params:
        code=code("kl_figure"),
    localrule: True
    shell:
        "python -m workflow_scripts.kl_figure --figure {output:q} {input:q} 2>&1 | tee {log:q}"


rule reconstruction:
    input:
        rules.table2.output,
        rules.kl_figure.output,
