"""The one way to write a table: a tidy CSV, Markdown and LaTeX in the paper's shape, and a JSON record."""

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
    named = rows.columns if isinstance(rows, pd.DataFrame) else (key for row in rows for key in row)
    columns = [key for key in dict.fromkeys(named) if not str(key).endswith(RECORD_ONLY)]
    lines = [columns, *([row.get(column) for column in columns] for row in _records(rows))] if columns else []
    write_text(path, "".join(_csv_line(line) for line in lines))


def write_table(
    path: Path,
    rows: Rows,
    shaped: pd.DataFrame,
    caption: str,
    notes: Sequence[str] = (),
    details: Sequence[str] = (),
    scale: str = "",
) -> None:
    """Write `rows` to the CSV and `shaped` to the `.md` and `.tex` beside it. The `.json` has both,
    and the `details`, which the report shows.

    All text is taken literally. `shaped` may have two levels of columns. `scale` ends the caption.
    """
    levels = map(shaped.columns.get_level_values, range(shaped.columns.nlevels))
    header = [list(map(_line, labels)) for labels in levels]
    cells = shaped.itertuples(index=False)
    body = [[each if isinstance(each, Figure) else _line(each) for each in row] for row in cells]
    caption, notes = _line(with_sentence(caption, scale)), list(map(_line, notes))
    write_text(path.with_suffix(".md"), markdown_table(header, body, caption, notes))
    write_text(path.with_suffix(".tex"), latex_table(path.stem, header, body, caption, notes))
    record = {
        "caption": caption,
        "notes": notes,
        "details": list(map(_line, details)),
        "header": header,
        "body": [list(map(str, row)) for row in body],
        "rows": [{key: _plain(value) for key, value in row.items()} for row in _records(rows)],
    }
    write_record(path.with_suffix(".json"), record)
    write_csv(path, rows)


def with_sentence(text: str, remark: str) -> str:
    """The text, followed by the remark as a sentence."""
    return f"{text} {remark[0].upper()}{remark[1:].rstrip('.')}." if remark else text


def joined(*notes: str | None) -> str:
    """For a row's `notes`: each of those that are not empty, once."""
    return "; ".join(dict.fromkeys(filter(None, notes)))


def _records(rows: Rows) -> Sequence[Mapping[str, Any]]:
    return rows.to_dict("records") if isinstance(rows, pd.DataFrame) else rows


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
