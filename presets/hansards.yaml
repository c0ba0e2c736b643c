# The slides' tables on all of Hansards, beside embedalign-plus and its encoder. See docs/results.md.

results_dir: results/hansards
scale: "small-budget run: Hansards and samples of Europarl and ParaNMT, not the slides' corpora"
targets: [embedalign]

embedalign:
  seeds: 1
  pairs:
    en-fr: {train_size: null}
    en-de: {train_size: null}
  models:
    embedalign:
      variants: [en, en-fr, en-de, combo]
      table_learning_rate: 0.02
    embedalign-plus: {variants: [en-fr]}
  ablation: null  # five more trainings; the default config has it
