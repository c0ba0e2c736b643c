"""Parallel text, and the training of aligners and word representations."""

import json
import shlex
from pathlib import Path

from latentext.storage.code_digest import PACKAGE
from latentext.baselines.words.settings import MODULES

WORDS = CONFIG.embedalign
WORD_RUNS = WORDS.every_run(CONFIG.seed)


def pair_file(pair, name="pair.json"):
    return f"{RESULTS}/pairs/{pair}/{name}"


def pair_files(pair):
    return [pair_file(pair, name) for name in ("pair.json", "train.txt", "validation.txt")]


def text_sources(key, settings):
    """A dataset's record, or the user's own files."""
    if settings.dataset:
        return [dataset_file(settings.dataset)]
    named = [role for role in ("path", "target_path", "links") if getattr(settings, role, None)]
    return [own_file(f"embedalign.pairs.{key}.{role}", getattr(settings, role)) for role in named]


def option(name, value):
    return f"--{name}={shlex.quote(str(value))}" if value else ""


def word_run(wildcards):
    if run := WORD_RUNS.get((wildcards.variant, wildcards.word_run)):
        return run
    sys.exit(f"error: the config has no model {wildcards.variant}/{wildcards.word_run}; check embedalign.seeds and the names")


def representation(wildcards):
    """Its settings, or None for an aligner."""
    return WORDS.representations.get(word_run(wildcards).model.removesuffix("-untrained"))


def own_code(wildcards):
    return own_file(f"embedalign.representations.{wildcards.word_run}.file", getattr(representation(wildcards), "file", None))


def representation_files(wildcards):
    """The code that is found by name, and so is not reached from a script."""
    kind = getattr(representation(wildcards), "kind", None)
    if kind == "own":
        return [Path(own_code(wildcards))]
    return [PACKAGE / f"baselines/words/{MODULES[kind]}.py"] if kind in MODULES else []


def similarity_file(wildcards):
    similarity = WORDS.aligners[wildcards.word_run].similarity
    return [backbone_file(similarity.model)] if similarity else []


def run_names(runs):
    return one_of({run.name for run in runs})


wildcard_constraints:
    pair=one_of(WORDS.pairs),
    variant=one_of([*WORDS.pairs, *WORDS.variants, "pretrained"]),
    word_run=run_names(WORD_RUNS.values()),


rule build_pair:
    input:
        lambda w: text_sources(w.pair, WORDS.pairs[w.pair]),
    output:
        pair_files("{pair}"),
    log:
        f"{RESULTS}/logs/pairs/{{pair}}.log",
    params:
        settings=lambda w: WORDS.pairs[w.pair].model_dump_json(exclude={"gold"}),
        seed=CONFIG.seed,
        code=code("build_pair"),
    priority: 3
    shell:
        "python -m workflow_scripts.build_pair --settings {params.settings:q} --seed {params.seed}"
        " --record {output[0]:q} -- {input:q} 2>&1 | tee {log:q}"


rule build_gold:
    input:
        lambda w: text_sources(f"{w.pair}.gold", WORDS.pairs[w.pair].gold),
    output:
        pair_file("{pair}", "gold.json"),
    log:
        f"{RESULTS}/logs/pairs/{{pair}}-gold.log",
    wildcard_constraints:
        pair=one_of(WORDS.gold_pairs),
    params:
        settings=lambda w: WORDS.pairs[w.pair].gold.model_dump_json(),
        code=code("build_gold"),
    priority: 3
    localrule: True
    shell:
        "python -m workflow_scripts.build_gold --settings {params.settings:q} --record {output:q}"
        " -- {input:q} 2>&1 | tee {log:q}"


