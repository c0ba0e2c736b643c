"""What users hold: a Model, a Flow and an Aligner."""
