# Snakemake loads this profile by itself.
cores: all
keep-going: true
rerun-incomplete: true
# Compare every input by checksum, so that touching or copying a file reruns nothing.
max-checksum-file-size: 1000000000000
