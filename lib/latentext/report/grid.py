"""A table's rows in the paper's shape, with the published value and the control in each cell."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from latentext.report.tables.layouts import Score, TableLayout
from latentext.report.tables.models import TITLES, number, run_title
from latentext.report.tables.reading import Row


class Cell(NamedTuple):
    value: str
    interval: str
    published: str
    control: str
    source: int
    """The number of its entry in the page's provenance."""


class Grid(NamedTuple):
    groups: list[tuple[str, int]]
    """The upper header's titles, and the columns that each spans."""
    titles: list[str]
    lines: list[tuple[str, list[Cell | None]]]


def grid_of(layout: TableLayout, rows: Sequence[Row], source: Callable[[Row], int]) -> Grid:
    """A column that is empty throughout is left out."""
    lines: dict[tuple[str, ...], dict[tuple[str, Score], Cell]] = {}
    titles, groups = {}, dict[str, None]()
    for row in rows:
        line, group = layout.key(row)[: len(layout.lines)], str(row[layout.group]) if layout.group else ""
        titles[line], groups[group] = _title(layout, row), None
        scored = [score for score in layout.scores if row.get(score.column) is not None]
        lines.setdefault(line, {}).update({(group, each): _cell(row, each, source(row)) for each in scored})
    filled = {column for cells in lines.values() for column in cells}
    columns = [(group, score) for group in groups for score in layout.scores if (group, score) in filled]
    spans = [(group, sum(group == own for own, _ in columns)) for group in groups if group]
    return Grid(
        [(group, span) for group, span in spans if span],
        [score.title for _, score in columns],
        [(titles[line], [cells.get(column) for column in columns]) for line, cells in lines.items()],
    )


def _title(layout: TableLayout, row: Row) -> str:
    parts: dict[str, Any] = {name: row.get(name) for name in layout.lines}
    if parts.get("name") and row["model"] in TITLES:
        parts |= {"model": None, "name": run_title(row)}
    if parts.get("layer") is not None:
        parts["layer"] = f"layer {parts['layer']}"
    return ", ".join(dict.fromkeys(str(parts[name]) for name in layout.lines if parts[name]))


def _cell(row: Row, score: Score, source: int) -> Cell:
    def shown(column: str | None) -> str:
        return number(row.get(column or ""), score.digits)

    ends = [shown(f"{score.column}_{end}") for end in ("low", "high")]
    interval = " to ".join(ends) if all(ends) else ""
    value = " ± ".join(filter(None, [shown(score.column), shown(f"{score.column}_std")]))
    return Cell(value, interval, shown(score.published), shown(score.control), source)
