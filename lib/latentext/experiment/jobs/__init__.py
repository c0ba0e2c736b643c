"""Judging whether a job has to run, and running it so that nothing is lost."""
