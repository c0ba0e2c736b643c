# The paper's own models and settings, for a cluster. Only dry-run so far.
# Where the paper is silent, the values are those of Optimus's and text-autoencoders' code.
# A preset is laid over config.yaml, so every shortcut taken there is undone here by name.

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
    encoder: sentence-transformers/sentence-t5-base
    decoder: huggyllama/llama-7b
    train_encoder: true
    style_prefix: 0
    whitening_ridge: 0.01
    int8: false
    injected_layers: null
    residual_scale: 0.0
    adapter_size: 0
    sampled_vocabulary: null
    word_code: null
    <<: &pretrained
      tune_embeddings: true
      whiten: false
      latent_scale: 1.0
      initial_log_variance: 0.0
      posterior_learning_rate: null
      encoder_learning_rate: null
      decoder_learning_rate: null
      continuation: null
      beta_cycles: 10
      beta_hold: 0.5
      beta_ramp: 0.25
      validation_sentences: 1000
      training: {sentences: null, epochs: 30, batch_size: 32, learning_rate: 5.0e-4, warmup: 0.0, adam_betas: [0.9, 0.999]}
  optimus:
    <<: *pretrained
    encoder: google-bert/bert-base-cased
    decoder: openai-community/gpt2
    pooling: cls
    embedding_scale: 1.0
  aae: &adversarial
    adversarial_weight: 10
    <<: &lstm
      latent_size: 768
      embedding_size: 512
      hidden_size: 1024
      vocabulary_size: 10000
      dropout: 0.5
      write_unknown: true
      initial_log_variance: 0.0
      posterior_learning_rate: null
      training:
        sentences: null
        epochs: 50
        batch_size: 256
        learning_rate: 5.0e-4
        schedule: constant
        warmup: 0.0
        adam_betas: [0.5, 0.999]
        clip_norm: null
        validations: 50
        keep_best: true
  laae: *adversarial
  daae: *adversarial
  betavae: {<<: *lstm, beta_ramp: 0.0}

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
    paper: {hidden_size: 512, initial_scale: 1.0, training: {epochs: 100, learning_rate: 5.0e-4, warmup: 0.0}}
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
    <<: &whole {train_size: null, validation_size: null, test_size: null}
    dataset: senteval-probes
    without: []
    hidden_sizes: [50, 100, 200]
    dropouts: [0.0, 0.1, 0.2]
  transfer: {<<: *whole, betas: [0.0, 1.0], folds: 10}

# The slides' settings. Their German gold links cannot be had, so RWTH's stand in.
embedalign:
  seeds: 10
  pairs:
    en-fr: {dataset: europarl-fr, train_size: null}
    en-de: {dataset: europarl-de, train_size: null, gold: {dataset: rwth}}
    en1-en2: {dataset: paranmt-5m}
  models:
    embedalign: &slides
      inference: bilstm
      link_threshold: 0.0
      vocabulary_size: 120000
      kl_weight: 1.0
      min_negatives: 0
      initial_log_variance: 0.0
      table_learning_rate: null
      training: {epochs: 30, learning_rate: 0.001, schedule: constant, warmup: 0.0, clip_norm: 10, validations: 500}
    embedalign2:
      <<: *slides
      gate_limit: 1.0
      prior_learning_rate: null
      training: {epochs: 10, validations: 170}
  ablation:
    changes: {no-jump: {link_threshold: 0.0}, bilstm: null}
  representations:
    skipgram: {kind: skipgram, pair: en-fr, size: 100, vocabulary_size: 120000}
    bsg: {kind: bayesian-skipgram, pair: en-fr, size: 100, vocabulary_size: 120000}
    cove: &recurrent
      kind: translation
      pair: en-de
      size: 300
      vocabulary_size: 120000
      table_learning_rate: 0.003
      training: {epochs: 10, batch_size: 128, learning_rate: 0.001, warmup: 0.01, validations: 10, keep_best: true}
    nmt: {<<: *recurrent, pair: en-fr, with_inputs: false}
    elmo: {<<: *recurrent, kind: elmo, pair: en-fr, size: 512}
    gpt: {kind: pretrained, model: openai-community/openai-gpt, layer: mix}
    gpt2: {kind: pretrained, model: openai-community/gpt2, layer: mix}
    bert: {kind: pretrained, model: google-bert/bert-base-uncased, layer: mix}
