"""A table's rows in the paper's shape, for Markdown, LaTeX and the report."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from latentext.report.fidelity import ANOTHER_METHOD
from latentext.report.tables.layouts import Row, Score, TableLayout
from latentext.report.tables.models import TITLES, config_key, number, run_title
from latentext.report.tables.reading import beats_control
from latentext.storage.sweeps import unswept

MISSED_CONTROL, OTHER_METHOD, NOT_MEASURED = "†", "‡", "–"
CONTROLS = ("majority", "random", "mean-vector", "shuffled-glosses", "constant-gloss")
BUDGETS = {"sentences_seen": "Sentences seen", "pairs_seen": "Pairs seen"}


class Cell(NamedTuple):
    row: Row
    score: Score

    def shown(self, column: str | None) -> str:
        return number(self.row.get(column or ""), self.score.digits).replace("-", "−")

    @property
    def value(self) -> str:
        return self.shown(self.score.column) or NOT_MEASURED

    @property
    def after_value(self) -> str:
        """The deviation over seeds, and the mark of a missed control."""
        deviation = self.shown(f"{self.score.column}_std")
        missed = beats_control(self.row, self.score) is False and self.row["model"] not in CONTROLS
        return f" ± {deviation}" * bool(deviation) + MISSED_CONTROL * missed

    @property
    def interval(self) -> str:
        ends = [self.shown(f"{self.score.column}_{end}") for end in ("low", "high")]
        return " to ".join(ends) if all(ends) else ""

    @property
    def published(self) -> str:
        return self.shown(self.score.published)

    @property
    def control(self) -> str:
        return number(self.score.chance, self.score.digits) or self.shown(self.score.control)


class Line(NamedTuple):
    title: str
    about: list[str]
    cells: list[Cell | None]


class Grid(NamedTuple):
    columns: list[tuple[str, Score]]
    """Each with its group, which is empty in a table without groups."""
    lines: list[Line]
    about: list[str]
    """The titles of the columns before the scores: swept settings, and the budget if it varies."""

    @property
    def groups(self) -> list[tuple[str, int]]:
        """The upper header's titles, and the columns that each spans."""
        names = [group for group, _ in self.columns if group]
        return [(name, names.count(name)) for name in dict.fromkeys(names)]


def grid_of(layout: TableLayout, rows: Sequence[Row], scores: Sequence[Score]) -> Grid:
    """A column is left out if it has neither our values nor published ones. A group keeps at least one."""
    own_rows: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        own_rows.setdefault(layout.key(row)[: len(layout.lines)], []).append(row)
    cells = {key: dict(_cells(layout, own, scores)) for key, own in own_rows.items()}
    groups = dict.fromkeys(_group(layout, row) for row in rows)
    measured = {group for each in cells.values() for group, _ in each}
    for key, own in own_rows.items():
        for row in own:
            if (group := _group(layout, row)) not in measured:
                cells[key][group, scores[0]] = Cell(row, scores[0])
    filled = {column for each in cells.values() for column in each}
    columns = [(group, score) for group in groups for score in scores if (group, score) in filled]
    budget = next((name for name in BUDGETS if len({row.get(name) for row in rows} - {None}) > 1), "")
    # What all rows share, such as a printed table's one direction, need not be repeated in each.
    named = [name for name in layout.lines if len({row.get(name) for row in rows}) > 1] or layout.lines[:1]
    swept, lines = list(dict.fromkeys(key for row in rows for key in layout.swept(row))), []
    for key, own in own_rows.items():
        about = [layout.swept(own[0]).get(setting, "") for setting in swept]
        about += [_range(own, budget)] if budget else []
        lines.append(Line(_title(named, own), about, list(map(cells[key].get, columns))))
    return Grid(columns, lines, swept + ([BUDGETS[budget]] if budget else []))


def _group(layout: TableLayout, row: Row) -> str:
    return str(row[layout.group] or "") if layout.group else ""


def _cells(layout: TableLayout, rows: list[Row], scores: Sequence[Score]) -> Iterator[tuple[Any, Cell]]:
    for row in rows:
        measured = [score for score in scores if row.get(score.column) is not None]
        taken = {score.published for score in measured}  # two scores may share one published column
        for score in scores:
            if score in measured or (
                row.get(score.published or "") is not None and score.published not in taken
            ):
                taken.add(score.published)
                yield (_group(layout, row), score), Cell(row, score)


def _range(rows: list[Row], column: str) -> str:
    values = sorted({row[column] for row in rows if row.get(column) is not None})
    return " to ".join(f"{each:,.0f}" for each in dict.fromkeys([*values[:1], *values[-1:]]))


def _title(named: Sequence[str], rows: list[Row]) -> str:
    row = rows[0] | {name: unswept(rows[0][name]) for name in named if isinstance(rows[0].get(name), str)}
    parts: dict[str, Any] = {name: row.get(name) for name in named}
    if parts.get("name") and row["model"] in TITLES:
        parts |= {"model": None, "name": row.get("line_title") or run_title(row)}
    elif parts.get("name") and row.get("vectors"):  # a control that decodes with this autoencoder
        key = config_key(row)
        parts |= {"model": None, "name": f"{row['model']} on {TITLES.get(key, key)}, β = {row['beta']}"}
    if parts.get("layer") is not None:
        parts["layer"] = f"layer {parts['layer']}"
    if parts.get("variant") == "pretrained":
        parts["variant"] = None
    other = any(each.get("fidelity") == ANOTHER_METHOD for each in rows)
    title = ", ".join(dict.fromkeys(str(parts[name]) for name in named if parts[name]))
    return f"{title} {OTHER_METHOD}" if other else title
