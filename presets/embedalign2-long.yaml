# EmbedAlign-2 with as many pairs as COMBO's two models see together.
# It decides EmbedAlign-2's claims against COMBO, IBM2 and fast_align's model. Give it after presets/reproduce.yaml.

results_dir: results/embedalign2-long
scale: "EmbedAlign-2 with COMBO's budget: less text and fewer epochs than in the slides"
targets: [embedalign/aer, embedalign/senteval]

sentence_spaces:
  transfer: {tasks: [MR, MRPC, SICK-R]}

embedalign:
  pairs: {en-de: {gold: null}, en1-en2: null}
  aligners: {ibm1: null, joint-hmm: null}
  models:
    embedalign: {variants: [combo]}
    embedalign2: {variants: [en-fr], training: {sentences: 870000}}
  ablation: null
  representations: {skipgram: null}
