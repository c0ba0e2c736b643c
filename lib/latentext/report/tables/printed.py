"""A table of scores as a paper prints it: its columns, the published values beside ours, and few notes."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import pandas as pd

from latentext.report.fidelity import differences_of
from latentext.report.tables.grid import MISSED_CONTROL, NOT_MEASURED, OTHER_METHOD, Cell, Grid, grid_of
from latentext.report.tables.latex import Figure
from latentext.report.tables.layouts import LAYOUTS, Row, TableLayout
from latentext.report.tables.writing import write_table
from latentext.storage.sweeps import unswept

LISTED_CHARACTERS = 200
MARKS = {
    MISSED_CONTROL: "Does not clearly beat its control.",
    OTHER_METHOD: "Another method than the source's.",
    NOT_MEASURED: "Not measured; the CSV's notes say why.",
    "±": "Deviation over seeds.",
}


def write_scores(
    path: Path, table: str, rows: list[Row], caption: str, details: list[str], scale: str = ""
) -> None:
    """`details` go to the record and the report alone."""
    layout = LAYOUTS[table].with_own_scores(rows)
    rows = [_with_swept_columns(layout, row) for row in rows]
    shown = printed_rows(layout, rows)
    grid = grid_of(layout, shown, layout.scores[: layout.printed])
    shaped = _shaped(grid, layout.ranked_within)
    write_table(path, rows, shaped, caption, _notes(layout, grid, shown), details, scale)


def _with_swept_columns(layout: TableLayout, row: Row) -> Row:
    """They follow the columns that name the row."""
    names = list(row)[: 1 + max(index for index, name in enumerate(row) if name in layout.lines)]
    return dict.fromkeys(names) | layout.swept(row) | row


def printed_rows(layout: TableLayout, rows: Sequence[Row]) -> list[Row]:
    """The rows that the source's table would have, without the controls."""
    rows = [row for row in rows if row["model"] not in layout.unprinted_models]
    kept = [row for row in rows if all(row.get(name) == value for name, value in layout.printed_rows)] or rows
    # A model that is scored on the pair that it was trained on takes one line for all pairs.
    kept = [
        row | {"variant": None} if "pair" in row and row["variant"] == row["pair"] else row for row in kept
    ]
    return [line for row in kept for line in _with_meaning_alone(row)]


def _with_meaning_alone(row: Row) -> list[Row]:
    """A code of the words copies them, so the line to compare with others is the one without it."""
    if row.get("bleu1_meaning") is None:
        return [row]
    shared = ("model", "beta", "corpus", "fidelity", "sentences_seen", "bleu1_shuffled", "cell_sources")
    about = {key: row.get(key) for key in shared}
    scores = {key.replace("_meaning", ""): value for key, value in row.items() if "_meaning" in key}
    name = f"{unswept(row['name']).rpartition('-beta')[0]}, meaning alone"
    return [row | {"copies": True}, about | scores | {"name": f"{row['name']} alone", "line_title": name}]


def _shaped(grid: Grid, ranked_within: Sequence[str]) -> pd.DataFrame:
    labels = [("", "Model"), *(("", title) for title in grid.about)]
    if grid.groups and len(grid.groups) == len(grid.columns):
        labels += [("", group) for group, _ in grid.columns]
    else:
        labels += [(group, score.title) for group, score in grid.columns]
    body: list[list[str | Figure]] = [[line.title, *line.about] for line in grid.lines]
    for column in zip(*(line.cells for line in grid.lines), strict=True):
        for row, cell in zip(body, column, strict=True):
            row.append(_figure(cell, column, ranked_within) if cell else "")
    grouped = any(group for group, _ in labels)
    columns = pd.MultiIndex.from_tuples(labels) if grouped else [title for _, title in labels]
    return pd.DataFrame(body, columns=columns, dtype=object)


def _best(cells: list[Cell]) -> str | None:
    rivals = [each for each in cells if each.value != NOT_MEASURED and not each.row.get("copies")]
    if len(rivals) < 2 or not rivals[0].score.ranks:
        return None
    choose = min if rivals[0].score.lower_is_better else max
    return choose(rivals, key=lambda cell: cell.row[cell.score.column]).value


def _figure(cell: Cell, column: Sequence[Cell | None], ranked_within: Sequence[str]) -> Figure:
    peers = [each for each in column if each and all(each.row[key] == cell.row[key] for key in ranked_within)]
    is_best = cell.value == _best(peers) and not cell.row.get("copies")
    return Figure(cell.value, cell.after_value + f" ({cell.published})" * bool(cell.published), is_best)


def _notes(layout: TableLayout, grid: Grid, rows: Sequence[Row]) -> list[str]:
    cells = [cell for line in grid.lines for cell in line.cells if cell]
    text = "".join([*(line.title for line in grid.lines), *(each.value + each.after_value for each in cells)])
    data = dict.fromkeys(row["data"] for row in rows if row.get("data"))
    notes = [
        layout.method,
        "In brackets: the published value. " * any(cell.published for cell in cells)
        + " ".join(f"{mark} {meaning}" for mark, meaning in MARKS.items() if mark in text),
        _listing("Data", list(data)) * (layout.group != "dataset"),
        _listing("Unlike the source", differences_of(rows)) * bool(layout.published),
        "The CSV and the report have intervals, controls and recipes.",
    ]
    return [note.strip() for note in notes if note]


def _listing(title: str, parts: list[str]) -> str:
    """As many whole parts as make a short note."""
    kept = sum(end <= LISTED_CHARACTERS for end in accumulate(len(part) + 2 for part in parts))
    rest = [f"{len(parts) - kept} more in the CSV"] if parts[kept:] else []
    return f"{title}: {'; '.join(parts[:kept] + rest)}." if parts else ""
