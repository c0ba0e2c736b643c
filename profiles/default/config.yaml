# Snakemake loads this profile by itself.
__use_yte__: true
__definitions__:
  - import sys, latentext.experiment.overlays, latentext.runtime.cores
  # Snakemake opens overlays before any Snakefile, and a faulty one would end in a traceback or hang it.
  - latentext.experiment.overlays.check_command(sys.argv[1:])

cores: all
keep-going: true
rerun-incomplete: true
scheduler: greedy

# Snakemake believes `--cores 8` on two cores, and the jobs would then fight over them.
max-threads: ?latentext.runtime.cores.usable_cores()
default-resources:
  real_cores: threads
resources:
  real_cores: ?latentext.runtime.cores.usable_cores()
  machine_share: 1000  # the rules divide it by `parallel_models`, or by the number of GPUs
