"""The import that the Snakefile of every folder from `latentext init` begins with."""

from latentext.experiment.project import SNAKEFILE

__all__ = ["SNAKEFILE"]
