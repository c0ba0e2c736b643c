# Editing Yelp's sentiment and ParaDetox's rudeness, beside other systems. See docs/editor.md.

results_dir: results/yelp
scale: "two CPU cores: a 135M decoder and 14,400 unlabelled sentences"
targets: [control, table6, table7]

corpora:
  wordnet: null
  yelp: {dataset: yelp}

models:
  llamavae: null
  llamavae-plus:
    validation_sentences: 200
    training: {sentences: 14400}
  optimus: null
  aae: null
  laae: null
  daae: null
  betavae: null

control:
  sentences: null
  curve: [0.5, 1.0, 2.0]
  curve_sentences: 20
  attributes:
    sentiment:
      dataset: yelp
      classifier: distilbert/distilbert-base-uncased-finetuned-sst-2-english
      label: POSITIVE
    rudeness: {dataset: paradetox, classifier: unitary/toxic-bert, label: toxic}
    negation: null

geometry:
  pairs: 100
  examples:
    table7: [the waiter was very friendly ., my car was fixed in an hour ., we waited forever for a table .]
    radii: [null]
