# snakemake TARGET --workflow-profile slurm. See docs/cluster.md.
# The resources suit presets/paper.yaml. Add your account and partition under default-resources.
executor: slurm
jobs: 50
local-cores: 2
retries: 3  # a job that reaches its time limit resumes from its checkpoint
latency-wait: 30
keep-going: true
rerun-incomplete: true
max-checksum-file-size: 1000000000000

default-resources:
  mem_mb: 8000
  runtime: 120
  # slurm_account: mine
  # slurm_partition: gpu

set-resources:
  train_autoencoder: &large {gpu: 1, mem_mb: 64000, runtime: 1440}
  train_first_autoencoder: *large
  fine_tune: *large
  reconstruct: &decoding {gpu: 1, mem_mb: 32000, runtime: 240}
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
