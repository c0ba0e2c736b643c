# The default's small pretrained models on all four corpora, with longer sentences and more training.

results_dir: results/cpu-long
scale: "small-budget run: hours of training on small models, not comparable with the published figures"

corpora:
  worldtree: {dataset: worldtree}
  wordnet: {min_words: 1, max_words: 20}  # a mean of 9 words, as in the paper
  wiktionary: {dataset: wiktionary, max_words: 20}
  wikipedia: {dataset: wikipedia, max_words: 20}

# The default's optimisers suit runs of a hundred steps, so longer ones name their own.
models:
  llamavae:
    # In four epochs, they memorise the small Wikipedia sample.
    training: {sentences: 6400, epochs: 1, learning_rate: 0.01, adam_betas: [0.9, 0.999]}
    continuation: {sentences: 1280, rate_scale: 0.2, posterior_learning_rate: null, noise_learning_rate: 0.3}
    beta_cycles: 2
    beta_hold: 0.5
  optimus:
    training: {sentences: 6400, epochs: 1, learning_rate: 0.01, adam_betas: [0.9, 0.999]}
    continuation: {sentences: 1280, rate_scale: 0.2, posterior_learning_rate: null, noise_learning_rate: 0.3}
    beta_cycles: 2
    beta_hold: 0.5
  llamavae-plus:
    training: {sentences: 6400, epochs: 1}
  aae: {dropout: 0.3, training: {sentences: 32000, learning_rate: 0.003, adam_betas: [0.9, 0.99]}}
  laae: {dropout: 0.3, training: {sentences: 32000, learning_rate: 0.003, adam_betas: [0.9, 0.99]}}
  daae: {dropout: 0.3, training: {sentences: 32000, learning_rate: 0.003, adam_betas: [0.9, 0.99]}}
  betavae: {dropout: 0.3, training: {sentences: 32000, learning_rate: 0.003, adam_betas: [0.9, 0.99]}}

reconstruction:
  cosine_model: sentence-transformers/all-mpnet-base-v2

definitions:
  fine_tuning: {sentences: 1920}
  dictionaries:
    wordnet-words: {max_words: 20, train_size: 6000, validation_size: 200, test_size: 300}

sentence_spaces:
  encoders:
    glove: {train: {epochs: 40}}
    bilstm-ae:
      lstm: {vocabulary_size: 10000, training: {sentences: 120000}}
    fasttext: {train: {epochs: 40}}
  table3:
    tasks: null  # all of them
  table4:
    without: []
    betas: [0.0]
  transfer:
    train_size: 4000
    validation_size: 500
    test_size: 2000

embedalign:
  seeds: 3
  pairs:
    en-fr: {train_size: null}
    en-de: {train_size: null}
  models:
    embedalign:
      table_learning_rate: 0.02
      kl_weight: 1.0
      kl_power: 3
      training: {epochs: 6, validations: 12}
    embedalign2:
      kl_weight: 0.1  # under the whole term, collocation takes words that have a translation
      kl_power: 1
      training: {epochs: 2}
  representations:
    skipgram: {kind: skipgram, pair: en-fr}
    bsg: {kind: bayesian-skipgram, pair: en-fr}
    cove: {kind: translation, pair: en-de, training: {epochs: 3, batch_size: 64, learning_rate: 0.003, warmup: 0.02}}
    nmt: {kind: translation, pair: en-fr, with_inputs: false}
    elmo: {kind: elmo, pair: en-fr}
    gpt: {kind: pretrained, model: openai-community/openai-gpt, required: false}
    gpt2: {kind: pretrained, model: openai-community/gpt2, layer: mix}
    bert: {kind: pretrained, model: google-bert/bert-base-uncased, layer: mix}
