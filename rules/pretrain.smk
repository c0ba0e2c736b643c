"""From a corpus to a trained LlaMaVAE, Optimus or LSTM. A run is a model at one value of beta and one seed."""

STARTS = {run.parent for run in CONFIG.runs.values() if run.parent}

wildcard_constraints:
    run=one_of(CONFIG.runs),


rule train_autoencoder:
    """Train one autoencoder, from its backbones or from its start."""
    input:
        stamp=check_stamp("train_autoencoder", "train", named_by=["run"]),
        train=rules.build_corpus.output.train,
        validation=rules.build_corpus.output.validation,
        parent=parent_model,
        encoder=backbone_of("encoder"),
        decoder=backbone_of("decoder"),
    output:
        description="<results>/models/{corpus}/{run}/model.json",
        weights="<results>/models/{corpus}/{run}/weights.safetensors",
        history="<results>/models/{corpus}/{run}/history.csv",
    wildcard_constraints: run=one_of(CONFIG.runs.keys() - STARTS)
    params:
        settings=setting(lambda w: run_of(w).settings),
        seed=lambda w: CONFIG.seed + run_of(w).repeat,
        published=option(lambda w: bool(CONFIG.corpora[w.corpus].dataset)),
        device=DEVICE,
        processes=option(processes),
        job=job_file,
    log: "<logs>/train/{corpus}/{run}.log"
    benchmark: "<benchmarks>/train/{corpus}/{run}.tsv"
    threads: lambda w: CONFIG.threads * processes(w)
    resources: mem_mb=64000, runtime=1440, **on_gpu(processes, large=True)
    priority: urgency
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts train_autoencoder --train {input.train:q} --validation {input.validation:q}"
        " --parent {input.parent:q} --encoder {input.encoder:q} --decoder {input.decoder:q}"
        " --settings {params.settings:q} --published {params.published} --seed {params.seed}"
        " --device {params.device} --processes {params.processes} --description {output.description:q}"
        " --history {output.history:q} --job {params.job} 2>&1 | tee {log:q}"


# The model that every beta continues from. Under one name, `--until` would stop after these.
use rule train_autoencoder as train_start with:
    wildcard_constraints: run=one_of(STARTS)
