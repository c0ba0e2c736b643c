# The default experiment: small pretrained models, sized for two cores.
# Change it here, or put your changes in a file of their own and add `--configfile FILE`.
# docs/keys.md lists every key.

results_dir: results
scale: "small-budget run: minutes of training on small models, not comparable with the published figures"
seed: 0
device: auto  # or cpu, cuda, cuda:1, mps
targets: [table1, table2]  # what bare `snakemake` and `dvc repro` build
threads: 1    # for each job; on a CPU, several one-thread jobs get more done than one wide job

corpora:
  # Short definitions, which minutes of training can learn. The presets also take the longer ones.
  wordnet: {dataset: wordnet, min_words: 4, max_words: 10}
  # mine: {path: sentences.csv, column: text}

# Every model is trained on every corpus. A key left out has the value of the model's own paper.
models:
  # The paper's architecture. Its start, rates and arithmetic are changed to suit minutes; see docs/models.md.
  llamavae:
    kind: llamavae
    encoder: sentence-transformers/sentence-t5-base
    decoder: HuggingFaceTB/SmolLM2-135M
    trained_encoder_layers: 4
    encoder_learning_rate: 3.0e-4
    style_prefix: 1
    whitening_ridge: 0.3
    betas: [0.0, 0.1, 0.5, 1.0]
    tune_embeddings: false
    pretrained_dropout: false
    sampled_vocabulary: 2048
    int8: true
    whiten: true
    latent_scale: 0.05
    initial_log_variance: -3
    posterior_learning_rate: 3.0e-4
    validation_sentences: 48
    training: {sentences: 3200, batch_size: 32, learning_rate: 0.015, warmup: 0.05, adam_betas: [0.75, 0.95], validations: 3}
    # `training` makes llamavae-start. Every beta, 0 included, goes on from it for these further sentences.
    continuation: {sentences: 320, rate_scale: 0.08, posterior_learning_rate: 5.0e-5, noise_learning_rate: 0.34}
    beta_cycles: 1
    beta_hold: 0  # the start has been that part of the cycle

  # From `betas` on it has llamavae's values but for the noise's rate, so that both see the same sentences as often.
  optimus:
    kind: optimus
    encoder: distilbert/distilbert-base-uncased
    decoder: distilbert/distilgpt2
    pooling: mean
    embedding_scale: 0.1
    trained_encoder_layers: 2
    encoder_learning_rate: 1.0e-4
    decoder_learning_rate: 1.0e-4
    betas: [0.0, 0.1, 0.5, 1.0]
    tune_embeddings: false
    pretrained_dropout: false
    sampled_vocabulary: 2048
    int8: true
    whiten: true
    latent_scale: 0.05
    initial_log_variance: -3
    posterior_learning_rate: 3.0e-4
    validation_sentences: 48
    training: {sentences: 3200, batch_size: 32, learning_rate: 0.015, warmup: 0.05, adam_betas: [0.75, 0.95], validations: 3}
    continuation: {sentences: 320, rate_scale: 0.08, posterior_learning_rate: 5.0e-5, noise_learning_rate: 0.5}
    beta_cycles: 1
    beta_hold: 0  # the start has been that part of the cycle

  # Our own recipe, for editing. It has llamavae's backbones.
  llamavae-plus:
    like: llamavae
    betas: [0.0]
    continuation: null
    beta_cycles: 2
    beta_hold: 0.5
    latent_size: 768
    train_encoder: false
    trained_encoder_layers: null
    encoder_learning_rate: null
    tune_embeddings: false
    leading_space: true
    int8: true  # for `latentext.load` and the commands; tables are scored in float32
    whiten: true
    latent_scale: 0.05
    injected_layers: 15
    residual_scale: 0.3
    adapter_size: 128
    learnt_code: {share: 0.375}
    initial_log_variance: -8
    posterior_learning_rate: 3.0e-5
    training: {sentences: 4000, epochs: 4, batch_size: 32, learning_rate: 0.01, adam_betas: [0.9, 0.999], validations: 1}

  # The four LSTMs have the same sizes and budget.
  aae:
    kind: aae
    adversarial_weight: 0.1
    latent_size: 64
    embedding_size: 128
    hidden_size: 256
    vocabulary_size: 5000
    dropout: 0.0
    write_unknown: false
    initial_log_variance: -6
    posterior_learning_rate: 2.0e-4  # at the full rate, the encoder saturates
    training: {sentences: 20000, batch_size: 32, learning_rate: 0.005, warmup: 0.03, adam_betas: [0.5, 0.98]}
  laae:
    kind: laae
    adversarial_weight: 0.1
    log_variance_weight: 0.001
    latent_size: 64
    embedding_size: 128
    hidden_size: 256
    vocabulary_size: 5000
    dropout: 0.0
    write_unknown: false
    initial_log_variance: -6
    posterior_learning_rate: 2.0e-4
    training: {sentences: 20000, batch_size: 32, learning_rate: 0.005, warmup: 0.03, adam_betas: [0.5, 0.98]}
  daae:
    kind: daae
    adversarial_weight: 0.1
    latent_size: 64
    embedding_size: 128
    hidden_size: 256
    vocabulary_size: 5000
    dropout: 0.0
    write_unknown: false
    initial_log_variance: -6
    posterior_learning_rate: 2.0e-4
    training: {sentences: 20000, batch_size: 32, learning_rate: 0.005, warmup: 0.03, adam_betas: [0.5, 0.98]}
  betavae:
    kind: betavae
    beta: 0.1  # at 0.5, it learns to ignore z
    beta_ramp: 1.0
    latent_size: 64
    embedding_size: 128
    hidden_size: 256
    vocabulary_size: 5000
    dropout: 0.0
    write_unknown: false
    initial_log_variance: -6
    posterior_learning_rate: 2.0e-4
    training: {sentences: 20000, batch_size: 32, learning_rate: 0.005, warmup: 0.03, adam_betas: [0.5, 0.98]}

