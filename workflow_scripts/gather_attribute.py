"""Choose one attribute's examples and test sentences."""

from pathlib import Path

from latentext.data.build.corpus import read_split
from latentext.data.store import DatasetFiles
from latentext.evaluation.control.settings import AttributeSettings
from latentext.evaluation.control.tasks import corpus_task, own_task, paradetox_task, yelp_task
from latentext.storage.files import read_record


def main(
    sources: list[Path],
    record: Path,
    settings: AttributeSettings,
    examples: int,
    sentences: int | None,
    split: str,
    seed: int = 0,
) -> None:
    if settings.dataset == "paradetox":
        task = paradetox_task(DatasetFiles.read(sources[0]), split)
    elif settings.dataset:
        task = yelp_task(DatasetFiles.read(sources[0]), DatasetFiles.read(sources[1]), split)
    elif settings.having:
        task = own_task((sources[0], sources[1]), settings, split, seed)
    else:
        about, train, held_out = sources
        task = corpus_task(read_record(about)["source"], read_split(train), read_split(held_out), settings)
    task.limited(examples, sentences).write(record)
