# Every table of the LlaMaVAE paper from one chain of models, and the EmbedAlign tables that its claims need.
# docs/results.md has the results.

results_dir: results/reproduce
scale: "two CPU cores: smaller models, less text and fewer epochs than in the sources"
targets: [table1, reconstruction, table3, table4, table5, table6, table7, definitions, embedalign]

# WorldTree's models train longest, and go on to Tables 3 and 4. WordNet's know definitions, and go on to Tables 8 and 9.
corpora:
  worldtree:
    dataset: worldtree-explanations
    max_words: 60
    budget_scale: 1.2
    learning_rates: {llamavae: 0.005}  # at 0.01, its loss jumps
    reconstructions: 3424  # all of them, since a third are near-duplicates and go unscored
  # The dictionary's test words must come from definitions that no model has seen, hence the large test split.
  wordnet: {min_words: 1, max_words: 20, test_size: 20000, betas: [0.0, 1.0], paths: 100}
  wiktionary:
    dataset: wiktionary
    max_words: 20
    betas: [0.0, 1.0]
    budget_scale: 0.4
    learning_rates: {llamavae: 0.005, optimus: 0.005}  # both have a lower validation loss than at 0.01
  wikipedia:
    dataset: wikipedia
    max_words: 20
    betas: [0.0, 1.0]
    budget_scale: 0.2
    learning_rates: {llamavae: 0.005, optimus: 0.005}

# The default's optimisers suit runs of a hundred steps, so longer ones name their own.
models:
  llamavae:
    validation_sentences: 200
    training: {sentences: 40000, validations: 10, learning_rate: 0.01, adam_betas: [0.9, 0.999]}
    continuation: {sentences: 2400, rate_scale: 0.2, posterior_learning_rate: null, noise_learning_rate: 0.1}
    beta_cycles: 4
    beta_hold: 0.5
  optimus:
    validation_sentences: 200
    training: {sentences: 40000, validations: 10, learning_rate: 0.01, adam_betas: [0.9, 0.999]}
    continuation: {sentences: 2400, rate_scale: 0.2, posterior_learning_rate: null, noise_learning_rate: 0.1}
    beta_cycles: 4
    beta_hold: 0.5
    encoder: google-bert/bert-base-cased
    decoder: openai-community/gpt2
    trained_encoder_layers: 4
    encoder_learning_rate: 3.0e-5
  llamavae-plus: null
  aae: &lstm
    latent_size: 128
    vocabulary_size: 10000
    dropout: 0.2
    training: {sentences: 80000, learning_rate: 0.003, adam_betas: [0.9, 0.99]}
  laae: *lstm
  daae: *lstm
  betavae: *lstm

reconstruction: {sentences: 1000, retrieval: true}

geometry:
  pairs: 250
  examples:
    table7: [animal is a kind of living thing, the sun is a source of light, melting means changing from a solid to a liquid]

sentence_spaces:
  corpus: worldtree
  encoders:
    bilstm-ae:
      lstm: {vocabulary_size: 10000, training: {sentences: 80000, adam_betas: [0.9, 0.99]}}
  table3:
    betas: [0.0]
    tasks: null  # all of them
  table4:
    betas: [0.0]
    without: []
    train_size: 2500
    validation_size: 300
    test_size: 1000
  transfer: {train_size: null, validation_size: null, test_size: null}  # on samples, EmbedAlign's gaps are noise

definitions:
  corpus: wordnet
  fine_tuning: {sentences: 3200}
  dictionaries:
    wordnet-words: {min_words: 1, max_words: 20, train_size: null, validation_size: 300, test_size: 600}
  flows:
    # On validation words, the paper's width of 512 did no better, in twice the time.
    paper: {hidden_size: 256, initial_scale: 0.15, training: {epochs: 8, learning_rate: 5.0e-4, validations: 8}}

embedalign:
  seeds: 1
  pairs:
    en-fr: {train_size: null}
    en-de: {train_size: null}
  aligners: {hmm: null, joint-hmm-bert: null}
  models:
    embedalign:
      variants: [en, en-fr, en-de, combo]
      table_learning_rate: 0.02
      # A claim needs equal budgets, so the small German corpus gets as many pairs as two passes over Hansards.
      training: {sentences: 435000, epochs: 14, validations: 8}
  ablation:
    changes: {no-sentence-latent: null, no-gate: null, hmm: null}
  representations:
    skipgram: {kind: skipgram, pair: en-fr}