reconstruction:
  sentences: 200
  sampled: true
  importance_samples: 2
  cosine_model: sentence-transformers/all-MiniLM-L6-v2
  bleurt: {checkpoint: Elron/bleurt-base-512, required: false}

# Tables 5 to 7 and 10 to 12, disentanglement and maps; see docs/tables.md.
geometry:
  pairs: 30
  distance_model: distilbert/distilbert-base-uncased
  examples:
    table5:
      - [Mars contains ice, food is a kind of substance]
    table11:
      - [an ice cube is a kind of object, clouds are formed by water vapor condensing]
    table12:
      - [forming sedimentary rock requires burying, an example of managing the use of a resource is replacing that resource]
      - [a cactus wren is a kind of bird, sediment is a kind of material]
    table7: [animal is a kind of living thing]
    radii: [null, 500]  # half the root of each model's latent size, and the paper's
  disentanglement:
    sentences: 1000
    factors:  # no predicate, because every sentence of these lists has exactly one V
      agent: [ARG0]
      patient: [ARG1]
      attribute: [ARG2]
      modifier: [ARGM-ADV, ARGM-TMP, ARGM-LOC, ARGM-MOD, ARGM-MNR, ARGM-PRP, ARGM-DIR, ARGM-CAU]

# The table of control; see docs/editor.md.
control:
  # Every model shifts. Only llamavae-plus also runs `edit`, unless `edit_with` lists others.
  sentences: 50
  curve_sentences: 20
  attributes:
    negation: {pattern: '\b(not|no|never)\b|n''t\b'}
    # mine: {having: formal.txt, lacking: casual.txt}

# Tables 8 and 9; see docs/tables.md.
definitions:
  fine_tuning: {sentences: 480, rate_scale: 0.2}
  dictionaries:
    wordnet-words:
      dataset: wordnet
      context_model: google-bert/bert-base-uncased
      min_words: 4
      max_words: 10
      train_size: 4000
      validation_size: 64
      test_size: 200
    # trial: {dataset: codwoe-trial}
  flows:
    paper:
      hidden_size: 64
      initial_scale: 0.05
      training: {epochs: 7, batch_size: 128, learning_rate: 0.001, warmup: 0.05, validations: 7}
    ridge-start:
      ridge_start: true
      contrastive_weight: 1.0
      hidden_size: 64
      training: {epochs: 2, batch_size: 128, learning_rate: 5.0e-4, validations: 8, keep_best: true}
      tables: [table8]
  distance_model: distilbert/distilbert-base-uncased

