"""The rows of Table 3, Table 4 and the transfer table, and the jobs that score them."""

from functools import cache

from latentext.data.build.task_settings import Table
from latentext.errors import LatentextError
from latentext.evaluation.spaces.rows import Row, RowGroup, Source
from latentext.evaluation.spaces.settings import PUBLISHED_VECTORS, EncoderSettings, Pooling
from latentext.experiment.paths import Paths
from latentext.storage.sweeps import unswept
from latentext.vae.settings import LlamaVaeSettings, OptimusSettings, PretrainedVaeSettings


def rows(paths: Paths, space_table: Table) -> list[Row]:
    config, spaces = paths.config, paths.config.sentence_spaces
    found = [
        _configured(paths, name, encoder).model_copy(update={"flow": encoder.flow})
        for name, encoder in spaces.encoders.items()
        if space_table in encoder.tables
    ]
    wanted = dict(spaces)[space_table]
    scored = config.scored_runs(config.spaces_corpus, wanted.betas)
    shown = []  # models that start from the same encoder share its row
    for key, settings in config.models.items():
        if isinstance(settings, PretrainedVaeSettings) and unswept(key) not in wanted.without:
            runs = [run for run in scored if config.runs[run].entry == key]
            before = _before_training(paths, key, settings)
            if runs and space_table != "transfer" and (before.source, before.pooling) not in shown:
                shown.append((before.source, before.pooling))
                found.append(before)
            found += [_trained(paths, run, run).model_copy(update={"is_baseline": False}) for run in runs]
    if not found:
        raise LatentextError(
            f"config: sentence_spaces.{space_table}: no encoder is left for it; add one, or more betas"
        )
    return found


@cache
def row_groups(paths: Paths, space_table: Table) -> dict[str, RowGroup]:
    """One for each source's file, named after its first row."""
    spaces, by_file = paths.config.sentence_spaces, dict[str, list[Row]]()
    for row in rows(paths, space_table):
        by_file.setdefault(row.source.file, []).append(row)
    classifiers = spaces.classifiers(space_table)
    return {
        sharing[0].name: RowGroup(
            rows=sharing,
            classifiers=classifiers,
            senteval=space_table != "table3" and "sklearn" in classifiers.protocols and spaces.senteval,
            seed=paths.config.seed,
        )
        for sharing in by_file.values()
    }


def _configured(paths: Paths, name: str, encoder: EncoderSettings) -> Row:
    if encoder.model:
        return _pretrained(paths, name, encoder.model, encoder.pooling)
    if encoder.file:
        own = paths.own(f"sentence_spaces.encoders.{name}.file", encoder.file)
        return Row(name=name, source=Source(kind="own", file=own))
    if encoder.train:
        method = "fastText" if encoder.vectors == "fasttext" else "word2vec"
        return Row(
            name=name,
            source=Source(kind="vector-file", file=paths.result(f"word-vectors/{name}.bin")),
            stand_in=f"{method} ({encoder.train.size} dimensions) trained on {paths.config.spaces_corpus}",
            note=f"stand-in: these are not the published {encoder.vectors} vectors",
        )
    if encoder.vectors in PUBLISHED_VECTORS:
        return Row(name=name, source=Source(kind="vector-dataset", file=paths.dataset(encoder.vectors)))
    if encoder.vectors:
        own = paths.own(f"sentence_spaces.encoders.{name}.vectors", encoder.vectors)
        return Row(name=name, source=Source(kind="vector-file", file=own))
    return _trained(paths, name, encoder.run or name)


def _pretrained(paths: Paths, name: str, model: str, pooling: Pooling | None) -> Row:
    source = Source(kind="token-states" if pooling else "sentence-transformers", file=paths.backbone(model))
    return Row(name=name, source=source, pooling=pooling)


def _before_training(paths: Paths, key: str, settings: PretrainedVaeSettings) -> Row:
    pooling: Pooling | None = None
    if isinstance(settings, OptimusSettings):
        pooling = "mean" if settings.pooling == "mean" else "pooler"
    row = _pretrained(paths, f"{key}-encoder", settings.encoder, pooling)
    return row.model_copy(update={"note": f"the encoder of {key} before training, without the bottleneck"})


def _trained(paths: Paths, name: str, run: str) -> Row:
    settings, file = paths.config.runs[run].settings, paths.model(paths.config.spaces_corpus, run)
    source = Source(kind="autoencoder", file=file)
    if isinstance(settings, LlamaVaeSettings) and not settings.train_encoder:
        source = Source(kind="sentence-transformers", file=paths.backbone(settings.encoder))
    return Row(name=name, source=source, autoencoder=file)
