"""The tables that a results folder has, and the difference between two of their cells."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from latentext.errors import LatentextError
from latentext.metrics.bootstrap import RESAMPLES, unpacked
from latentext.report.tables.layouts import LAYOUTS, Row, Score
from latentext.storage.files import read_record

Tables = dict[str, dict[str, Any]]
"""Each table's record, as `write_table` left it."""
_SAME_FOR_EVERY_SEED = (
    *("encoder", "decoder", "recipe", "flow_recipe", "moverscore_encoder", "cosine_model"),
    *("corpus", "data", "training_data", "sentences_seen", "pairs_seen", "seeds"),
    *("test_sentences", "test_examples", "test_items"),
)


def read_tables(folder: Path) -> Tables:
    files = {name: folder / f"{name}.json" for name in LAYOUTS}
    tables = {name: read_record(file) for name, file in files.items() if file.is_file()}
    if not tables:
        problem = "has no table, such as table2.json" if folder.is_dir() else "is not a folder"
        raise LatentextError(f"{folder} {problem}; name a results folder")
    for name, table in tables.items():
        rows = table.get("rows")
        if not isinstance(rows, list) or not all(_well_formed(name, row) for row in rows):
            raise LatentextError(f"{files[name]} is not a table's record; move it away and build the table")
    return tables


def score_columns(table: str, row: Row) -> list[str]:
    """Those that the report shows, and any other with an interval."""
    resampled = (key.removesuffix("_draws") for key in row if key.endswith("_draws"))
    return list(dict.fromkeys([*(score.column for score in LAYOUTS[table].scores), *resampled]))


def beats_control(row: Row, score: Score) -> bool | None:
    """Whether the score's whole interval is better than its control. None if either is missing."""
    control = row.get(score.control or "") if score.chance is None else score.chance
    worst = row.get(f"{score.column}_{'high' if score.lower_is_better else 'low'}")
    worst = row.get(score.column) if worst is None else worst
    if control is None or worst is None or worst != worst:
        return None
    return bool(worst < control if score.lower_is_better else worst > control)


def _well_formed(table: str, row: Any) -> bool:
    if not isinstance(row, dict):
        return False
    try:
        resampled = all(len(unpacked(each)) == RESAMPLES for each in _draws(row))
    except (TypeError, ValueError):
        return False
    return resampled and all(
        isinstance(row.get(key), int | float | None) for key in score_columns(table, row)
    )


def add_seed(tables: Tables, other: Tables, label: str) -> None:
    """Note each score's value in a run with another seed. The scores themselves stay as they are."""
    problem = f"config: report.other_seeds: {label}"
    for name in sorted(tables.keys() & other.keys()):
        layout = LAYOUTS[name].with_own_scores(tables[name]["rows"])
        others = {layout.key(row): row for row in other[name]["rows"]}
        rows = tables[name]["rows"] if layout.scores else []
        pairs = [(row, others[layout.key(row)]) for row in rows if layout.key(row) in others]
        for row, same in pairs:
            if changed := [column for column in _SAME_FOR_EVERY_SEED if same.get(column) != row.get(column)]:
                raise LatentextError(f"{problem}: its {name} differs in {changed[0]}; change only the seed")
            for column in (score.column for score in layout.scores):
                if row.get(column) is not None and same.get(column) is not None:
                    row[f"{column}_by_seed"] = [*by_seed(row, column), *by_seed(same, column)]
        if any(_draws(row) for row, _ in pairs) and all(_draws(row) == _draws(same) for row, same in pairs):
            raise LatentextError(f"{problem}: its {name} has this run's seed; build it with another")


def _draws(row: Row) -> list[str]:
    return [value for key, value in row.items() if key.endswith("_draws") and value]


def by_seed(row: Row, column: str) -> list[float]:
    return row.get(f"{column}_by_seed") or [row[column]]


class Difference(NamedTuple):
    """One score minus another."""

    size: float
    draws: np.ndarray
    """Its value in each resample of the examples; NaN if either score has no interval."""
    seeds: np.ndarray
    """Its value for each seed."""

    def bounds(self, comparisons: int = 1) -> tuple[float, float]:
        """At 95% for so many comparisons together."""
        defined, tail = self.draws[np.isfinite(self.draws)], 2.5 / comparisons
        low, high = np.percentile(defined, [tail, 100 - tail]) if len(defined) else (np.nan, np.nan)
        return float(low), float(high)

    def sign(self, comparisons: int = 1) -> int:
        """0 unless its interval and every seed lie on one side of zero."""
        ends = np.array([*self.bounds(comparisons), *self.seeds])
        return int((ends > 0).all()) - int((ends < 0).all())


def difference(first: Row, first_column: str, second: Row, second_column: str) -> Difference:
    """Paired, if both were resampled over the same examples with one seed; otherwise wider than that."""
    sides = (first, first_column), (second, second_column)
    draws = [
        unpacked(row[f"{column}_draws"]) if row.get(f"{column}_draws") else np.full(RESAMPLES, np.nan)
        for row, column in sides
    ]
    seeds = [by_seed(row, column) for row, column in sides]
    if len(seeds[0]) != len(seeds[1]):  # such as a count-based aligner, which has no seed
        fewer = int(len(seeds[1]) < len(seeds[0]))
        seeds[fewer] = [float(np.mean(seeds[fewer]))]
    return Difference(
        first[first_column] - second[second_column], draws[0] - draws[1], np.array(seeds[0]) - seeds[1]
    )
