# Every rule on tiny random models and made-up sentences. For tests: its numbers mean nothing.

results_dir: results/smoke
scale: "smoke test: tiny random models on made-up sentences, so the numbers mean nothing"

corpora:
  wordnet: null
  toy: {path: presets/smoke-sentences.txt}

models:
  llamavae:
    encoder: tiny:sentence-t5
    decoder: tiny:llama-gqa
    betas: [0.0, 1.0]
    latent_size: 16
    latent_scale: 0.5
    style_prefix: 1
    sampled_vocabulary: 32
    training: {sentences: 480, learning_rate: 0.01, adam_betas: [0.9, 0.999]}
    continuation: {sentences: 96, rate_scale: 0.2, posterior_learning_rate: null, noise_learning_rate: 0.3}
    beta_cycles: 2
    beta_hold: 0.5
  llamavae-plus:
    latent_size: 96
    injected_layers: 1
    adapter_size: 8
    training: {sentences: 240}
  optimus:
    encoder: tiny:bert
    decoder: tiny:gpt2
    betas: [0.0]
    continuation: null
    latent_size: 16
    training: {sentences: 240, learning_rate: 0.01, adam_betas: [0.9, 0.999]}
  aae:
    latent_size: 16
    embedding_size: 16
    hidden_size: 32
    max_tokens: 16
    dropout: 0.1
    training: {sentences: 960, learning_rate: 0.003, adam_betas: [0.9, 0.99]}
  laae: null
  daae: null
  betavae:
    latent_size: 16
    embedding_size: 16
    hidden_size: 32
    max_tokens: 16
    dropout: 0.1
    training: {sentences: 960, learning_rate: 0.003, adam_betas: [0.9, 0.99]}

reconstruction:
  cosine_model: tiny:sentence-t5
  bleurt: {checkpoint: "tiny:bleurt", required: true}

geometry:
  pairs: 4
  distance_model: tiny:bert
  fluency_model: tiny:gpt2
  map_sentences: 20
  examples: {neighbours: 3, radii: [2]}
  disentanglement: {path: presets/smoke-roles.txt, factors: {attribute: null, modifier: null, predicate: [V]}}

control:
  writer: tiny:llama-gqa
  rival: tiny:chat
  sentences: 3
  curve: [0.5, 1.0]
  curve_sentences: 2
  attributes:
    negation: null
    long: {pattern: '(\S+ ){5}'}

definitions:
  fine_tuning: {sentences: 24}
  dictionaries:
    wordnet-words: null
    toy: {path: presets/smoke-dictionary.csv, vector_files: {random: presets/smoke-vectors.txt}}
  flows:
    paper: {blocks: 2, hidden_size: 8}
    ridge-start: {blocks: 2, hidden_size: 8}
  distance_model: tiny:bert

sentence_spaces:
  encoders:
    glove: {train: {size: 8, epochs: 2}}
    bert-mean: {model: "tiny:bert"}
    bert-cls: {model: "tiny:bert"}
    bert-flow: {model: "tiny:bert", flow: {blocks: 2}}
    bilstm-ae:
      lstm: {latent_size: 16, embedding_size: 16, hidden_size: 32, training: {sentences: 240}}
    fasttext: {train: {size: 8, epochs: 2}}
  own_tasks:
    smoke-pairs: {path: presets/smoke-pairs.csv, column: first, second_column: second, score: score}
    smoke-length: {path: presets/smoke-labels.csv, column: sentence, label: label, split: split, table: table4}
    smoke-folds: {path: presets/smoke-labels.csv, column: sentence, label: label}
  table3: {tasks: []}
  table4: {tasks: [], betas: []}
  transfer: {tasks: [], betas: []}

embedalign:
  seeds: 1
  pairs:
    en-fr: null
    en-de: null
    en1-en2: null
    toy:
      path: presets/smoke-parallel.txt
      gold: {path: presets/smoke-gold.txt, links: presets/smoke-gold.links, validation_size: 4}
  aligners:
    ibm1: null
    ibm2: null
    hmm: null
    joint-hmm-bert: {similarity: {model: "tiny:bert", layer: 1, weight: 1}}
  models:
    embedalign: {embedding_size: 8, hidden_size: 8, latent_size: 8, sentence_size: 4}
    embedalign2: {variants: [toy]}
  ablation: {pair: toy, changes: {no-sentence-latent: null, no-jump: null, no-gate: null}}
  representations:
    elmo: {kind: elmo, pair: toy, size: 8}
    gpt: {kind: pretrained, model: "tiny:openai-gpt"}
  substitution:
    sentences: presets/smoke-substitution.txt
    gold: presets/smoke-substitution.gold
    candidates: presets/smoke-substitution.candidates
