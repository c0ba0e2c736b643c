"""Build one dictionary."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.data.build.corpus import read_split
from latentext.data.build.dictionary_files import dictionary_from_files
from latentext.data.build.wordnet_dictionary import select_entries
from latentext.data.catalog.corpora import read_synsets
from latentext.data.catalog.dictionaries import DictionarySettings
from latentext.data.dictionary import text_key
from latentext.data.store import DatasetFiles
from latentext.storage.backbones import Backbone
from workflow_scripts.entry import run


def main(
    settings: Annotated[str, Option()],
    inputs: Annotated[str, Option(help="JSON: each input file by its role.")],
    record: Annotated[Path, Option()],
    seed: int = 0,
    device: str = "auto",
) -> None:
    options = DictionarySettings.model_validate_json(settings)
    paths = {role: Path(path) for role, path in json.loads(inputs).items()}
    if options.dataset == "wordnet":
        from latentext.baselines.dictionary_vectors import with_vectors
        from latentext.training.devices import choose_device

        synsets = list(read_synsets(DatasetFiles.read(paths["dataset"])))
        selection = select_entries(synsets, options, set(map(text_key, read_split(paths["seen"]))), seed)
        model = Backbone.read(paths["context_model"]) if "context_model" in paths else None
        dictionary = with_vectors(selection, options.kinds, model, seed, choose_device(device))
    elif options.dataset:
        found = DatasetFiles.read(paths["dataset"])
        files = {
            "test" if ".dev." in name else "train": found.path(name)
            for name in sorted(found.files, reverse=True)
        }
        dictionary = dictionary_from_files(options, files, {}, found.source, seed)
    else:
        files = {split: paths[split] for split in ("train", "test") if split in paths}
        vector_files = {kind: paths[f"vectors.{kind}"] for kind in options.vector_files}
        dictionary = dictionary_from_files(options, files, vector_files, files["train"].name, seed)
    dictionary.write(record)
    print(
        f"{record.parent.name}: {len(dictionary.entries):,} entries; dropped: {dictionary.dropped or 'none'}"
    )


if __name__ == "__main__":
    run(main)
