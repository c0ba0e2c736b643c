# What each departure from the paper's recipe buys, on validation sentences. See docs/models.md.

results_dir: results/ablation
scale: "ablation: 3,200 training sentences for each recipe"
targets: [reconstruction]

corpora:
  wordnet: null
  worldtree: {dataset: worldtree-explanations, max_words: 60}

models:
  llamavae:
    betas: [0.0]
    continuation: null
    training: {sentences: 3200, learning_rate: 0.01, adam_betas: [0.9, 0.999]}
  llamavae-plus:
    training: {sentences: 3200}

  # From llamavae back to the paper, one step at a time.
  3-whole-softmax: {like: llamavae, sampled_vocabulary: null}
  2-whole-encoder: {like: 3-whole-softmax, trained_encoder_layers: null, encoder_learning_rate: 1.0e-4}
  1-paper:
    inherit: false
    kind: llamavae
    encoder: sentence-transformers/sentence-t5-base
    decoder: HuggingFaceTB/SmolLM2-135M
    betas: [0.0]
    validation_sentences: 48
    training: {sentences: 3200}

  frozen-encoder: {like: llamavae, train_encoder: false}
  no-code: {like: llamavae-plus, learnt_code: null, initial_log_variance: -3}

  # BLEU against KL. These go on from llamavae, all for as long.
  kl-400:
    like: llamavae
    betas: [0.0, 1.0]
    kl_threshold_on: total
    kl_threshold: 400
    beta_cycles: 2
    beta_hold: 0.5
    continuation: {sentences: 2400, rate_scale: 0.3, posterior_learning_rate: 0.002, noise_learning_rate: 0.3}
  kl-200: {like: kl-400, betas: [1.0], kl_threshold: 200}
  kl-100: {like: kl-400, betas: [1.0], kl_threshold: 100, continuation: {posterior_learning_rate: 0.008}}

  optimus: null
  aae: null
  laae: null
  daae: null
  betavae: null

reconstruction: {split: validation, sentences: 200, retrieval: true}
