"""What every table says about a trained autoencoder."""

from pathlib import Path
from typing import Any

from latentext.data.catalog.corpora import CORPORA
from latentext.report.fidelity import of_autoencoder, with_departures
from latentext.report.published import published
from latentext.report.tables.layouts import FURTHER_SEED, START, Row
from latentext.storage.files import read_record
from latentext.vae.description import DESCRIPTION_FILE, read_description
from latentext.vae.settings import beta_of

TITLES = {
    "optimus": "Optimus",
    "llamavae": "LlaMaVAE",
    "aae": "AAE",
    "laae": "LAAE",
    "daae": "DAAE",
    "betavae": "β-VAE",
    "own": "your own",
}
"""In the paper's order."""
OURS = "llamavae-plus"
"""The entry of our own recipe. It is of LlaMaVAE's kind, but no published figure or claim is about it."""


def model_columns(folder: Path) -> Row:
    """`model` is the kind, `name` the folder, and `recipe` how the method differs from the paper's."""
    description = read_description(folder)
    settings, training = description.blueprint.settings, description.training
    corpus = folder.parent.parent.parent / "corpora" / training.corpus / "corpus.json"
    built = read_record(corpus) if corpus.is_file() else None
    usable = built and max(built["sizes"]["train"] - training.sentences_too_long, 1)
    passes = training.sentences_seen / usable if usable else 0
    row = {
        "corpus": training.corpus,
        "model": settings.kind,
        "name": folder.name,
        "beta": beta_of(settings),
        "encoder": training.encoder,
        "decoder": training.decoder,
        "recipe": "; ".join(settings.departures()) or "as published",
        "sentences_seen": training.sentences_seen,
        "train_too_long": training.sentences_too_long,
        "tokens_seen": training.tokens_seen,
        "train_tflop": training.flops / 1e12,
        "train_precision": training.precision,
        "training_data": built and built["source"],
        "cell_sources": [str(folder / DESCRIPTION_FILE)],
    }
    return with_departures(row, of_autoencoder(settings, built, passes))


def first_seed_name(row: Row) -> str:
    return (row.get("name") or "").partition(FURTHER_SEED)[0]


def config_key(row: Row) -> str:
    ending = START if is_start(row) else f"-beta{row['beta']}"
    return first_seed_name(row).removesuffix(ending)


def is_start(row: Row) -> bool:
    return row["model"] in ("llamavae", "optimus") and first_seed_name(row).endswith(START)


def is_ours(row: Row) -> bool:
    return str(row.get("name")).startswith(OURS)


def model_title(row: Row) -> str:
    key = config_key(row)
    if key == row["model"] != "own":
        return TITLES[key]
    return key if is_ours(row) else f"{key} ({TITLES[row['model']]})"


def run_title(row: Row) -> str:
    if is_start(row):
        return f"{model_title(row)}, shared start"
    return model_title(row) + ("" if row["beta"] is None else f", β = {row['beta']}")


def paper_order(row: Row) -> tuple[Any, ...]:
    return list(TITLES).index(row["model"]), config_key(row), row["beta"] or 0


def number(value: float | None, digits: int = 2) -> str:
    """A cell of a printed table. None and NaN are empty."""
    return "" if value is None or value != value else f"{value:.{digits}f}"


def published_row(table: str, row: Row, dataset: str | None) -> Row:
    """The paper's row for the same corpus, kind of model and beta. Empty if it has none."""
    if is_ours(row):
        return {}
    paper = {(each["corpus"], each["model"], each["beta"]): each for each in published(table)}
    return paper.get((dataset and CORPORA[dataset].paper_name, row["model"], row["beta"]), {})
