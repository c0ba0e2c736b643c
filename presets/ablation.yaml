# What each departure from the paper's recipe buys, on validation sentences. See docs/recipe.md.

results_dir: results/ablation
scale: "ablation: 3,200 training sentences for each recipe"
targets: [reconstruction]

corpora:
  wordnet: null
  worldtree: {dataset: worldtree-explanations, max_words: 60}

models:
  llamavae:
    betas: [0.0]
    training: {sentences: 3200}

  # From the default back to the paper, one step at a time.
  7-bag-of-words: {like: llamavae, word_code: {turn: 0.0}}
  6-int8: {like: llamavae, word_code: null}
  5-sampled-softmax: {like: 6-int8, int8: false}
  4-top-layers: {like: 5-sampled-softmax, sampled_vocabulary: null}
  3-shifts-and-adapters: {like: 4-top-layers, injected_layers: null}
  2-small-z: {like: 3-shifts-and-adapters, residual_scale: 0.0, adapter_size: 0}
  1-paper:
    like: 2-small-z
    train_encoder: true
    tune_embeddings: true
    style_prefix: 0
    whiten: false
    latent_scale: 1.0
    initial_log_variance: 0.0
    posterior_learning_rate: null
    training: {learning_rate: 5.0e-4, warmup: 0.0}

  # The default with more and with none of its arithmetic left out.
  six-layers: {like: llamavae, injected_layers: 6}
  plain: {like: llamavae, injected_layers: null, sampled_vocabulary: null, int8: false}

  # BLEU against KL. These go on from the default's model.
  kl-400:
    like: llamavae
    betas: [1.0]
    kl_threshold_on: total
    kl_threshold: 400
    continuation: {sentences: 1600, rate_scale: 0.3, posterior_learning_rate: 0.002}
  kl-200: {like: kl-400, kl_threshold: 200}
  kl-100: {like: kl-400, kl_threshold: 100, continuation: {sentences: 2400, posterior_learning_rate: 0.008}}
  kl-800: {like: kl-400, kl_threshold: 800, continuation: {sentences: 640, noise_learning_rate: 0.02, posterior_learning_rate: null}}

  optimus: null
  aae: null
  laae: null
  daae: null
  betavae: null

reconstruction: {split: validation, sentences: 200, sampled: true, retrieval: true}
