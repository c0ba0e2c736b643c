# Each claim of the two sources, as comparisons between cells. The keys are those of `Claim`.
# `exceptions` follows the source's wording, or else the losses in its own table.
claims:
  llamavae-beats-optimus:
    source: LlaMaVAE, section 4.1
    text: LlaMaVAE reconstructs better than Optimus on every corpus, at every β.
    table: table2
    scores: &bleu [bleu1_meaning, bleu1]  # without the word code, which Optimus has no match for
    better: {model: llamavae}
    worse: {model: optimus}
    same: [corpus, beta]
    comparisons: 16
  llamavae-beats-lstms:
    source: LlaMaVAE, section 4.1
    text: At β = 0, LlaMaVAE reconstructs better than each LSTM autoencoder on every corpus.
    table: table2
    scores: *bleu
    better: {model: llamavae, beta: 0}
    worse: {model: [aae, laae, daae, betavae]}
    same: [corpus]
    equal_budgets: false
    note: the LSTMs start from nothing, and see more text
    comparisons: 16
  quality-falls-with-beta:
    source: LlaMaVAE, section 4.1
    text: Reconstruction is worse at β = 1 than at β = 0, for both large models on every corpus.
    table: table2
    scores: *bleu
    where: {model: [llamavae, optimus]}
    better: {beta: 0}
    worse: {beta: 1}
    same: [corpus, model]
    comparisons: 8
  half-is-a-good-beta:
    source: LlaMaVAE, section 4.1
    text: β = 0.5 is a good trade-off.
    note: the paper does not say what is traded or at what rate, so no score can decide it
  similarity-beats-optimus:
    source: LlaMaVAE, section 4.2
    text: LlaMaVAE's vectors follow similarity better than Optimus's on every set.
    table: table3
    scores: [spearman]
    where: {beta: [0, 1], dataset: [STS-B, SICK-R, STS12, STS13, STS14]}  # the paper lost the VAEs' STS15
    better: {model: llamavae}
    worse: {model: optimus}
    same: [dataset, beta]
    comparisons: 10
  best-on-sick:
    source: LlaMaVAE, section 4.2
    text: LlaMaVAE has the best score on SICK-R.
    table: table3
    scores: [spearman]
    published_otherwise: published_spearman_weighted  # BERT-flow's only kind
    where: {dataset: SICK-R, beta: [0, null]}
    better: {model: llamavae}
    worse: {model: [optimus, glove, bert-mean, bert-cls, bert-flow]}
    comparisons: 5
  bert-flow-beats-the-vaes:
    source: LlaMaVAE, section 4.2
    text: On the other similarity sets, BERT-flow is better than both VAEs.
    table: table3
    scores: [spearman]
    published_otherwise: published_spearman_weighted
    where: {dataset: [STS-B, STS12, STS13, STS14]}
    better: {model: bert-flow}
    worse: {model: [llamavae, optimus], beta: 0}
    same: [dataset]
    comparisons: 8
  six-of-ten-probes:
    source: LlaMaVAE, section 4.2
    text: LlaMaVAE beats Optimus on 6 of the 10 probes.
    table: table4
    scores: [accuracy]
    where: {beta: 0, protocol: mlp}
    better: {model: llamavae}
    worse: {model: optimus}
    same: [dataset]
    comparisons: 10
    exceptions: 4
  little-word-content:
    source: LlaMaVAE, section 4.2
    text: The autoencoders' vectors say less about a sentence's words than averaged word vectors do.
    table: table4
    scores: [accuracy]
    where: {dataset: WordContent, protocol: mlp}
    better: {model: fasttext}
    worse: {model: [llamavae, optimus, bilstm-ae], beta: 0}
    comparisons: 3
  smoother-paths:
    source: LlaMaVAE, section 4.3
    text: LlaMaVAE's interpolations are smoother than Optimus's, in 6 of the paper's 8 settings.
    table: table6
    scores: [smoothness]
    where: {beta: [0, 1]}
    better: {model: llamavae}
    worse: {model: optimus}
    same: [corpus, beta]
    comparisons: 8
    exceptions: 2
  neighbours-are-factual:
    source: LlaMaVAE, section 4.3
    text: A sentence's latent neighbours have similar content and may be factual.
    note: the paper shows ten examples and no score; read Table 7
  definitions-beat-optimus:
    source: LlaMaVAE, section 4.3
    text: LlaMaVAE's flow writes better definitions than Optimus's.
    <<: &against-optimus
      table: table8
      where: {flow: paper}
      better: {model: llamavae}
      worse: {model: optimus}
      same: [dictionary, vectors]
      comparisons: 3
    scores: [moverscore_inverse]
  lookup-beats-optimus:
    source: LlaMaVAE, section 4.3
    text: LlaMaVAE's flow is a better reverse dictionary than Optimus's.
    <<: *against-optimus
    scores: [rank]
    lower_is_better: true
  definitions-beat-baselines:
    source: LlaMaVAE, section 4.3
    text: Both models' flows beat the CODWOE baselines' MoverScore.
    table: table8
    scores: [moverscore]
    better: {model: [llamavae, optimus], flow: paper}
    beats_published: true
    same: [dictionary, vectors]
    comparisons: 6
    note: judged on CODWOE's English data only, and on the baselines' scale of 1 − d
  lookup-beats-baselines:
    source: LlaMaVAE, section 4.3
    text: LlaMaVAE's Flow(tr) beats the CODWOE baselines as a reverse dictionary.
    table: table8
    scores: [rank]
    lower_is_better: true
    better: {model: llamavae, flow: paper}
    beats_published: true
    same: [dictionary, vectors]
    comparisons: 3
    note: judged on CODWOE's English data only
  flow-all-beats-flow-tr:
    source: LlaMaVAE, section 4.3
    text: A flow that has seen the test items defines them better than one that has not.
    table: table8
    scores: [moverscore_inverse]
    where: {model: llamavae, flow: paper}
    better: {table: table9}
    same: [dictionary, name, vectors]
    comparisons: 3

  embedalign-beats-ibm1:
    source: EmbedAlign slides, word alignment
    text: EmbedAlign aligns English and French better than IBM1.
    <<: &french
      table: embedalign/aer
      scores: [aer]
      lower_is_better: true
      where: {pair: en-fr, variant: en-fr, direction: forward}
    better: {model: embedalign}
    worse: {model: ibm1}
  embedalign2-beats-ibm2:
    source: EmbedAlign slides, EmbedAlign-2
    text: EmbedAlign-2 aligns English and French better than IBM2.
    <<: *french
    better: {model: embedalign2}
    worse: {model: ibm2}
  embedalign2-beats-fast-align:
    source: EmbedAlign slides, EmbedAlign-2
    text: EmbedAlign-2 aligns English and French better than fast_align's model.
    <<: *french
    better: {model: embedalign2}
    worse: {model: diagonal}
  embedalign2-beats-embedalign:
    source: EmbedAlign slides, EmbedAlign-2
    text: EmbedAlign-2 aligns better than EmbedAlign in both language pairs.
    <<: *french
    where: {variant: [en-fr, en-de], direction: forward}
    better: {model: embedalign2}
    worse: {model: embedalign}
    same: [pair, variant]
    comparisons: 2
  the-prior-lowers-aer:
    source: EmbedAlign slides, EmbedAlign-2
    text: It is the alignment prior of IBM2 that lowers the error rate.
    table: embedalign/ablation
    scores: [aer]
    lower_is_better: true
    better: {model: embedalign2}
    worse: {model: embedalign2-no-jump}
  translation-helps-substitution:
    source: EmbedAlign slides, lexical substitution
    text: Training with translations ranks substitutes better than training on English alone.
    table: embedalign/lexsub
    scores: [gap]
    where: {model: embedalign, ranking: kl}
    better: {variant: [en-fr, en-de]}
    worse: {variant: en}
    comparisons: 2
  substitution-beats-random:
    source: EmbedAlign slides, lexical substitution
    text: EmbedAlign ranks substitutes better than chance.
    table: embedalign/lexsub
    scores: [gap]
    better: {model: embedalign, variant: [en-fr, en-de], ranking: kl}
    worse: {model: random}
    comparisons: 2
  translation-helps-sentences:
    source: EmbedAlign slides, SentEval
    text: Training with French gives better sentence vectors than English alone, on all ten tasks.
    <<: &tasks
      table: embedalign/senteval
      scores: [accuracy, pearson]
      same: [dataset]
    better: {model: embedalign, variant: en-fr}
    worse: {model: embedalign, variant: en}
    comparisons: 10
  combo-beats-its-parts:
    source: EmbedAlign slides, SentEval
    text: COMBO beats the two models that it joins, in 19 of the slides' 20 comparisons.
    <<: *tasks
    better: {model: embedalign, variant: combo}
    worse: {model: embedalign, variant: [en-fr, en-de]}
    comparisons: 20
    exceptions: 1
    equal_budgets: false
  better-on-semantic-tasks:
    source: EmbedAlign slides, SentEval
    text: EmbedAlign beats a skip-gram trained on the same text on paraphrase and similarity.
    note: read from the table; the slides conclude only that it helps with semantic tasks
    <<: *tasks
    where: {dataset: [MRPC, STS14]}
    better: {model: embedalign, variant: en-fr}
    worse: {model: skipgram}
    comparisons: 2
  sentence-latent-helps:
    source: EmbedAlign slides, EmbedAlign-2
    text: EmbedAlign-2's vector for the whole sentence improves on COMBO for MR, MRPC and SICK-R.
    <<: *tasks
    where: {dataset: [MR, MRPC, SICK-R]}
    better: {model: embedalign2, variant: en-fr}
    worse: {model: embedalign, variant: combo}
    comparisons: 3
    substitute: EmbedAlign-2 on English and French, since none of the slides' rows has the figures claimed
