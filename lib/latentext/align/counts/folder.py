"""A count-based aligner, to and from its folder."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from latentext.align.counts.aligner import PRIORS, CountAligner, OneWay, arrays_of, table_in
from latentext.align.folder import StoredCounts, write_aligner
from latentext.data.readers.parallel import FIRST_WORD
from latentext.storage.backbones import Backbone
from latentext.storage.folder import ALIGNER

TUNED = "encoder."


def write_counts(folder: Path, aligner: CountAligner, corpus: str, lower_case: bool = True) -> None:
    arrays = arrays_of({way: OneWay(each.table.pruned(), each.prior) for way, each in aligner.ways.items()})
    arrays |= {TUNED + name: weight for name, weight in aligner.tuned.items()}
    settings, backbone = aligner.settings, aligner.backbone
    record = backbone.as_record(folder) if backbone else None
    if settings.similarity and record and record["path"]:  # the settings have the folder as it was typed
        similarity = settings.similarity.model_copy(update={"model": record["name"]})
        settings = settings.model_copy(update={"similarity": similarity})
    about = StoredCounts(
        corpora=[corpus],
        source_vocabulary=list(aligner.vocabularies[0]),
        target_vocabularies=[list(aligner.vocabularies[1])],
        settings=settings,
        lower_case=lower_case,
        training_words=aligner.training_words,
        similarity_model=record,
    )
    write_aligner(folder, about, arrays)


def restore_counts(folder: Path, about: StoredCounts, arrays: Mapping[str, np.ndarray]) -> CountAligner:
    settings = about.settings
    ways = {
        way: OneWay(
            table_in(arrays, way),
            PRIORS[settings.kind](settings.null_probability, arrays[f"{way}.prior"]),
        )
        for way in ("forward", "reverse")
        if f"{way}.prior" in arrays
    }
    types = [FIRST_WORD + len(words) for words in (about.source_vocabulary, *about.target_vocabularies)]
    if (
        len(types) != 2
        or not ways
        or not all(_fits(each, *(types if way == "forward" else types[::-1])) for way, each in ways.items())
    ):
        raise ALIGNER.misfit(folder)
    backbone = Backbone.from_record(about.similarity_model, folder) if about.similarity_model else None
    return CountAligner(
        settings,
        (about.source_vocabulary, about.target_vocabularies[0]),
        ways,
        backbone=backbone,
        training_words=about.training_words,
        tuned={name.removeprefix(TUNED): each for name, each in arrays.items() if name.startswith(TUNED)},
    )


def _fits(way: OneWay, source_types: int, target_types: int) -> bool:
    """The compiled loops check no index."""
    return (
        len(way.table.starts) == target_types + 1
        and way.table.sources.max(initial=0) < source_types
        and way.prior.parameters.shape == way.prior.initial.shape
    )
