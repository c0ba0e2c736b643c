# snakemake TARGET --workflow-profile slurm. See docs/scaling.md.
# The resources suit presets/paper.yaml. Add your account and partition under default-resources.
executor: slurm
jobs: 50
local-cores: 2
retries: 3  # a job that reaches its time limit resumes from its checkpoint
latency-wait: 30
keep-going: true
rerun-incomplete: true

default-resources:
  mem_mb: 8000
  runtime: 120
  # slurm_account: mine
  # slurm_partition: gpu

# LLaMA-7B needs a GPU of 40 GB with bfloat16. Slurm can ask for that only by model, so put your cluster's
# name for one in both places below; `sinfo -o %G` lists them. The other jobs fit in 16 GB.
set-resources:
  train_autoencoder: &large {gpu: 1, gpu_model: a100, mem_mb: 64000, runtime: 1440}
  fine_tune: *large
  reconstruct: &decoding {gpu: 1, gpu_model: a100, mem_mb: 32000, runtime: 240}
  decode_paths: *decoding
  decode_examples: *decoding
  score_roles: *decoding
  maps: *decoding
  answer_dictionary: *decoding
  score_sentence_spaces: {gpu: 1, mem_mb: 48000, runtime: 720}
  train_flow: &small {gpu: 1, mem_mb: 16000, runtime: 720}
  train_embedalign: *small
  train_representation: *small
  score_word_space: *small
  score_reconstructions: &scoring {gpu: 1, mem_mb: 16000, runtime: 120}
  score_paths: *scoring
  score_definitions: *scoring
  score_alignment: *scoring
  score_substitution: *scoring
  build_dictionary: *scoring
  train_counts: {mem_mb: 16000, runtime: 240}

# Snakemake opens overlays before any Snakefile, and a faulty one would end in a traceback or hang it.
__use_yte__: true
__definitions__:
  - import sys, latentext.experiment.overlays
  - latentext.experiment.overlays.check_command(sys.argv[1:])
