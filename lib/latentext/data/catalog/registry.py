"""Every declared dataset, by name. The Snakefile imports this, so declarations import nothing heavy."""

from latentext.data.catalog import corpora, dictionaries, parallel, sentence_tasks
from latentext.data.declaration import Dataset
from latentext.errors import LatentextError
from latentext.storage.schema import suggestion

# Each has a sequence `DATASETS`.
MODULES = [corpora, sentence_tasks, dictionaries, parallel]


def datasets() -> dict[str, Dataset]:
    return {declared.name: declared for module in MODULES for declared in module.DATASETS}


def dataset(name: str) -> Dataset:
    declared = datasets()
    if name not in declared:
        raise LatentextError(f"unknown dataset '{name}'; {suggestion(name, list(declared))}")
    return declared[name]
