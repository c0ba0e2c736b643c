"""One row for the several seeds of an autoencoder."""

import statistics
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from latentext.metrics.bootstrap import Interval, unpacked
from latentext.report.tables.layouts import Row
from latentext.report.tables.models import first_seed_name

_NO_SCORES = ("beta", "amount", "published_")


def over_repeats(rows: Sequence[Row], *keys: str) -> list[Row]:
    """Rows that agree in `keys` and differ in the seed alone become their mean. Deviations:  `*_std`."""
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault((first_seed_name(row), *map(row.get, keys)), []).append(row)
    return [
        _mean(sorted(group, key=lambda row: (len(row["name"]), row["name"]))) if group[1:] else group[0]
        for group in groups.values()
    ]


def _mean(group: list[Row]) -> Row:
    row, intervals = dict[str, Any](), dict[str, Any]()
    for column, first in group[0].items():
        values: list[Any] = [each.get(column) for each in group]
        if column.endswith("_draws") and all(values):
            draws = np.mean([unpacked(each) for each in values], axis=0)
            intervals |= Interval(draws).columns(column.removesuffix("_draws"))
        if column == "notes":
            row[column] = "; ".join(dict.fromkeys(note for each in values for note in each.split("; ")))
        elif isinstance(first, list):
            row[column] = list(dict.fromkeys(part for each in values for part in each))
        elif isinstance(first, bool | np.bool_):
            row[column] = all(values)
        elif (
            not isinstance(first, Real) or column.startswith(_NO_SCORES) or column.endswith(("_low", "_high"))
        ):
            row[column] = first
        elif not all(isinstance(each, Real) and np.isfinite(float(each)) for each in values):
            row[column] = None
        elif isinstance(first, int):
            row[column] = round(statistics.mean(values))
        else:
            values = list(map(float, values))
            row[column] = statistics.mean(values)
            row |= {f"{column}_std": statistics.stdev(values), f"{column}_by_seed": values}
    return row | intervals | {"seeds": len(group)}
