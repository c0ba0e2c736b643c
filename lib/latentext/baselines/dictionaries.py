"""A dictionary with its word vectors: computed for WordNet, and read for any other."""

from pathlib import Path

from latentext.data.build.corpus import read_split
from latentext.data.build.dictionary_files import dictionary_from_files
from latentext.data.build.wordnet_dictionary import select_entries
from latentext.data.catalog.corpora import read_synsets
from latentext.data.catalog.dictionaries import DictionarySettings
from latentext.data.dictionary import Dictionary
from latentext.data.store import DatasetFiles
from latentext.storage.backbones import Backbone


def build_dictionary(
    settings: DictionarySettings, sources: dict[str, Path], seed: int, device: str
) -> Dictionary:
    """`sources` are the input files, by their role."""
    if settings.dataset == "wordnet":
        from latentext.baselines.dictionary_vectors import with_vectors
        from latentext.training.devices import choose_device

        synsets = list(read_synsets(DatasetFiles.read(sources["dataset"])))
        selection = select_entries(synsets, settings, read_split(sources["seen"]), seed)
        model = Backbone.read(sources["context_model"]) if "context_model" in sources else None
        return with_vectors(selection, settings.kinds, model, seed, choose_device(device))
    if settings.dataset:
        found = DatasetFiles.read(sources["dataset"])
        files = {
            "test" if ".dev." in name else "train": found.path(name)
            for name in sorted(found.files, reverse=True)
        }
        return dictionary_from_files(settings, files, {}, found.source, seed)
    files = {split: sources[split] for split in ("train", "test") if split in sources}
    vector_files = {kind: sources[f"vectors.{kind}"] for kind in settings.vector_files}
    return dictionary_from_files(settings, files, vector_files, files["train"].name, seed)
