# What a larger frozen decoder buys in a short, equal run. See docs/models.md.

results_dir: results/decoders
scale: "1,280 training sentences for each decoder"
targets: [reconstruction]

corpora:
  wordnet: null
  worldtree: {dataset: worldtree-explanations, max_words: 60}

models:
  llamavae:
    betas: [0.0]
    continuation: null
    training: {sentences: 1280, learning_rate: 0.01, adam_betas: [0.9, 0.999]}
  llamavae-360m: {like: llamavae, decoder: HuggingFaceTB/SmolLM2-360M}
  llamavae-plus: null
  optimus: null
  aae: null
  laae: null
  daae: null
  betavae: null

reconstruction: {split: validation, sentences: 100, sampled: false, importance_samples: 0}
