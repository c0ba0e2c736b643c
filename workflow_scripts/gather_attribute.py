"""Choose one attribute's examples and test sentences."""

from pathlib import Path

from latentext.data.build.corpus import read_split
from latentext.data.store import DatasetFiles
from latentext.evaluation.control.settings import AttributeSettings
from latentext.evaluation.control.tasks import corpus_task, own_task, yelp_task
from latentext.storage.files import read_record


def main(
    record: Path,
    settings: AttributeSettings,
    examples: int,
    sentences: int | None,
    split: str,
    datasets: tuple[Path, Path] | None = None,
    files: tuple[Path, Path] | None = None,
    corpus: tuple[Path, Path, Path] | None = None,
    seed: int = 0,
) -> None:
    if datasets:
        task = yelp_task(DatasetFiles.read(datasets[0]), DatasetFiles.read(datasets[1]), split)
    elif files:
        task = own_task(files, settings, split, seed)
    else:
        assert corpus is not None
        about, train, held_out = corpus
        task = corpus_task(read_record(about)["source"], read_split(train), read_split(held_out), settings)
    task.limited(examples, sentences).write(record)
