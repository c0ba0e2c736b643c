"""Tables 5, 7 and 10 to 12: example paths and traversals."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from latentext.report.tables.layouts import Row
from latentext.report.tables.models import config_key, model_columns, number, paper_order, run_title
from latentext.report.tables.writing import joined, write_table
from latentext.storage.files import read_record

# Each table's pairs in the config, and whether it has only LlaMaVAE, only the others, or all.
PATH_TABLES = {5: ("table5", True), 10: ("table5", False), 11: ("table11", None), 12: ("table12", None)}
NO_MODEL = "The config has no model of the kind that this table shows."


def write_example_tables(results: Path, records: Sequence[Path], scale: str) -> None:
    """`records` has one file for each corpus, in a folder of its name."""
    runs = []
    for file in records:
        record, models = read_record(file), results / "models" / file.parent.name
        found = [(model_columns(models / name), run) for name, run in record["runs"].items()]
        runs += sorted(found, key=lambda each: paper_order(each[0]))
    for table, (pairs, llamavae) in PATH_TABLES.items():
        rows = [
            row
            for model, run in runs
            if llamavae in (None, model["model"] == "llamavae")
            for row in _path_rows(model, run["paths"][pairs], run["distance"], scale)
        ]
        _write(results, table, "interpolation", rows, _shaped_paths(rows), scale)
    rows = [model | row | {"notes": scale} for model, run in runs for row in run["traversals"]]
    _write(results, 7, "traversal", rows, _shaped_traversals(rows), scale)


def _write(results: Path, table: int, title: str, rows: list[Row], shaped: pd.DataFrame, scale: str) -> None:
    tidy = rows or pd.DataFrame(columns=["corpus", "model", "name", "beta", "sentence", "notes"])
    note = "The CSV has every model and β." if rows else NO_MODEL
    write_table(results / f"table{table}.csv", tidy, shaped, f"Table {table}: {title}.", [note], scale=scale)


def _path_rows(model: Row, found: dict[str, Any], distance: str, scale: str) -> list[Row]:
    cut = found["cut_off"] and f"{found['cut_off']} of this model's sentences here ran on until max_tokens"
    return [
        {
            **model,
            "source": source,
            "target": target,
            "interpolation": "spherical" if found["spherical"] else "linear",
            "position": step / (len(path) - 1),
            "sentence": sentence,
            **scores,
            "distance": distance,
            "notes": joined(scale, "the path never moves" if scores["smoothness"] is None else "", cut),
        }
        for (source, target), path, scores in zip(
            found["pairs"], found["paths"], found["scores"], strict=True
        )
        for step, sentence in enumerate(path)
    ]


def _shown(rows: list[Row]) -> list[Row]:
    """What fits a page: LlaMaVAE and Optimus if they are there, each at its lowest beta."""
    rows = [row for row in rows if row["model"] in ("llamavae", "optimus")] or rows
    lowest = {config_key(row): row["name"] for row in reversed(rows)}
    return [row for row in rows if row["name"] in lowest.values()]


def _shaped_paths(rows: list[Row]) -> pd.DataFrame:
    lines: dict[tuple[Any, ...], dict[str, str]] = {}
    for row in _shown(rows):
        cells = {"Source": row["source"]} if row["position"] == 0 else {}
        cells[number(row["position"], 1)] = row["sentence"]
        if row["position"] == 1:
            cells |= {"Target": row["target"], "Smoothness": number(row["smoothness"]) or "undefined"}
        for label, cell in cells.items():
            line = lines.setdefault(
                (row["corpus"], row["source"], row["target"], label), {"Corpus": row["corpus"], "Step": label}
            )
            line[run_title(row)] = cell
    return pd.DataFrame(list(lines.values()) or None, columns=None if lines else ["Corpus", "Step"])


def _shaped_traversals(rows: list[Row]) -> pd.DataFrame:
    lines: dict[tuple[Any, ...], dict[str, str]] = {}
    for row in _shown(rows):
        move = f"{row['method']}, radius {row['radius']:.3g}"
        labels = {"Corpus": row["corpus"], "Input": row["input"], "Move": move}
        start = labels if row["neighbour"] == 1 else dict.fromkeys(labels, "")
        lines.setdefault((*labels.values(), row["neighbour"]), dict(start))[run_title(row)] = row["sentence"]
    return pd.DataFrame(list(lines.values()))
