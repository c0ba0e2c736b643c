# `latentext stages` writes these from the config's targets; see docs/dvc.md.
stages:
  data:
    cmd: [latentext stages --check, mkdir -p data results/backbones results/corpora results/curves results/datasets
        results/models results/reconstructions results/scores, 'snakemake --workflow-profile "\${LATENTEXT_PROFILE:-default}"
        --omit-from train_autoencoder train_start']
    deps: [data, lib, rules/data.smk, workflow_scripts]
    params:
    - {config.yaml: null}
    outs:
    - results/backbones: {persist: true}
    - results/corpora: {persist: true}
    - results/datasets: {persist: true}
    - results/table1.csv: {persist: true}
    - results/table1.json: {persist: true}
    - results/table1.md: {persist: true}
    - results/table1.stamp.json: {persist: true}
    - results/table1.tex: {persist: true}
  pretrain:
    cmd: ['snakemake --workflow-profile "\${LATENTEXT_PROFILE:-default}" --omit-from curves reconstruct']
    deps: [lib/latentext/experiment/revisions.py, results/backbones, results/corpora, rules/pretrain.smk]
    params:
    - config.yaml: [seed, models]
    outs:
    - results/models: {persist: true}
  reconstruction:
    cmd: ['snakemake --workflow-profile "\${LATENTEXT_PROFILE:-default}" --omit-from metrics report_page']
    deps: [lib, results/backbones, results/corpora, results/models, rules/reconstruction.smk, workflow_scripts]
    params:
    - config.yaml: [scale, seed, reconstruction]
    outs:
    - results/curves: {persist: true}
    - results/reconstructions: {persist: true}
    - results/scores: {persist: true}
    - results/table2.csv: {persist: true}
    - results/table2.json: {persist: true}
    - results/table2.md: {persist: true}
    - results/table2.stamp.json: {persist: true}
    - results/table2.tex: {persist: true}
  report:
    cmd: ['snakemake --workflow-profile "\${LATENTEXT_PROFILE:-default}"']
    deps: [data, lib, results/table1.csv, results/table1.json, results/table1.md, results/table1.tex, results/table2.csv,
      results/table2.json, results/table2.md, results/table2.tex, rules/report.smk, workflow_scripts]
    params:
    - {config.yaml: null}
    outs:
    - results/claims.csv: {persist: true}
    - results/claims.json: {persist: true}
    - results/claims.md: {persist: true}
    - results/claims.tex: {persist: true}
    - results/metrics.json: {persist: true}
    - results/metrics.stamp.json: {persist: true}
    - results/provenance.json: {persist: true}
    - results/report.html: {persist: true}
    - results/report.stamp.json: {persist: true}
metrics: [results/metrics.json]
plots:
- Table 2:
    template: bar_horizontal
    x: bleu1
    y: {results/table2.csv: name}
- results/curves
