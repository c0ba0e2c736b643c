"""CSV and TSV as people save them: finds the delimiter and the header, and refuses what is ambiguous."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from latentext.errors import LatentextError

Line = tuple[int, str]
Row = tuple[int, list[str]]

HEADER_SEARCH_LINES = 30
MAX_TITLE_ROWS = 3
SENTENCE_COLUMNS = ("text", "texts", "sentence", "sentences")
_NO_DELIMITER = "\0"  # For a table of one column, whose commas belong to the sentence.


class TableShape(NamedTuple):
    header_line: int
    """0 if there is no header."""
    header: list[str]
    delimiter: str
    positions: list[int]


def column_key(name: str) -> str:
    return re.sub(r"[\s_:-]+", "", name.casefold()) or name.strip()


def find_columns(header: Sequence[str], wanted: Sequence[str] | None, where: str) -> list[int] | None:
    """Positions of the `wanted` names, or of the one column named like sentences. None if one is absent."""
    positions = []
    for name in wanted or [""]:
        keys = (column_key(name),) if name else SENTENCE_COLUMNS
        found = [i for i, cell in enumerate(header) if name and cell.strip() == name]
        found = found or [i for i, cell in enumerate(header) if column_key(cell) in keys]
        if not found:
            return None
        if len(found) > 1:
            rivals = listing([header[i] for i in found])
            raise LatentextError(f"{where}: the columns {rivals} all fit; name one exactly, or rename one")
        positions += found
    return positions


def listing(names: Iterable[str]) -> str:
    return ", ".join(repr(name.strip()[:40]) for name in islice(names, 12))


def no_such_column(
    header: Sequence[str], wanted: Sequence[str] | None, where: str, other_fixes: str = ""
) -> LatentextError:
    if wanted is None:
        return LatentextError(
            f"{where}: cannot tell which of {listing(header)} holds the sentences; "
            f"name the column{other_fixes}"
        )
    missing = [name for name in wanted if find_columns(header, [name], where) is None]
    return LatentextError(
        f"{where}: no column {listing(missing or wanted)} among {listing(header)}; check the name"
    )


def table_kind(sample: list[Line]) -> str | None:
    """Whether the first lines of a file with no telling suffix are a "tsv" or a "csv"."""
    texts = [text for _, text in sample if text.strip()]
    if 2 * sum("\t" in text.strip() for text in texts) > max(len(texts), 2):
        return "tsv"
    if len(texts) > 1 and column_key(texts[0]) in SENTENCE_COLUMNS:
        return "tsv"
    for delimiter in ",;":
        # Prose has a space after its commas, and a varying number of them.
        counts = [len(re.findall(rf"{delimiter}(?! )", text)) for text in texts]
        if len(texts) > 2 and counts[0] and 4 * counts.count(counts[0]) > 3 * len(texts):
            return "csv"
    for delimiter in "\t,;|":
        rows = _sample_rows(sample, delimiter)
        for index, (_, cells) in enumerate(rows[: MAX_TITLE_ROWS + 1]):
            if len(cells) > 1 and any(column_key(cell) in SENTENCE_COLUMNS for cell in cells):
                is_tight = not index and f"{delimiter} " not in texts[0]
                below = rows[index + 1 :]
                if is_tight or (_regularity(below) > 1 and _usual_width(below) == len(cells)):
                    return "tsv" if delimiter == "\t" else "csv"
    return None


def read_delimited(
    lines: Iterator[Line], label: str, wanted: Sequence[str] | None, delimiter: str | None, usual: str
) -> Iterator[Row]:
    """The wanted cells of each row below the header. `usual` is the delimiter that the suffix suggests."""
    sample = list(islice(dropwhile(lambda line: not line[1].strip(), lines), HEADER_SEARCH_LINES))
    if not sample:
        return
    if hint := re.fullmatch(r'"?sep=(.)"?', sample[0][1], re.IGNORECASE):  # Excel's.
        delimiter, sample = delimiter or hint[1], sample[1:]
    delimiters = [delimiter] if delimiter else list(dict.fromkeys(usual + ",;\t|"))
    header_line, header, delimiter, positions = _find_shape(sample, label, wanted, delimiters)

    width = len(header)
    named_width = max((i + 1 for i, name in enumerate(header) if name.strip()), default=width)
    # Without a header nothing fixes the width, and unlike a comma, a tab is no part of a sentence.
    may_be_ragged = delimiter == "\t" and not header_line
    body = chain((line for line in sample if line[0] >= header_line), lines)
    for number, cells in _rows(body, delimiter, width, label):
        if number == header_line:
            continue
        if len(cells) > width and not may_be_ragged and "".join(cells[named_width:]).strip():
            raise LatentextError(
                f"{label}, line {number}: {len(cells)} cells where {width} are expected; "
                f"put double quotes around cells that contain {delimiter!r}"
            )
        if width > 1 and cells == header:  # Repeated where files were joined.
            cells = []
        yield number, [cells[i] if i < len(cells) else "" for i in positions]


def _find_shape(
    sample: list[Line], label: str, wanted: Sequence[str] | None, delimiters: list[str]
) -> TableShape:
    tables = {each: _sample_rows(sample, each) for each in delimiters}
    fits = {each: _regularity(rows, ragged=each == "\t") for each, rows in tables.items()}
    delimiter = max(delimiters, key=fits.__getitem__)
    rows = tables[delimiter]
    width = _usual_width([row for row in rows if len(row[1]) > 1]) if fits[delimiter] else 1
    if width == 1:
        delimiter, rows = _NO_DELIMITER, _sample_rows(sample, _NO_DELIMITER)
    top_line, top = next((row for row in rows if _filled(row[1])), (1, []))
    # pandas names columns 0, 1, ... and leaves its index's name empty.
    numbered = width > 1 and top in ([*map(str, range(width))], ["", *map(str, range(width - 1))])
    if wanted and numbered and set(wanted) <= set(top):
        return TableShape(top_line, top, delimiter, [top.index(name) for name in wanted])
    if wanted and all(name.isdecimal() and 1 <= int(name) <= width for name in wanted):
        positions = [int(name) - 1 for name in wanted]
        if names := [top[i] for i in positions if i < len(top) and column_key(top[i]) in SENTENCE_COLUMNS]:
            raise LatentextError(
                f"{label}, line {top_line}: {listing(names)} looks like a header; give the column by name"
            )
        return TableShape(0, [""] * width, delimiter, positions)
    if named := _shape_by_names(tables, label, wanted):
        return named
    number, first = next((row for row in rows if _filled(row[1]) >= min(width, 2)), (1, [""]))
    if wanted is None and width == 1:
        if len(first[0].split()) > 3 or first[0].rstrip().endswith((".", "!", "?")):
            return TableShape(0, [""], delimiter, [0])
        raise LatentextError(
            f"{label}, line {number}: {listing(first)} may be a header or a sentence; "
            "name it as the column, or give column 1 if there is no header"
        )
    other_fixes = ", or give its number if there is no header, or the format 'text' if there are no columns"
    raise no_such_column(first, wanted, f"{label}, line {number}", other_fixes)


def _shape_by_names(
    tables: dict[str, list[Row]], label: str, wanted: Sequence[str] | None
) -> TableShape | None:
    """The shape whose header has the wanted names, given the first rows as each delimiter splits them."""
    found = []
    for delimiter, rows in tables.items():
        for index, (number, cells) in enumerate(rows):
            # Below several rows as full as itself, a row is data that happens to hold the name.
            if sum(_filled(above) >= _filled(cells) for _, above in rows[:index]) > MAX_TITLE_ROWS:
                continue
            if positions := find_columns(cells, wanted, f"{label}, line {number}"):
                found.append(
                    TableShape(number, cells, delimiter if len(cells) > 1 else _NO_DELIMITER, positions)
                )
    # A title may be the column's name too, so a row as wide as the table beats an earlier one.
    wide = [
        each for each in found if 1 < _filled(each.header) == _usual_width(tables.get(each.delimiter, []))
    ]
    return min(wide or found, key=lambda each: (each.header_line, -len(each.header)), default=None)


def _sample_rows(sample: list[Line], delimiter: str) -> list[Row]:
    rows: list[Row] = []
    try:
        for row in _rows(iter(sample), delimiter, None, ""):
            if _filled(row[1]):
                rows.append(row)
    except LatentextError:  # The wrong delimiter, or the sample ends inside a cell.
        pass
    return rows


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _usual_width(rows: list[Row]) -> int:
    widths = [len(cells) for _, cells in reversed(rows)]
    return max(widths, key=widths.count, default=1)


def _regularity(rows: list[Row], ragged: bool = False) -> int:
    """How many rows have several cells, if most do. Unless `ragged`, only those of the usual width count."""
    width = _usual_width(rows)
    count = sum(len(cells) > 1 and (ragged or len(cells) == width) for _, cells in rows)
    return count if 2 * count > len(rows) else 0


def _rows(lines: Iterator[Line], delimiter: str, width: int | None, label: str) -> Iterator[Row]:
    """Standard quoting, except that quotes are text in a row that only makes sense that way."""
    ahead: deque[Line] = deque()
    taken: list[Line] = []
    is_unquoted = False  # Once a row has shown it, as in STS-B, a sentence in quotes keeps them.

    def feed() -> Iterator[str]:
        yield taken[0][1] + "\n"
        while line := ahead.popleft() if ahead else next(lines, None):
            taken.append(line)
            yield line[1] + "\n"

    while line := ahead.popleft() if ahead else next(lines, None):
        number, text = line
        plain = text.split(delimiter)
        if '"' not in text or (is_unquoted and '""' not in text):
            yield number, plain
            continue
        taken[:] = [line]
        cells = _first_row(feed(), delimiter)
        # Tab-separated files are often written with no quoting at all.
        if delimiter == "\t" and width and cells:
            each_is_a_row = all(each.count("\t") + 1 >= width for _, each in taken)
            if each_is_a_row and (len(taken) > 1 or len(cells) < width):
                cells = None
        if cells is None:
            if len(taken) == 1:  # The only fault may be spaces after the closing quotes.
                cells = _first_row([re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', text)], delimiter)
            unclosed = len(taken) > 1 or text.count('"') % 2
            always_quoted = delimiter not in ("\t", _NO_DELIMITER)
            if cells is None and width and always_quoted and (unclosed or len(plain) != width):
                raise LatentextError(
                    f"{label}, line {number}: a quoted cell is not closed properly; "
                    'close it, and write a quote inside it as ""'
                )
            is_unquoted |= cells is None and delimiter == "\t"
            ahead.extendleft(reversed(taken[1:]))
        yield number, plain if cells is None else cells


def _first_row(lines: Iterable[str], delimiter: str) -> list[str] | None:
    """None if its quotes are not standard."""
    try:
        return next(csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=delimiter != " "))
    except csv.Error:
        return None
