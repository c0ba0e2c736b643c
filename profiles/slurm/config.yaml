# snakemake TARGET --workflow-profile slurm. See docs/scaling.md.
__use_yte__: true
__definitions__:
  - import sys, latentext.experiment.overlays
  # Snakemake opens overlays before any Snakefile, and a faulty one would end in a traceback or hang it.
  - latentext.experiment.overlays.check_command(sys.argv[1:])

executor: slurm
jobs: 50
local-cores: 2
retries: 3  # a job that reaches its time limit resumes from its checkpoint
latency-wait: 30
keep-going: true
rerun-incomplete: true

# The rules ask for their own memory, time and GPUs. These are for a rule that does not.
default-resources:
  mem_mb: 8000
  runtime: 120
  # slurm_account: mine
  # slurm_partition: gpu
