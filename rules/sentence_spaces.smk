"""Sentence spaces: similarity (Table 3), probing (Table 4) and SentEval's transfer tasks."""

from functools import cache
from pathlib import Path

from latentext.data.build.task_settings import BUILTIN_TASKS
from latentext.errors import plain_errors
from latentext.evaluation.spaces.rows import Plan, chosen_corpus

SPACES = CONFIG.sentence_spaces
SPACE_PLAN = Plan(
    CONFIG,
    Path(workflow.basedir),
    backbone_file,
    model_file,
    dataset_file,
    lambda name: f"{RESULTS}/word-vectors/{name}.bin",
)
# Asked only when one of these tables is, so that a missing file stops no other target.
space_task_files = plain_errors()(SPACE_PLAN.task_files)
space_jobs = cache(plain_errors()(SPACE_PLAN.jobs))
space_tasks = cache(lambda table: SPACES.task_set(table, CONFIG.seed))


wildcard_constraints:
    space_table=one_of(BUILTIN_TASKS),


rule gather_tasks:
    input:
        lambda w: space_task_files(w.space_table),
    output:
        f"{RESULTS}/tasks/{{space_table}}.json",
    log:
        f"{RESULTS}/logs/tasks/{{space_table}}.log",
    params:
        settings=lambda w: space_tasks(w.space_table).model_dump_json(),
        code=code("gather_tasks"),
    shell:
        "python -m workflow_scripts.gather_tasks --settings {params.settings:q} --record {output:q}"
        " -- {input:q} 2>&1 | tee {log:q}"


rule train_stand_in_vectors:
    input:
        corpus_file(chosen_corpus(CONFIG), "train.txt"),
    output:
        SPACE_PLAN.vectors_file("{encoder}"),
    log:
        f"{RESULTS}/logs/word-vectors/{{encoder}}.log",
    benchmark:
        f"{RESULTS}/logs/word-vectors/{{encoder}}.tsv"
    wildcard_constraints:
        encoder=one_of(name for name, encoder in SPACES.encoders.items() if encoder.train),
    params:
        replaces=lambda w: SPACES.encoders[w.encoder].vectors,
        size=lambda w: SPACES.encoders[w.encoder].train.size,
        epochs=lambda w: SPACES.encoders[w.encoder].train.epochs,
        seed=CONFIG.seed,
        code=training_code("train_word_vectors"),
        resume=resume,
    shell:
        RESUMABLE +
        "python -m workflow_scripts.train_word_vectors --train {input:q} --vectors {output:q}"
        " --replaces {params.replaces} --size {params.size} --epochs {params.epochs} --seed {params.seed}"
        " 2>&1 | tee {log:q}"


# One job for all rows over the same network, which then loads and runs once.
rule score_sentence_spaces:
    input:
        tasks=rules.gather_tasks.output[0],
        models=lambda w: space_jobs(w.space_table)[w.encoder].files,
    output:
        f"{RESULTS}/sentence-spaces/{{space_table}}/{{encoder}}.json",
    log:
        f"{RESULTS}/logs/sentence-spaces/{{space_table}}/{{encoder}}.log",
    benchmark:
        f"{RESULTS}/logs/sentence-spaces/{{space_table}}/{{encoder}}.tsv"
    params:
        job=lambda w: space_jobs(w.space_table)[w.encoder].model_dump_json(),
        code=code("score_sentence_spaces"),
    threads: CONFIG.threads
    resources:
        models=1,
    shell:
        "python -m workflow_scripts.score_sentence_spaces --job {params.job:q} --tasks {input.tasks:q}"
        " --cache={SPACES.cache:q} --scores {output:q} --device {DEVICE:q} 2>&1 | tee {log:q}"


rule sentence_space_table:
    input:
        tasks=rules.gather_tasks.output[0],
        scores=lambda w: [f"{RESULTS}/sentence-spaces/{w.space_table}/{job}.json" for job in space_jobs(w.space_table)],
    output:
        table_files("{space_table}"),
    log:
        f"{RESULTS}/logs/{{space_table}}.log",
    params:
        rows=lambda w: ",".join(row.name for row in SPACE_PLAN.rows(w.space_table)),
        scale=CONFIG.scale,
        code=code("sentence_space_table"),
    localrule: True
    shell:
        "python -m workflow_scripts.sentence_space_table --table {output[0]:q} --tasks {input.tasks:q}"
        " --rows {params.rows:q} --scale={params.scale:q} {input.scores:q} 2>&1 | tee {log:q}"


rule sentence_spaces:
    input:
        [table_files(table) for table in BUILTIN_TASKS],
