"""The one way to write a table: a tidy CSV, Markdown and LaTeX twins in the paper's shape, and a record."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from latentext.report.tables.latex import Figure, latex_table
from latentext.report.tables.markdown import markdown_table, one_line
from latentext.storage.files import write_record, write_text

Rows: TypeAlias = Sequence[Mapping[str, Any]] | pd.DataFrame

RECORD_ONLY = ("_draws", "_by_seed", "cell_sources", "own_scores")
"""Endings of the keys that only the record has: for paired intervals, and for where a row came from."""
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


def write_csv(path: Path, rows: Rows) -> None:
    """Columns come in order of first appearance. Text that a spreadsheet would run gets a leading `'`."""
    records = rows.to_dict("records") if isinstance(rows, pd.DataFrame) else rows
    named = rows.columns if isinstance(rows, pd.DataFrame) else (key for row in rows for key in row)
    columns = [key for key in dict.fromkeys(named) if not str(key).endswith(RECORD_ONLY)]
    lines = [columns, *([row.get(column) for column in columns] for row in records)] if columns else []
    write_text(Path(path), "".join(_csv_line(line) for line in lines))


def write_table(
    path_csv: Path,
    rows: Rows,
    shaped: pd.DataFrame,
    caption: str,
    notes: Sequence[str] = (),
    details: Sequence[str] = (),
) -> None:
    """Write `rows` to the CSV and `shaped` to the `.md` and `.tex` beside it. The `.json` has both,
    and the `details`, which the report shows.

    All text is taken literally. `shaped` may have two levels of columns; its index, unless it is
    made of unnamed integers, becomes the first columns.
    """
    if any(shaped.index.names) or not (shaped.index.inferred_type == "integer" or len(shaped) == 0):
        labels = [name or "" for name in shaped.index.names]
        shaped = shaped.reset_index(names=labels, allow_duplicates=True)
    header = [
        [_line(label) for label in shaped.columns.get_level_values(level)]
        for level in range(shaped.columns.nlevels)
    ]
    body = [
        [each if isinstance(each, Figure) else _line(each) for each in row]
        for row in shaped.itertuples(index=False)
    ]
    caption, notes = _line(caption), [_line(note) for note in notes]
    write_text(Path(path_csv).with_suffix(".md"), markdown_table(header, body, caption, notes))
    write_text(
        Path(path_csv).with_suffix(".tex"), latex_table(Path(path_csv).stem, header, body, caption, notes)
    )
    records = rows.to_dict("records") if isinstance(rows, pd.DataFrame) else rows
    tidy = [{key: _plain(value) for key, value in row.items()} for row in records]
    record: dict[str, Any] = {
        "caption": caption,
        "notes": notes,
        "details": list(map(_line, details)),
        "header": header,
    }
    record |= {"body": [list(map(str, row)) for row in body], "rows": tidy}
    write_record(Path(path_csv).with_suffix(".json"), record)
    write_csv(path_csv, rows)


def with_scale(caption: str, scale: str) -> str:
    """The caption, followed by the config's `scale` as a sentence."""
    return f"{caption} {scale[0].upper()}{scale[1:].rstrip('.')}." if scale else caption


def _plain(value: Any) -> Any:
    """As JSON can hold it."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | list | None) else _text(value) or None


def _text(value: Any) -> str:
    if pd.isna(value) is True or value is None:
        return ""
    if isinstance(value, Real) and not isinstance(value, Integral | np.bool_):
        # Six significant digits hide the last bits' noise; a large count keeps every digit.
        number = float(value)
        return repr(float(f"{number:.6g}" if abs(number) < 1e5 else f"{number:.0f}") + 0.0)
    return str(value)


def _csv_line(values: Sequence[Any]) -> str:
    line = io.StringIO()
    # The default terminator makes the writer quote a lone carriage return as well.
    csv.writer(line).writerow(_spreadsheet_cell(value) for value in values)
    return line.getvalue().removesuffix("\r\n") + "\n"


def _spreadsheet_cell(value: Any) -> str:
    text = _text(value)
    is_number = isinstance(value, Real) or _NUMBER.fullmatch(text)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) and not is_number else text


def _line(value: Any) -> str:
    return one_line(_text(value))
