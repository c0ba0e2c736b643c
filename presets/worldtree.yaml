# The headline run of docs/recipe.md: the default LlaMaVAE on the authors' WorldTree lists.

results_dir: results/worldtree
scale: "two CPU cores: a 135M decoder in place of LLaMA-7B, with this project's recipe"
targets: [table2, table3, table6]

corpora:
  wordnet: null
  worldtree: {dataset: worldtree-explanations, max_words: 60}

models:
  llamavae:
    betas: [0.0, 1.0]
    validation_sentences: 300
    training: {sentences: null, epochs: 2, validations: 4}
    continuation: {sentences: 1600, noise_learning_rate: 0.1}
  optimus: null
  aae: null
  laae: null
  daae: null
  betavae: null

reconstruction: {sentences: null, sampled: true, retrieval: true}

geometry:
  pairs: 100

sentence_spaces:
  encoders: {glove: null, bert-mean: null, bert-cls: null, bert-flow: null}
  table3: {tasks: [STS-B]}
