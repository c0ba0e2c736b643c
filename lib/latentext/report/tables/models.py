"""What every table says about a trained autoencoder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from latentext.data.catalog.corpora import CORPORA
from latentext.report.fidelity import ANOTHER_METHOD, of_autoencoder, with_departures
from latentext.report.published import published
from latentext.report.tables.layouts import FURTHER_SEED, START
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


def model_columns(folder: Path) -> dict[str, Any]:
    """`model` is the kind, `name` the folder, and `recipe` how the method differs from the paper's."""
    description = read_description(folder)
    settings, training = description.blueprint.settings, description.training
    corpus = folder.parent.parent.parent / "corpora" / training.corpus / "corpus.json"
    built = read_record(corpus) if corpus.is_file() else None
    passes = (
        training.sentences_seen / max(built["sizes"]["train"] - training.sentences_too_long, 1)
        if built
        else 0
    )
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


def own_columns(corpus: str, name: str, file: str) -> dict[str, Any]:
    """As `model_columns`, for an autoencoder from the user's file."""
    row = {"corpus": corpus, "model": "own", "name": name, "beta": None, "encoder": file, "decoder": file}
    return with_departures(row | {"recipe": "your own code"}, [(ANOTHER_METHOD, f"{name} is {file}")])


def config_key(row: Mapping[str, Any]) -> str:
    ending = START if is_start(row) else f"-beta{row['beta']}"
    return row["name"].partition(FURTHER_SEED)[0].removesuffix(ending)


def is_start(row: Mapping[str, Any]) -> bool:
    return row["model"] in ("llamavae", "optimus") and row["name"].partition(FURTHER_SEED)[0].endswith(START)


def is_ours(row: Mapping[str, Any]) -> bool:
    return str(row.get("name")).startswith(OURS)


def model_title(row: Mapping[str, Any]) -> str:
    key = config_key(row)
    if key == row["model"] != "own":
        return TITLES[key]
    return key if is_ours(row) else f"{key} ({TITLES[row['model']]})"


def run_title(row: Mapping[str, Any]) -> str:
    if is_start(row):
        return f"{model_title(row)}, shared start"
    return model_title(row) + ("" if row["beta"] is None else f", β = {row['beta']}")


def paper_order(row: Mapping[str, Any]) -> tuple[Any, ...]:
    return list(TITLES).index(row["model"]), config_key(row), row["beta"] or 0


def recipe_notes(rows: list[dict[str, Any]]) -> list[str]:
    """One line for each configured model, from its run with the highest beta."""
    last = {model_title(row): row for row in sorted(rows, key=paper_order)}
    return [
        f"{title}: encoder {row['encoder']}, decoder {row['decoder']}; {row['recipe']}."
        for title, row in last.items()
    ]


def sentences_seen(run: Mapping[str, Any]) -> Any:
    """At each step of the run's `history`. A continued run starts where its parent stopped."""
    own = run["history"]["sentences"]
    return own + run["sentences_seen"] - own.iloc[-1]


def number(value: float | None, digits: int = 2) -> str:
    """A cell of a twin. None and NaN are empty."""
    return "" if value is None or value != value else f"{value:.{digits}f}"


def published_row(table: str, row: Mapping[str, Any], dataset: str | None) -> dict[str, Any]:
    """The paper's row for the same corpus, kind of model and beta. Empty if it has none."""
    if is_ours(row):
        return {}
    paper = {(each["corpus"], each["model"], each["beta"]): each for each in published(table)}
    return paper.get((dataset and CORPORA[dataset].paper_name, row["model"], row["beta"]), {})
