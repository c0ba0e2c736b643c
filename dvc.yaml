# Snakemake owns the only DAG. DVC runs it and stores what it made; see docs/scaling.md.
vars:
  - &tracked config.yaml  # to track a preset or an overlay of your own, name it here
  - overlay: *tracked

stages:
  reproduce:
    cmd: mkdir -p data && snakemake --workflow-profile "\${LATENTEXT_PROFILE:-default}" --configfile "${overlay}"
    # Only the workflow knows all that a result depends on, your own files among it.
    always_changed: true
    params:
      - config.yaml:
      - *tracked :
    outs:
      # Without `persist`, DVC would delete these before each run.
      - ${results_dir}: {persist: true}
      - data: {persist: true}

metrics:
  - ${results_dir}/metrics.json

plots:
  - Table 2:
      template: bar_horizontal
      x: bleu1
      y:
        ${results_dir}/table2.csv: name
  - ${results_dir}/curves
