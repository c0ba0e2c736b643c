"""Table 1: the corpora's sizes beside the paper's."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from latentext.data.catalog.corpora import CORPORA
from latentext.report.published import published
from latentext.report.tables.writing import write_table
from latentext.storage.files import read_record

# Each column of the CSV that is printed, with its heading and number format.
SHOWN = {
    "corpus": ("Corpus", ""),
    "sentences": ("Sentences", ","),
    "mean_words": ("Mean words", ".1f"),
    "source": ("Source", ""),
    "published_sentences": ("Published sentences", ","),
    "published_mean_words": ("Published mean words", ""),
    "published_version": ("Published version", ""),
}
COLUMNS = [*list(SHOWN)[:4], "train", "validation", "test", *list(SHOWN)[4:], "notes"]


def write_table1(path: Path, records: Sequence[Path]) -> None:
    """`records` are the corpus.json files of the configured corpora."""
    paper = {row["corpus"]: row for row in published("table1")}
    rows, covered = [], set()
    for record in records:
        corpus = read_record(record)
        counterpart = CORPORA[corpus["dataset"]].paper_name if corpus["dataset"] else None
        covered.add(counterpart)
        dropped = ", ".join(f"{count:,} {reason}" for reason, count in corpus["dropped"].items())
        measured = {key: corpus[key] for key in ("sentences", "mean_words", "source")} | corpus["sizes"]
        notes = f"dropped: {dropped}" if dropped else ""
        rows.append(_row(record.parent.name, measured, paper.get(counterpart), notes))
    for name, values in paper.items():
        if name not in covered:
            rows.append(
                _row(name, {}, values, f"not in the config; add {name}: {{dataset: {name}}} to corpora")
            )

    shaped = pd.DataFrame(
        {title: "" if row[key] is None else format(row[key], spec) for key, (title, spec) in SHOWN.items()}
        for row in rows
    )
    caption = "Table 1: corpora after cleaning, beside the sizes published in the LlaMaVAE paper."
    details = [f"{row['corpus']}: {row['notes']}." for row in rows if row["notes"]]
    write_table(path, rows, shaped, caption, details=details)


def _row(name: str, measured: dict[str, Any], paper: dict[str, Any] | None, notes: str) -> dict[str, Any]:
    row = dict.fromkeys(COLUMNS) | measured | {"corpus": name, "notes": notes}
    if paper:
        row["published_sentences"] = paper["sentences"]
        row["published_mean_words"] = paper["mean_length"]
        row["published_version"] = paper["version"]
    return row
