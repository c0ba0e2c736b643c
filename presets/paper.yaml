# The paper's own models and settings, for a cluster. Only dry-run so far.
# Where the paper is silent, the values are those of Optimus's and text-autoencoders' code.
# With `inherit: false`, an entry takes nothing from config.yaml and starts from its paper's method.

results_dir: results/paper
scale: "the paper's models and settings; its sentence lists are not published, so see Table 1 for the data"
device: cuda
threads: 4

corpora:
  worldtree: {dataset: worldtree}
  wordnet: {min_words: 1, max_words: 20}  # a mean of 9 words, as in the paper
  wiktionary: {dataset: wiktionary, max_words: 20}
  wikipedia: {dataset: wikipedia, max_words: 20}

models:
  llamavae:
    inherit: false
    kind: llamavae
    encoder: sentence-transformers/sentence-t5-base
    decoder: huggyllama/llama-7b
    training: {epochs: 30, batch_size: 32, learning_rate: 5.0e-4}
  optimus:
    inherit: false
    kind: optimus
    encoder: google-bert/bert-base-cased
    decoder: openai-community/gpt2
    training: {epochs: 30, batch_size: 32, learning_rate: 5.0e-4}
  llamavae-plus: null
  aae:
    inherit: false
    kind: aae
    training:
      epochs: 50
      batch_size: 256
      learning_rate: 5.0e-4
      schedule: constant
      adam_betas: [0.5, 0.999]
      clip_norm: null
      validations: 50
      keep_best: true
  laae:
    inherit: false
    kind: laae
    training:
      epochs: 50
      batch_size: 256
      learning_rate: 5.0e-4
      schedule: constant
      adam_betas: [0.5, 0.999]
      clip_norm: null
      validations: 50
      keep_best: true
  daae:
    inherit: false
    kind: daae
    training:
      epochs: 50
      batch_size: 256
      learning_rate: 5.0e-4
      schedule: constant
      adam_betas: [0.5, 0.999]
      clip_norm: null
      validations: 50
      keep_best: true
  betavae:
    inherit: false
    kind: betavae
    training:
      epochs: 50
      batch_size: 256
      learning_rate: 5.0e-4
      schedule: constant
      adam_betas: [0.5, 0.999]
      clip_norm: null
      validations: 50
      keep_best: true

reconstruction:
  sentences: null
  cosine_model: sentence-transformers/sentence-t5-base
  bleurt: {required: true}

geometry:
  pairs: 500
  disentanglement: {sentences: null}

definitions:
  fine_tuning: {sentences: null, epochs: 3, rate_scale: 1.0}
  dictionaries:
    wordnet-words: null
    codwoe-en: {dataset: codwoe-en}
  flows:
    paper: {inherit: false, training: {epochs: 100, batch_size: 128, learning_rate: 5.0e-4, validations: 7}}
    ridge-start: {hidden_size: 512, training: {epochs: 10}}
  distance_model: distilbert/distilbert-base-multilingual-cased  # the official scorer's

sentence_spaces:
  encoders:
    glove: {train: null}  # the published vectors
    fasttext: {train: null}
    bert-large-mean: {model: google-bert/bert-large-uncased, pooling: mean, tables: [table3]}
    bert-large-cls: {model: google-bert/bert-large-uncased, pooling: cls, tables: [table3]}
    bert-large-flow: {model: google-bert/bert-large-uncased, pooling: mean, flow: {blocks: 6}, tables: [table3]}
    bilstm-ae:
      lstm:
        embedding_size: 512
        hidden_size: 1024
        vocabulary_size: 10000
        dropout: 0.5
        training: {sentences: null, epochs: 50, batch_size: 256, learning_rate: 5.0e-4, schedule: constant, warmup: 0.0}
  table3:
    tasks: null  # all of them
  table4:
    train_size: null
    validation_size: null
    test_size: null
    dataset: senteval-probes
    without: []
    hidden_sizes: [50, 100, 200]
    dropouts: [0.0, 0.1, 0.2]
  transfer: {train_size: null, validation_size: null, test_size: null, betas: [0.0, 1.0], folds: 10}

# The slides' settings. Their German gold links cannot be had, so RWTH's stand in.
embedalign:
  seeds: 10
  pairs:
    en-fr: {dataset: europarl-fr, train_size: null}
    en-de: {dataset: europarl-de, train_size: null, gold: {dataset: rwth}}
    en1-en2: {dataset: paranmt-5m}
  models:
    embedalign:
      inherit: false
      variants: [en, en-fr, en-de, combo, multi]
      vocabulary_size: 120000
      training:
        epochs: 30
        batch_size: 100
        learning_rate: 0.001
        schedule: constant
        clip_norm: 10
        validations: 500
        keep_best: true
    embedalign2:
      inherit: false
      like: embedalign
      variants: [en-fr, en-de, en1-en2]
      sentence_latent: true
      prior: jump
      gate: true
      training: {epochs: 10, validations: 170}
    embedalign-plus: null
  representations:
    skipgram: {kind: skipgram, pair: en-fr, size: 100, vocabulary_size: 120000}
    bsg: {kind: bayesian-skipgram, pair: en-fr, size: 100, vocabulary_size: 120000}
    cove:
      kind: translation
      pair: en-de
      size: 300
      vocabulary_size: 120000
      table_learning_rate: 0.003
      training: {epochs: 10, batch_size: 128, learning_rate: 0.001, warmup: 0.01, validations: 10, keep_best: true}
    nmt:
      kind: translation
      pair: en-fr
      with_inputs: false
      size: 300
      vocabulary_size: 120000
      table_learning_rate: 0.003
      training: {epochs: 10, batch_size: 128, learning_rate: 0.001, warmup: 0.01, validations: 10, keep_best: true}
    elmo:
      kind: elmo
      pair: en-fr
      size: 512
      vocabulary_size: 120000
      table_learning_rate: 0.003
      training: {epochs: 10, batch_size: 128, learning_rate: 0.001, warmup: 0.01, validations: 10, keep_best: true}
    gpt: {kind: pretrained, model: openai-community/openai-gpt, layer: mix}
    gpt2: {kind: pretrained, model: openai-community/gpt2, layer: mix}
    bert: {kind: pretrained, model: google-bert/bert-base-uncased, layer: mix}
