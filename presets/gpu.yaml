# For one 24 GB GPU: the paper's encoder, trained, around a frozen Llama of 1.1B. Only its LSTMs have been trained.

results_dir: results/gpu
scale: "one-GPU run: a 1.1B decoder in place of the paper's LLaMA-7B, and fewer epochs"
device: cuda
threads: 4

corpora:
  worldtree: {dataset: worldtree}
  wordnet: {min_words: 1, max_words: 20}
  wiktionary: {dataset: wiktionary, max_words: 20}
  wikipedia: {dataset: wikipedia, max_words: 20}

models:
  llamavae:
    decoder: TinyLlama/TinyLlama-1.1B-intermediate-step-1431k-3T
    trained_encoder_layers: null
    pretrained_dropout: true
    sampled_vocabulary: null
    encoder_learning_rate: 2.0e-5
    validation_sentences: 1000
    training: {sentences: 500000, epochs: 30, batch_size: 64, learning_rate: 0.003, adam_betas: [0.9, 0.999]}
    continuation: {sentences: 100000, rate_scale: 0.2, posterior_learning_rate: null, noise_learning_rate: 0.01}
    beta_cycles: 2
    beta_hold: 0.5
  optimus:
    encoder: google-bert/bert-base-cased
    decoder: openai-community/gpt2
    tune_embeddings: true
    trained_encoder_layers: null
    pretrained_dropout: true
    sampled_vocabulary: null
    encoder_learning_rate: 1.0e-5
    validation_sentences: 1000
    training: {sentences: 500000, epochs: 30, batch_size: 64, learning_rate: 0.003, adam_betas: [0.9, 0.999]}
    continuation: {sentences: 100000, rate_scale: 0.2, posterior_learning_rate: null, noise_learning_rate: 0.01}
    beta_cycles: 2
    beta_hold: 0.5
  llamavae-plus:
    injected_layers: null
    training: {sentences: 500000, learning_rate: 0.003}
  aae:
    embedding_size: 512
    hidden_size: 1024
    vocabulary_size: 10000
    dropout: 0.3
    training: {sentences: 2000000, epochs: 50, batch_size: 256, learning_rate: 0.001, adam_betas: [0.9, 0.99]}
  laae:
    embedding_size: 512
    hidden_size: 1024
    vocabulary_size: 10000
    dropout: 0.3
    training: {sentences: 2000000, epochs: 50, batch_size: 256, learning_rate: 0.001, adam_betas: [0.9, 0.99]}
  daae:
    embedding_size: 512
    hidden_size: 1024
    vocabulary_size: 10000
    dropout: 0.3
    training: {sentences: 2000000, epochs: 50, batch_size: 256, learning_rate: 0.001, adam_betas: [0.9, 0.99]}
  betavae:
    embedding_size: 512
    hidden_size: 1024
    vocabulary_size: 10000
    dropout: 0.3
    training: {sentences: 2000000, epochs: 50, batch_size: 256, learning_rate: 0.001, adam_betas: [0.9, 0.99]}

reconstruction:
  sentences: null
  cosine_model: sentence-transformers/all-mpnet-base-v2

geometry:
  pairs: 500
  disentanglement: {sentences: null}

definitions:
  fine_tuning: {sentences: null, epochs: 3}
  dictionaries:
    wordnet-words: null
    codwoe-en: {dataset: codwoe-en}
  flows:
    paper: {hidden_size: 512, training: {epochs: 100, learning_rate: 5.0e-4, warmup: 0.0}}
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
        dropout: 0.3
        training: {sentences: 2000000, epochs: 50, batch_size: 256, learning_rate: 0.001}
  table3:
    tasks: null  # all of them
  table4:
    train_size: null
    validation_size: null
    test_size: null
    dataset: senteval-probes
    without: []
    hidden_sizes: [50, 200]
  transfer: {train_size: null, validation_size: null, test_size: null, betas: [0.0, 1.0], folds: 10}

embedalign:
  seeds: 3
  pairs:
    en-fr: {dataset: europarl-fr, train_size: null}
    en-de: {dataset: europarl-de, train_size: null}
    en1-en2: {dataset: paranmt-sample}  # paranmt-5m must be fetched by hand
  models:
    embedalign:
      vocabulary_size: 60000
      table_learning_rate: 0.01
      kl_weight: 1.0
      kl_power: 3
      training: {epochs: 5, validations: 25}
    embedalign2:
      kl_weight: 0.1
      kl_power: 1
