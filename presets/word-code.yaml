# Half of z as a fixed code of the sentence's tokens. It copies well, and cannot be steered. See docs/models.md.

results_dir: results/word-code
scale: "small-budget run of a model that is not the paper's: half of z is a fixed code"

models:
  word-code:
    like: llamavae
    encoder: sentence-transformers/all-MiniLM-L6-v2
    betas: [0.0]
    train_encoder: false
    trained_encoder_layers: null
    int8: true
    injected_layers: 15
    residual_scale: 0.3
    adapter_size: 128
    word_code: {share: 0.5}
    posterior_learning_rate: 3.0e-5
    training: {sentences: 9600}
  llamavae: {betas: [0.0], continuation: null}  # the paper's architecture, to compare with
  llamavae-plus: null
  optimus: null
  aae: null
  laae: null
  daae: null
  betavae: null
