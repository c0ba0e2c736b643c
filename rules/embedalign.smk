"""The slides' tables: word alignment, lexical substitution, sentence tasks and the ablation."""

import json

from latentext.experiment.embedalign.settings import Run

SLIDES = f"{RESULTS}/embedalign"
TASK_TABLES = {"senteval": "transfer", "sts": "table3", "probing": "table4"}


def word_model_files(wildcards):
    """One description, or one for each model that is concatenated."""
    run, variant = word_run(wildcards), WORDS.variant(wildcards.variant)
    if representation(wildcards):
        return [model_file(run.variant, run.name, "representation.json")]
    return [model_file(name, run.name, "aligner.json") for name in (variant.pairs if variant.concatenate else [run.variant])]


def aligner_files(wildcards):
    if getattr(WORDS.aligners.get(wildcards.word_run), "kind", None) == "eflomal":
        return pair_files(wildcards.variant)
    return word_model_files(wildcards)


def substitution_files(_):
    own = [own_file(f"embedalign.substitution.{key}", path) for key, path in WORDS.substitution.files.items()]
    return own or [dataset_file("lexsub")]


def word_scores(table, runs=None):
    runs = WORDS.runs(table, CONFIG.seed) if runs is None else runs
    return [f"{SLIDES}/scores/{table}/{run.variant}/{run.name}.json" for run in runs]


def table_scores(wildcards):
    table, ablated = wildcards.slide_table, WORDS.ablation_runs(CONFIG.seed)
    files = word_scores("aer", ablated) + word_scores("lexsub", ablated) if table == "ablation" else word_scores(table)
    if not files:
        sys.exit(f"error: config: embedalign: no model is left for {table}.csv; see docs/embedalign.md")
    return [f"{SLIDES}/scores/lexsub/random.json"] * (table == "lexsub") + files


def run_json(wildcards):
    return json.dumps(word_run(wildcards)._asdict())


def word_classifiers(wildcards):
    table = TASK_TABLES[wildcards.task_table]
    protocol = "linear" if table == "table4" else WORDS.protocol
    return SPACES.classifiers(table).model_copy(update={"protocols": [protocol]}).model_dump_json()


wildcard_constraints:
    task_table=one_of(TASK_TABLES),
    slide_table=one_of(["aer", "lexsub", "ablation", *TASK_TABLES]),


rule score_alignment:
    input:
        model=aligner_files,
        gold=lambda w: [pair_file(pair, "gold.json") for pair in WORDS.aligned_pairs(w.variant)],
    output:
        f"{SLIDES}/scores/aer/{{variant}}/{{word_run}}.json",
    log:
        f"{RESULTS}/logs/aer/{{variant}}/{{word_run}}.log",
    params:
        run=run_json,
        directions=lambda w: json.dumps(WORDS.directions),
        seed=CONFIG.seed,
        code=code("score_alignment"),
    threads: CONFIG.threads
    resources:
        models=1,
    shell:
        "python -m workflow_scripts.score_alignment --run {params.run:q} --directions {params.directions:q}"
        " --seed {params.seed} --scores {output:q} --device {DEVICE:q} {input.model[0]:q} {input.gold:q}"
        " 2>&1 | tee {log:q}"


rule score_substitution:
    input:
        model=word_model_files,
        data=substitution_files,
    output:
        f"{SLIDES}/scores/lexsub/{{variant}}/{{word_run}}.json",
    log:
        f"{RESULTS}/logs/lexsub/{{variant}}/{{word_run}}.log",
    params:
        run=run_json,
        options=lambda w: option("own-file", own_code(w)),
        sample=WORDS.substitution.items or 0,
        seed=CONFIG.seed,
        code=code("score_substitution", representation_files),
    threads: CONFIG.threads
    resources:
        models=1,
    shell:
        "python -m workflow_scripts.score_substitution --run {params.run:q} --model {input.model:q} {params.options}"
        " --items {params.sample} --seed {params.seed} --scores {output:q} --device {DEVICE:q} -- {input.data:q}"
        " 2>&1 | tee {log:q}"


rule substitute_at_random:
    input:
        substitution_files,
    output:
        f"{SLIDES}/scores/lexsub/random.json",
    log:
        f"{RESULTS}/logs/lexsub/random.log",
    params:
        run=lambda w: json.dumps(Run(None, "random", "random")._asdict()),
        sample=WORDS.substitution.items or 0,
        seed=CONFIG.seed,
        code=code("score_substitution"),
    localrule: True
    shell:
        "python -m workflow_scripts.score_substitution --run {params.run:q} --items {params.sample}"
        " --seed {params.seed} --scores {output:q} -- {input:q} 2>&1 | tee {log:q}"


rule score_word_space:
    input:
        models=word_model_files,
        tasks=lambda w: f"{RESULTS}/tasks/{TASK_TABLES[w.task_table]}.json",
    output:
        f"{SLIDES}/scores/{{task_table}}/{{variant}}/{{word_run}}.json",
    log:
        f"{RESULTS}/logs/{{task_table}}/{{variant}}/{{word_run}}.log",
    params:
        run=run_json,
        classifiers=word_classifiers,
        options=lambda w: ["--by-layer" * (w.task_table == "probing"), option("own-file", own_code(w))],
        seed=CONFIG.seed,
        code=code("score_word_space", representation_files),
    threads: CONFIG.threads
    resources:
        models=1,
    shell:
        "python -m workflow_scripts.score_word_space --run {params.run:q} --tasks {input.tasks:q} {params.options}"
        " --classifiers {params.classifiers:q} --seed {params.seed} --scores {output:q} --device {DEVICE:q}"
        " {input.models:q} 2>&1 | tee {log:q}"


rule embedalign_table:
    input:
        table_scores,
    output:
        table_files("embedalign/{slide_table}"),
    log:
        f"{RESULTS}/logs/embedalign/{{slide_table}}.log",
    params:
        order=table_scores,
        scale=CONFIG.scale,
        code=code("embedalign_table"),
    localrule: True
    shell:
        "python -m workflow_scripts.embedalign_table --table {output[0]:q} --scale={params.scale:q} {input:q}"
        " 2>&1 | tee {log:q}"


rule alignment_figure:
    input:
        scores=word_scores("aer"),
        gold=pair_file("{pair}", "gold.json"),
    output:
        f"{SLIDES}/alignments/{{pair}}.png",
    log:
        f"{RESULTS}/logs/embedalign/alignments-{{pair}}.log",
    params:
        code=code("word_figure"),
    localrule: True
    shell:
        "python -m workflow_scripts.word_figure --figure {output:q} --gold {input.gold:q} {input.scores:q}"
        " 2>&1 | tee {log:q}"


rule layer_figure:
    input:
        word_scores("probing", WORDS.representation_runs(CONFIG.seed)),
    output:
        f"{SLIDES}/layers.png",
    log:
        f"{RESULTS}/logs/embedalign/layers.log",
    params:
        code=code("word_figure"),
    localrule: True
    shell:
        "python -m workflow_scripts.word_figure --figure {output:q} {input:q} 2>&1 | tee {log:q}"


rule embedalign:
    input:
        [table_files(f"embedalign/{table}") for table in ("aer", "lexsub", "senteval") if word_scores(table)],
        table_files("embedalign/ablation") if WORDS.ablation else [],
        expand(rules.alignment_figure.output, pair=WORDS.gold_pairs if word_scores("aer") else []),


rule representations:
    input:
        [table_files(f"embedalign/{table}") for table in ("lexsub", *TASK_TABLES) if WORDS.representations],
        rules.layer_figure.output if WORDS.representations else [],
