# The first release built this project, and was stopped while it trained betavae.
results_dir: results
corpora:
  wordnet: null
  toy: {path: presets/smoke-sentences.txt}
models:
  aae:
    latent_size: 16
    embedding_size: 16
    hidden_size: 32
    max_tokens: 16
    training:
      sentences: 64
      batch_size: 64
      learning_rate: 0.003
      warmup: 0.03
      adam_betas: [0.5, 0.999]
    discriminator_size: 8
    vocabulary_size: 5000
    dropout: 0.1
    write_unknown: false
    initial_log_variance: -3
    posterior_learning_rate: 0.001
    kind: aae
    adversarial_weight: 1
  betavae:
    latent_size: 16
    embedding_size: 16
    hidden_size: 8
    max_tokens: 16
    training:
      sentences: 3000
      batch_size: 64
      learning_rate: 0.008
      warmup: 0.03
      adam_betas: [0.5, 0.999]
    vocabulary_size: 5000
    dropout: 0.1
    write_unknown: false
    initial_log_variance: -3
    posterior_learning_rate: 0.001
    kind: betavae
    beta_ramp: 1.0
reconstruction:
  cosine_model: tiny:sentence-t5
  bleurt: {checkpoint: 'tiny:bleurt', required: true}
  sentences: 200
geometry:
  distance_model: tiny:bert
  pairs: 4
  map_sentences: 20
  examples:
    neighbours: 3
    radii: [2]
    table5:
    - [Mars contains ice, food is a kind of substance]
    table11:
    - [an ice cube is a kind of object, clouds are formed by water vapor condensing]
    table12:
    - [forming sedimentary rock requires burying, an example of managing the use of a resource is replacing that
        resource]
    - [a cactus wren is a kind of bird, sediment is a kind of material]
    table7: [animal is a kind of living thing]
  disentanglement:
    path: presets/smoke-roles.txt
    factors:
      attribute: null
      modifier: null
      predicate: [V]
      agent: [ARG0]
      patient: [ARG1]
    sentences: 1000
definitions:
  fine_tuning: {sentences: 24, rate_scale: 0.2}
  dictionaries:
    wordnet-words: null
    toy:
      path: presets/smoke-dictionary.csv
      vector_files: {random: presets/smoke-vectors.txt}
  flows:
    paper:
      blocks: 2
      hidden_size: 8
      initial_scale: 0.05
      training: {epochs: 7, batch_size: 128, learning_rate: 0.001, warmup: 0.05, validations: 7}
    ridge-start:
      blocks: 2
      hidden_size: 8
      ridge_start: true
      contrastive_weight: 1.0
      training: {epochs: 2, batch_size: 128, learning_rate: 0.0005, validations: 8, keep_best: true}
      tables: [table8]
  distance_model: tiny:bert
embedalign:
  pairs:
    toy:
      path: presets/smoke-parallel.txt
      gold: {path: presets/smoke-gold.txt, links: presets/smoke-gold.links, validation_size: 4}
  aligners:
    ibm1: {kind: ibm1, iterations: 1}