rule train_counts:
    input:
        text=lambda w: pair_files(w.variant),
        gold=lambda w: [pair_file(pair, "gold.json") for pair in WORDS.aligned_pairs(w.variant)],
        backbone=similarity_file,
    output:
        multiext(model_file("{variant}", "{word_run}", "aligner"), ".json", ".safetensors"),
        history=model_file("{variant}", "{word_run}", "history.csv"),
    log:
        f"{RESULTS}/logs/train/{{variant}}/{{word_run}}.log",
    benchmark:
        f"{RESULTS}/logs/train/{{variant}}/{{word_run}}.tsv"
    wildcard_constraints:
        variant=one_of(WORDS.pairs),
        word_run=one_of(name for name, each in WORDS.aligners.items() if each.kind != "eflomal"),
    params:
        settings=lambda w: WORDS.aligners[w.word_run].model_dump_json(),
        options=lambda w, input: [option("gold", input.gold), option("backbone", input.backbone)],
        code=training_code("train_counts"),
        resume=resume,
    threads: CONFIG.threads
    shell:
        RESUMABLE +
        "python -m workflow_scripts.train_counts --settings {params.settings:q} --pair {input.text[0]:q}"
        " --history {output.history:q} --threads {threads} {params.options} 2>&1 | tee {log:q}"


rule train_embedalign:
    input:
        text=lambda w: [file for pair in WORDS.variant(w.variant).pairs for file in pair_files(pair)],
        gold=lambda w: [pair_file(pair, "gold.json") for pair in WORDS.aligned_pairs(w.variant)],
    output:
        multiext(model_file("{variant}", "{word_run}", "aligner"), ".json", ".safetensors"),
        history=model_file("{variant}", "{word_run}", "history.csv"),
    log:
        f"{RESULTS}/logs/train/{{variant}}/{{word_run}}.log",
    benchmark:
        f"{RESULTS}/logs/train/{{variant}}/{{word_run}}.tsv"
    wildcard_constraints:
        word_run=run_names(run for run in WORD_RUNS.values() if run.model in WORDS.methods),
    params:
        settings=lambda w: WORDS.methods[word_run(w).model].model_dump_json(),
        translate=lambda w: "--translate" if WORDS.variant(w.variant).translate else "--no-translate",
        seed=lambda w: word_run(w).seed,
        code=training_code("train_embedalign"),
        resume=resume,
    threads: CONFIG.threads
    priority: 1
    resources:
        models=1,
    shell:
        RESUMABLE +
        "python -m workflow_scripts.train_embedalign --settings {params.settings:q} {params.translate}"
        " --seed {params.seed} --history {output.history:q} --device {DEVICE:q} {input:q} 2>&1 | tee {log:q}"


rule train_representation:
    input:
        lambda w: pair_files(w.variant),
    output:
        multiext(model_file("{variant}", "{word_run}", "representation"), ".json", ".safetensors"),
    log:
        f"{RESULTS}/logs/train/{{variant}}/{{word_run}}.log",
    benchmark:
        f"{RESULTS}/logs/train/{{variant}}/{{word_run}}.tsv"
    wildcard_constraints:
        variant=one_of(WORDS.pairs),
    params:
        settings=lambda w: representation(w).model_dump_json(),
        options=lambda w: ["--untrained" * word_run(w).untrained, option("own-file", own_code(w))],
        seed=CONFIG.seed,
        code=training_code("train_representation", representation_files),
        resume=resume,
    threads: CONFIG.threads
    priority: 1
    resources:
        models=1,
    shell:
        RESUMABLE +
        "python -m workflow_scripts.train_representation --settings {params.settings:q} --seed {params.seed}"
        " --description {output[0]:q} --device {DEVICE:q} {params.options} {input[0]:q} 2>&1 | tee {log:q}"


rule name_pretrained:
    input:
        lambda w: backbone_file((entry := WORDS.representations[w.word_run]).model, not entry.required),
    output:
        model_file("pretrained", "{word_run}", "representation.json"),
    log:
        f"{RESULTS}/logs/train/pretrained/{{word_run}}.log",
    params:
        settings=lambda w: WORDS.representations[w.word_run].model_dump_json(),
    localrule: True
    shell:
        "python -m workflow_scripts.train_representation --settings {params.settings:q} --description {output:q}"
        " {input:q} 2>&1 | tee {log:q}"
