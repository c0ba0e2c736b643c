"""Datasets, pretrained models, corpora and Table 1."""

from latentext.data.catalog.registry import dataset, datasets
from latentext.data.store import local_digest
from latentext.storage.backbone_records import attempt_number, folder_digest

wildcard_constraints:
    dataset=one_of(datasets()),
    backbone="[^/]+",
    corpus=one_of(CONFIG.corpora),


rule fetch_dataset:
    """Find or download a dataset, and record its files' hashes."""
    input: stamp=check_stamp("fetch_dataset", "fetch")
    output: record="<results>/datasets/{dataset}.json"
    params:
        name=lambda w: w.dataset,
        _files=setting(lambda w: dataset(w.dataset).files),
        _text=setting(lambda w: dataset(w.dataset).description),
        _copy=setting(lambda w: local_digest(dataset(w.dataset), CONFIG.data, Path(PATHS.dataset(w.dataset)))),
        places=option(CONFIG.data),
        job=job_file,
    log: "<logs>/datasets/{dataset}.log"
    benchmark: "<benchmarks>/datasets/{dataset}.tsv"
    localrule: True
    priority: 10
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts fetch_dataset --name {params.name:q} --settings {params.places:q}"
        " --record {output.record:q} --job {params.job} 2>&1 | tee {log:q}"


rule fetch_backbone:
    """Find or download a pretrained model, and record which exact one it is."""
    input: stamp=check_stamp("fetch_backbone", "fetch")
    output: record="<results>/backbones/{backbone}.json"
    params:
        name=lambda w: unquote(w.backbone),
        _content=setting(lambda w: folder_digest(name := unquote(w.backbone), Path(PATHS.backbone(name)))),
        job=job_file,
    log: "<logs>/backbones/{backbone}.log"
    benchmark: "<benchmarks>/backbones/{backbone}.tsv"
    localrule: True
    priority: 10
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts fetch_backbone --name {params.name:q} --record {output.record:q}"
        " --job {params.job} 2>&1 | tee {log:q}"


rule fetch_optional_backbone:
    """The same for a model without which some cells stay empty. It is tried again once it has arrived."""
    input: stamp=check_stamp("fetch_optional_backbone", "fetch")
    output: record="<results>/backbones/optional/{backbone}.json"
    params:
        name=lambda w: unquote(w.backbone),
        optional=True,
        attempt=lambda w: attempt_number(name := unquote(w.backbone), Path(PATHS.backbone(name, True))),
        _content=setting(lambda w: folder_digest(name := unquote(w.backbone), Path(PATHS.backbone(name, True)))),
        job=job_file,
    log: "<logs>/backbones/optional/{backbone}.log"
    benchmark: "<benchmarks>/backbones/optional/{backbone}.tsv"
    localrule: True
    priority: 10
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts fetch_backbone --name {params.name:q} --optional {params.optional}"
        " --attempt {params.attempt} --record {output.record:q} --job {params.job} 2>&1 | tee {log:q}"


rule cache_backbones:
    """Download the pretrained models that have a record, as after a `dvc pull`."""
    params: records=option(f"{RESULTS}/backbones")
    log: "<logs>/cache_backbones.log"
    localrule: True
    conda: ENVIRONMENT
    shell: "python -m workflow_scripts cache_backbones --records {params.records:q} 2>&1 | tee {log:q}"


rule build_corpus:
    """Clean one corpus, and split it."""
    input:
        stamp=check_stamp("build_corpus", "prepare"),
        source=lambda w: PATHS.corpus_source(w.corpus),
    output:
        record="<results>/corpora/{corpus}/corpus.json",
        train="<results>/corpora/{corpus}/train.txt",
        validation="<results>/corpora/{corpus}/validation.txt",
        test="<results>/corpora/{corpus}/test.txt",
    params: settings=setting(lambda w: CONFIG.corpora[w.corpus].text()), job=job_file
    log: "<logs>/corpora/{corpus}.log"
    benchmark: "<benchmarks>/corpora/{corpus}.tsv"
    resources: mem_mb=8000, runtime=120
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts build_corpus --source {input.source:q} --settings {params.settings:q}"
        " --record {output.record:q} --job {params.job} 2>&1 | tee {log:q}"


rule table1:
    """Table 1: the corpora's sizes."""
    input:
        stamp=check_stamp("table1", "report"),
        records=for_corpora(rules.build_corpus.output.record),
    output: **table("table1", "Data")
    params: job=job_file
    log: "<logs>/table1.log"
    benchmark: "<benchmarks>/table1.tsv"
    localrule: True
    conda: ENVIRONMENT
    shell:
        "python -m workflow_scripts table1 --records {input.records:q} --path {output.csv:q}"
        " --job {params.job} 2>&1 | tee {log:q}"
