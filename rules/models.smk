"""Pretrained backbones, and the training of autoencoders."""

from pathlib import Path
from urllib.parse import unquote

from latentext.storage.backbone_records import attempt_number, folder_digest
from latentext.errors import plain_errors
from latentext.vae.families import check_decoder_early, check_path_early

with plain_errors():
    for name, settings in CONFIG.models.items():
        if hasattr(settings, "decoder"):
            check_path_early(f"models.{name}.encoder", settings.encoder)
            check_path_early(f"models.{name}.decoder", settings.decoder)
            if not Path(backbone_file(settings.decoder)).exists():
                check_decoder_early(settings.decoder)


def processes(wildcards):
    """An LSTM is too small to gain from several."""
    return CONFIG.processes if hasattr(CONFIG.runs[wildcards.run].settings, "decoder") else 1


def starting_points(wildcards):
    """The model that a run continues from, or else its encoder and decoder."""
    settings, parent = CONFIG.runs[wildcards.run]
    if parent:
        return [model_file(wildcards.corpus, parent)]
    return [backbone_file(getattr(settings, role)) for role in ("encoder", "decoder") if hasattr(settings, role)]


rule fetch_backbone:
    output:
        f"{RESULTS}/backbones/{{backbone}}.json",
    log:
        f"{RESULTS}/logs/backbones/{{backbone}}.log",
    wildcard_constraints:
        backbone="[^/]+",
    params:
        name=lambda w: unquote(w.backbone),
        content=lambda w: folder_digest(unquote(w.backbone), Path(backbone_file(unquote(w.backbone)))),
    priority: 3
    localrule: True
    shell:
        "python -m workflow_scripts.fetch_backbone --name={params.name:q} --record {output:q} 2>&1 | tee {log:q}"


rule fetch_optional_backbone:
    output:
        f"{RESULTS}/backbones/optional/{{backbone}}.json",
    log:
        f"{RESULTS}/logs/backbones/optional/{{backbone}}.log",
    wildcard_constraints:
        backbone="[^/]+",
    params:
        name=lambda w: unquote(w.backbone),
        content=lambda w: folder_digest(unquote(w.backbone), Path(backbone_file(unquote(w.backbone), True))),
        attempt=lambda w: attempt_number(unquote(w.backbone), Path(backbone_file(unquote(w.backbone), True))),
    localrule: True
    shell:
        "python -m workflow_scripts.fetch_backbone --name={params.name:q} --record {output:q}"
        " --optional --attempt {params.attempt} 2>&1 | tee {log:q}"


# After a `dvc pull`, the records are there but this machine's cache may lack their models.
rule cache_backbones:
    localrule: True
    shell:
        "python -m workflow_scripts.cache_backbones {RESULTS:q}/backbones"


rule train_autoencoder:
    input:
        train=corpus_file("{corpus}", "train.txt"),
        validation=corpus_file("{corpus}", "validation.txt"),
        start=starting_points,
    output:
        description=model_file("{corpus}", "{run}"),
        weights=model_file("{corpus}", "{run}", "weights.safetensors"),
        history=model_file("{corpus}", "{run}", "history.csv"),
    log:
        f"{RESULTS}/logs/train/{{corpus}}/{{run}}.log",
    benchmark:
        f"{RESULTS}/logs/train/{{corpus}}/{{run}}.tsv"
    params:
        settings=lambda w: CONFIG.runs[w.run].settings.model_dump_json(),
        seed=CONFIG.seed,
        code=training_code("train_autoencoder"),
        resume=resume,
    threads: lambda w: CONFIG.threads * processes(w)
    resources:
        models=processes,
    shell:
        RESUMABLE + TEAM +
        "python -m workflow_scripts.train_autoencoder --settings {params.settings:q} --seed {params.seed}"
        " --train {input.train:q} --validation {input.validation:q} --description {output.description:q}"
        " --history {output.history:q} --device {DEVICE:q} {input.start:q} 2>&1 | tee {log:q}"


# The longest chains of jobs begin with the models that others continue from, so those go first.
use rule train_autoencoder as train_first_autoencoder with:
    wildcard_constraints:
        run=one_of({run.parent for run in CONFIG.runs.values()} - {None}),
    priority: 2


ruleorder: train_first_autoencoder > train_autoencoder
