# Snakemake loads this profile by itself.
cores: all
keep-going: true
rerun-incomplete: true

# Snakemake opens overlays before any Snakefile, and a faulty one would end in a traceback or hang it.
__use_yte__: true
__definitions__:
  - import sys, latentext.experiment.overlays
  - latentext.experiment.overlays.check_command(sys.argv[1:])
