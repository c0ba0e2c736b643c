"""The config, and the jobs that follow from it."""
