# Table 2's models on the authors' WorldTree lists.

results_dir: results/worldtree
scale: "two CPU cores: a 135M decoder in place of LLaMA-7B, and three epochs in place of thirty"
targets: [reconstruction, table3, table5, table6, table7]

corpora:
  wordnet: null
  worldtree: {dataset: worldtree-explanations, max_words: 60}

# The default's optimisers suit runs of a hundred steps, so longer ones name their own.
models:
  llamavae:
    betas: [0.0, 1.0]
    validation_sentences: 200
    training: {sentences: null, epochs: 3, validations: 12, learning_rate: 0.01, adam_betas: [0.9, 0.999]}
    continuation: {sentences: 3200, rate_scale: 0.2, posterior_learning_rate: null, noise_learning_rate: 0.1}
    beta_cycles: 4
    beta_hold: 0.5
  # The paper's threshold can also be read as one on the whole KL. This goes on from llamavae's start.
  llamavae-total:
    like: llamavae
    betas: [1.0]
    kl_threshold_on: total
    continuation: {posterior_learning_rate: 0.002}
  optimus:
    betas: [0.0, 1.0]
    validation_sentences: 200
    training: {sentences: null, epochs: 3, validations: 12, learning_rate: 0.01, adam_betas: [0.9, 0.999]}
    continuation: {sentences: 3200, rate_scale: 0.2, posterior_learning_rate: null, noise_learning_rate: 0.1}
    beta_cycles: 4
    beta_hold: 0.5
    encoder: google-bert/bert-base-cased
    decoder: openai-community/gpt2
    trained_encoder_layers: 4
    encoder_learning_rate: 3.0e-5
  llamavae-plus:
    training: {sentences: 6400, validations: 1}
  aae:
    dropout: 0.3
    training: {sentences: null, epochs: 12, learning_rate: 0.003, adam_betas: [0.9, 0.99]}
  laae:
    dropout: 0.3
    training: {sentences: null, epochs: 12, learning_rate: 0.003, adam_betas: [0.9, 0.99]}
  daae:
    dropout: 0.3
    training: {sentences: null, epochs: 12, learning_rate: 0.003, adam_betas: [0.9, 0.99]}
  betavae:
    dropout: 0.3
    training: {sentences: null, epochs: 12, learning_rate: 0.003, adam_betas: [0.9, 0.99]}

reconstruction: {sentences: null, retrieval: true}

geometry:
  pairs: 100
  examples:
    table7: [animal is a kind of living thing, the sun is a source of light, melting means changing from a solid to a liquid]

sentence_spaces:
  encoders: {glove: null, bert-mean: null, bert-cls: null, bert-flow: null}
  table3: {tasks: [STS-B]}
