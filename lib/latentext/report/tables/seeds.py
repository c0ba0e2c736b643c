"""Rows for the EmbedAlign tables: the scoring jobs' results, averaged over seeds."""

import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from latentext.metrics.bootstrap import packed, unpacked
from latentext.report.fidelity import with_departures
from latentext.report.tables.layouts import Row
from latentext.report.tables.writing import joined
from latentext.storage.files import read_record

_ABOUT = ("corpus", "recipe", "pairs_seen", "objective", "fidelity", "differences")


def read_results(files: Sequence[Path], about: Sequence[Row] = ()) -> list[Row]:
    """Each result with its record's `run` and `about`, and what `about` says of its model and variant."""
    said = {(each["model"], each["variant"]): with_departures(each, each["departures"]) for each in about}
    return [
        said.get((record["run"]["model"], record["run"]["variant"]), with_departures({}))
        | record["run"]
        | record["about"]
        | result
        | {"file": str(file)}
        for file, record in zip(files, map(read_record, files), strict=True)
        for result in record["results"]
    ]


def over_seeds(results: Sequence[Row], keys: Sequence[str], columns: Sequence[str], scale: str) -> list[Row]:
    """A row for each value of `keys`. A column `X_std` holds the sample deviation of X, given two seeds."""
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for result in results:
        groups.setdefault(tuple(result.get(key) for key in keys), []).append(result)
    rows = []
    for labels, group in groups.items():
        row, first = dict(zip(keys, labels, strict=True)), group[0]
        for column in columns:
            name = column.removesuffix("_std")
            values: list[Any] = [each["values"].get(name, each.get(name)) for each in group]
            if None in values or (name != column and len(values) < 2):
                row[column] = None
            else:
                row[column] = statistics.mean(values) if name == column else statistics.stdev(values)
            draws = [each["values"].get(f"{column}_draws") for each in group]
            if all(draws):
                mean = np.mean([unpacked(each) for each in draws], axis=0)
                row |= {f"{column}_draws": packed(mean), f"{column}_by_seed": values}
        row["cell_sources"] = [each["file"] for each in group if "file" in each]
        notes = [scale, first.get("note"), *(note for each in group for note in each.get("notes", []))]
        row |= {"seeds": len(group), **{key: first.get(key) for key in _ABOUT}, "data": first.get("data")}
        rows.append(row | {"notes": joined(*notes)})
    return rows


def title(row: Row) -> str:
    return (
        f"{row['model']} {row['variant']}" if row.get("variant") not in (None, "pretrained") else row["model"]
    )


def model_notes(results: Sequence[Row]) -> list[str]:
    """A line for each model, and one for each variant's training text."""
    recipes, corpora = dict[tuple[str, str], list[str]](), {}
    for each in (each for each in results if each.get("recipe")):
        text = joined(each["recipe"], each.get("note"))
        recipes.setdefault((each["model"], text), []).append(each["variant"])
        corpora[each["variant"]] = each["corpus"]
    notes = [f"{model} ({', '.join(dict.fromkeys(own))}): {text}." for (model, text), own in recipes.items()]
    corpora.pop("pretrained", None)
    return notes + [f"{variant}: trained on {corpus}." for variant, corpus in corpora.items()]
