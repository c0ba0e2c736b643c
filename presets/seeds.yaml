# LlaMaVAE and Optimus as in presets/worldtree.yaml, three times over and for less long.

results_dir: results/seeds
scale: "two CPU cores: three seeds, a 135M decoder in place of LLaMA-7B, and half an epoch in place of thirty"
targets: [table2]
seeds: 3

corpora:
  wordnet: null
  worldtree: {dataset: worldtree-explanations, max_words: 60}

models:
  llamavae:
    betas: [0.0]
    continuation: null
    training: {sentences: 4800, validations: 2, learning_rate: 0.01, adam_betas: [0.9, 0.999]}
  optimus:
    betas: [0.0]
    continuation: null
    training: {sentences: 4800, validations: 2, learning_rate: 0.01, adam_betas: [0.9, 0.999]}
    encoder: google-bert/bert-base-cased
    decoder: openai-community/gpt2
    trained_encoder_layers: 4
    encoder_learning_rate: 3.0e-5
  llamavae-plus: null
  aae: null
  laae: null
  daae: null
  betavae: null

reconstruction: {sentences: 300, sampled: false, importance_samples: 0}
