"""The one reader of users' files: text, CSV, TSV, JSON Lines and Parquet, as a stream."""

import json
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any

from latentext.data.readers.delimited import (
    HEADER_SEARCH_LINES,
    Line,
    Row,
    find_columns,
    no_such_column,
    read_delimited,
    table_kind,
)
from latentext.data.readers.lines import Opened, decode_lines, open_bytes, seekable
from latentext.data.readers.settings import FileSettings
from latentext.errors import LatentextError, first_line

_DETECT = FileSettings()
_SUFFIXES = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".parquet": "parquet"}
_SUFFIXES |= dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl")
# Controls, soft hyphens, zero-width spaces and direction marks. Joiners stay: scripts and emoji need them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]"
)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")


def clean(text: str) -> str:
    """Single spaces, composed accents and no invisible characters. Case and punctuation stay."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", _COLOUR_CODE.sub("", text)))
    return " ".join(text.split())


def is_sentence(argument: str) -> bool:
    """Not if a file has that name, nor if it looks like a mistyped one."""
    if argument == "-" or os.path.lexists(argument):
        return False
    like_a_path = (
        r"\S*/\S*|\S+\.[A-Za-z]\w*|(\.{0,2}|~)/.*|.*\.(te?xt|[ct]sv|jsonl?|parquet|gz|bz2|xz|zst|zip)"
    )
    return not re.fullmatch(like_a_path, argument, re.IGNORECASE)


def read_items(
    path: Path | str, settings: FileSettings = _DETECT, as_written: bool = False
) -> Iterator[tuple[int, str]]:
    """The line number and text of every line or row, blank or not, cleaned unless `as_written`.

    The path `-` is standard input.
    """
    for number, cells in _read(path, None if settings.column is None else [settings.column], settings):
        yield number, cells[0] if as_written else clean(cells[0])


def read_columns(
    path: Path | str, columns: Sequence[str], settings: FileSettings = _DETECT, with_empty: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """The line number and cleaned cells, in the order of `columns`, of each row that has any of them.

    `with_empty` gives the other rows too, for output that has a line for each.
    """
    for number, cells in _read(path, columns, settings):
        cells = [clean(cell) for cell in cells]
        if with_empty or any(cells):
            yield number, cells


def _read(path: Path | str, wanted: Sequence[str] | None, settings: FileSettings) -> Iterator[Row]:
    with open_bytes(path) as opened:
        kind = settings.format or _SUFFIXES.get(opened.suffix)
        if kind == "parquet" or opened.stream.peek(5)[:5] == b"PAR1\x15":
            yield from _parquet(opened, wanted)
            return
        lines = decode_lines(opened, settings.encoding)
        if kind is None:
            # Typed lines are answered one by one.
            sample = list(islice(lines, 1 if opened.stream.isatty() else HEADER_SEARCH_LINES))
            lines = chain(sample, lines)
            if _is_json("".join(line.strip() + "\n" for _, line in sample).lstrip()):
                kind = "jsonl"
            else:
                kind = "csv" if wanted or settings.delimiter else table_kind(sample) or "text"
        if kind == "jsonl":
            yield from _json_lines(lines, opened.label, wanted)
        elif kind != "text":
            usual = "\t" if kind == "tsv" else ","
            yield from read_delimited(lines, opened.label, wanted, settings.delimiter, usual)
        elif wanted:
            raise LatentextError(f"{opened.label}: plain text has no columns; change the format")
        else:
            yield from ((number, [line]) for number, line in lines)


def _is_json(start: str) -> bool:
    """An object on the first line, or an array of objects or strings."""
    if re.match(r'\[\s*(\{\s*"|"[^"]*",\s*")', start):
        return True
    try:
        return start.startswith("{") and bool(json.loads(start.partition("\n")[0]))
    except (ValueError, RecursionError):
        return False


def _json_lines(lines: Iterator[Line], label: str, wanted: Sequence[str] | None) -> Iterator[Row]:
    # Numbers keep their spelling: 1.50 stays "1.50".
    decode = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).decode
    for number, line in lines:
        where = f"{label}, line {number}"
        if line.lstrip().startswith("["):
            raise LatentextError(f"{where}: a JSON array; save it as JSON Lines, one object on each line")
        try:
            record = decode(line) if line.strip() else None
        except (ValueError, RecursionError) as error:
            raise LatentextError(
                f"{where}: not JSON ({getattr(error, 'msg', 'nested too deeply')}); "
                "JSON Lines has one whole object on each line"
            ) from None
        if record is None:
            yield number, [""] * len(wanted or [""])
        elif isinstance(record, dict):
            names = list(record)
            chosen = [names[i] for i in _positions(names, wanted, where)]
            wanted = wanted or chosen
            yield number, [_as_text(record[name], name, where) for name in chosen]
        elif isinstance(record, str) and wanted is None:
            yield number, [_as_text(record, "the line", where)]
        else:
            raise LatentextError(f"{where}: not a JSON object; JSON Lines has one object on each line")


def _parquet(opened: Opened, wanted: Sequence[str] | None) -> Iterator[Row]:
    import pyarrow
    import pyarrow.parquet

    with ExitStack() as stack:
        try:
            source = seekable(opened.stream, stack)
            table = pyarrow.parquet.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
            names = table.schema_arrow.names
            wanted = wanted or (names if len(names) == 1 else None)
            chosen = [names[i] for i in _positions(names, wanted, opened.label)]
            batches = table.iter_batches(4096, columns=list(dict.fromkeys(chosen)), use_threads=False)
            for number, row in enumerate(chain.from_iterable(batch.to_pylist() for batch in batches), 1):
                yield number, [_as_text(row[name], name, f"{opened.label}, row {number}") for name in chosen]
        except pyarrow.ArrowException as error:
            raise LatentextError(
                f"{opened.label} is truncated or not Parquet ({first_line(error)}); get a complete copy"
            ) from None


def _positions(names: list[str], wanted: Sequence[str] | None, where: str) -> list[int]:
    positions = find_columns(names, wanted, where)
    if positions is None:
        raise no_such_column(names, wanted, where)
    return positions


def _as_text(value: Any, name: str, where: str) -> str:
    if isinstance(value, list | dict):
        raise LatentextError(f"{where}: {name!r} holds a list or object, not text; name another column")
    if value is None or value != value:  # pandas writes a missing value as NaN.
        return ""
    try:
        if isinstance(value, bytes):
            return value.decode()
        text = json.dumps(value) if isinstance(value, bool) else str(value)
        text.encode()  # JSON can spell half of a surrogate pair.
    except UnicodeError:
        raise LatentextError(f"{where}: {name!r} is not valid Unicode; repair or remove it") from None
    return text