# Tables 3 and 4 and the transfer tasks; see docs/tables.md.
sentence_spaces:
  # LlaMaVAE and Optimus join by themselves. An encoder without `tables` is in all three.
  encoders:
    glove: {vectors: glove, train: {size: 100, epochs: 15}, tables: [table3, transfer]}
    bert-mean: {model: google-bert/bert-base-uncased, pooling: mean, tables: [table3]}
    bert-cls: {model: google-bert/bert-base-uncased, pooling: cls, tables: [table3]}
    bert-flow: {model: google-bert/bert-base-uncased, pooling: mean, flow: {blocks: 6}, tables: [table3]}
    bilstm-ae:
      lstm:
        kind: betavae
        beta: 0
        embedding_size: 128
        hidden_size: 256
        vocabulary_size: 5000
        dropout: 0.1
        initial_log_variance: -6
        posterior_learning_rate: 1.0e-4  # at the full rate, the encoder saturates and every vector is the same
        training: {sentences: 20000, batch_size: 64, learning_rate: 0.003, warmup: 0.03, adam_betas: [0.5, 0.999]}
      tables: [table4]
    fasttext: {vectors: fasttext, train: {size: 100, epochs: 10}, tables: [table4]}
    # mine: {model: sentence-transformers/all-mpnet-base-v2}
  # own_tasks:
  #   my-pairs: {path: pairs.csv, column: first, second_column: second, score: score}
  table3:
    tasks: [STS-B, STS13]
  table4:
    dataset: xprobe
    without: [optimus]  # each Optimus has its own encoder, which needs about 15 core-minutes for these sentences
    train_size: 2000
    validation_size: 300
    test_size: 1000
    hidden_sizes: [50]
    dropouts: [0.0]
  transfer:
    betas: [0.0]
    train_size: 1000
    validation_size: 200
    test_size: 500
    folds: 5

# The slides' tables; see docs/embedalign.md. Samples of the corpora, for minutes of training.
embedalign:
  seeds: 2
  pairs:
    en-fr: {dataset: hansards, train_size: 20000, gold: {dataset: hansards-gold}}
    en-de: {dataset: comtrans-de, train_size: 15000, gold: {dataset: bicici}}
    en1-en2: {dataset: paranmt-sample}
    # mine: {path: corpus.txt, gold: {path: test.txt, links: test.links}}
  variants:
    en: {pairs: [en-fr], translate: false}
    combo: {pairs: [en-fr, en-de], concatenate: true}
    multi: {pairs: [en-fr, en-de]}
  aligners:
    ibm1: {kind: ibm1}
    ibm2: {kind: ibm2}
    diagonal: {kind: diagonal}
    hmm: {kind: hmm}
    joint-hmm: {kind: hmm, agreement: true}
    joint-hmm-bert: {like: joint-hmm, similarity: {model: google-bert/bert-base-multilingual-cased}}
    # eflomal: {kind: eflomal}
  directions: [forward, reverse, intersection, grow-diag-final-and]
  models:
    embedalign:
      variants: [en, en-fr, en-de, combo, multi]
      kl_weight: 0.1  # a run this short cannot afford the whole term
      min_negatives: 200
      initial_log_variance: -3
      table_learning_rate: 0.03
      orthogonal_start: true
      training: {epochs: 2, batch_size: 100, learning_rate: 0.001, warmup: 0.02, validations: 4, keep_best: true}
    embedalign2:
      like: embedalign
      variants: [en-fr, en-de, en1-en2]
      sentence_latent: true
      prior: jump
      gate: true
      gate_limit: 0.02
      prior_learning_rate: 0.03
    # Our own model. It joins the tables once it has variants, as in presets/hansards.yaml.
    embedalign-plus:
      variants: []
      inference: pretrained
      kl_weight: 0.1
      min_negatives: 200
      table_learning_rate: 0.03
      prior: hmm
      prior_learning_rate: 0.03
      initial_log_variance: -2
      training: {sentences: 20000, epochs: 1, batch_size: 50, learning_rate: 0.0002, warmup: 0.02}
  ablation:
    model: embedalign2
    pair: en-fr
    changes:
      no-sentence-latent: {sentence_latent: false}
      no-jump: {prior: uniform}
      no-gate: {gate: false}
      hmm: {prior: hmm}
