"""A script for each step of the plans. Its typed `main` takes the job's files and settings."""
