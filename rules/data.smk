"""Datasets, corpora and Table 1."""

from pathlib import Path

from latentext.data.readers.sentences import read_items
from latentext.data.catalog.registry import dataset, datasets
from latentext.data.store import local_digest


def dataset_file(name):
    """A record of the dataset's files and their hashes, which `DatasetFiles.read` opens."""
    return f"{RESULTS}/datasets/{name}.json"


def corpus_file(name, part):
    """`part` is train.txt, validation.txt, test.txt or corpus.json."""
    return f"{RESULTS}/corpora/{name}/{part}"


CORPUS_SOURCES = {
    name: own_file(f"corpora.{name}.path", corpus.path) or dataset_file(corpus.dataset)
    for name, corpus in CONFIG.corpora.items()
}

# A wrong column or encoding shows in the first row.
with plain_errors():
    for name, corpus in CONFIG.corpora.items():
        if corpus.path:
            next(read_items(CORPUS_SOURCES[name], corpus), None)

# Kept out of `params`: where the data lie is no reason to rerun, only what they hold.
DATA_PLACES = CONFIG.data.model_dump_json()


rule fetch_dataset:
    output:
        dataset_file("{dataset}"),
    log:
        f"{RESULTS}/logs/datasets/{{dataset}}.log",
    wildcard_constraints:
        dataset=one_of(datasets()),
    params:
        files=lambda w: dataset(w.dataset).files,
        description=lambda w: dataset(w.dataset).description,
        local_copy=lambda w: local_digest(dataset(w.dataset), CONFIG.data, Path(dataset_file(w.dataset))),
    localrule: True
    shell:
        "python -m workflow_scripts.fetch_dataset --name {wildcards.dataset:q} --settings {DATA_PLACES:q}"
        " --record {output:q} 2>&1 | tee {log:q}"


rule build_corpus:
    input:
        lambda w: CORPUS_SOURCES[w.corpus],
    output:
        [corpus_file("{corpus}", f"{part}.txt") for part in ("train", "validation", "test")],
        record=corpus_file("{corpus}", "corpus.json"),
    log:
        f"{RESULTS}/logs/corpora/{{corpus}}.log",
    params:
        settings=lambda w: CONFIG.corpora[w.corpus].model_dump_json(),
        code=code("build_corpus"),
    shell:
        "python -m workflow_scripts.build_corpus --settings {params.settings:q} --source {input:q}"
        " --record {output.record:q} 2>&1 | tee {log:q}"


rule table1:
    input:
        [corpus_file(name, "corpus.json") for name in CONFIG.corpora],
    output:
        table_files("table1"),
    log:
        f"{RESULTS}/logs/table1.log",
    params:
        code=code("table1"),
    localrule: True
    shell:
        "python -m workflow_scripts.table1 --table {output[0]:q} {input:q} 2>&1 | tee {log:q}"
