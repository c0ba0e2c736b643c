"""A file as numbered lines of text, whatever its compression, encoding and line ends."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from latentext.errors import LatentextError, first_line

MAX_LINE_CHARACTERS = 1_000_000

_COMPRESSIONS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d(1AY&SY|\x17rE8P)": bz2, rb"\xfd7zXZ": lzma}
_OTHER_FILES = {
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it, or use gz, bz2, xz or zip",
    b"\xd0\xcf\x11\xe0": "an Office document; save it as CSV or plain text",
    b"%PDF-": "a PDF; save its sentences as plain text",
    b"{\\rtf": "rich text; save it as plain text",
}
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_UNDECODED = re.compile("[\udc80-\udcff]")
# What other code pages look like through Windows-1252: runs of accents, or capitals and signs inside words.
_NOT_WESTERN = re.compile(
    r"[À-ÿ]{4}|[^\x00-\x7f]{6}|[a-z][À-ÖØ-ÞŠŒŽŸƒ]|[A-Za-z][‚„†‡ˆ‰‹›˜¡-¬¯±³¶¸¹¼-¿][a-z]|\b[ŽÒÔ][a-z]"
)


class Opened(NamedTuple):
    stream: Any
    """Decompressed bytes, with `peek`."""
    label: str
    """What messages call the file."""
    suffix: str
    """Of the file inside any compression, in lower case."""


@contextmanager
def open_bytes(path: Path | str) -> Iterator[Opened]:
    label = "standard input" if str(path) == "-" else str(path)
    with ExitStack() as stack:
        try:
            stream = sys.stdin.buffer if str(path) == "-" else stack.enter_context(Path(path).open("rb"))
        except FileNotFoundError:
            raise LatentextError(f"{label} does not exist; check the path") from None
        except OSError as error:
            raise LatentextError(f"{label}: {error.strerror}; name a readable file") from None
        try:
            yield _decompress(stream, label, PurePosixPath(str(path).lower()), stack)
        except (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            if getattr(error, "errno", None):  # The system's fault, not the content's.
                raise
            raise LatentextError(
                f"{label} is truncated or damaged ({first_line(error)}); get a whole copy"
            ) from None


def _decompress(stream: Any, label: str, name: PurePosixPath, stack: ExitStack) -> Opened:
    if not hasattr(stream, "peek"):
        stream = io.BufferedReader(stream)
    start = stream.peek(512)[:512]
    if name.suffix in (".gz", ".bz2", ".xz", ".zip"):
        name = PurePosixPath(name.stem)
    for magic, module in _COMPRESSIONS.items():
        if re.match(magic, start):
            return Opened(stack.enter_context(module.open(stream)), label, name.suffix)
    for magic, problem in _OTHER_FILES.items():
        if start.startswith(magic):
            raise LatentextError(f"{label} is {problem}")
    if not start.startswith(b"PK\x03\x04"):
        return Opened(stream, label, name.suffix)
    archive = stack.enter_context(zipfile.ZipFile(seekable(stream, stack)))
    members = [each for each in archive.namelist() if not re.search(r"/$|(^|/)(\.[^/]|__MACOSX)", each)]
    if {"[Content_Types].xml", "mimetype"} & set(members):
        raise LatentextError(f"{label} is an Office document; save it as CSV or plain text")
    if len(members) != 1:
        raise LatentextError(f"{label} holds {len(members)} files; unpack it and name the one to read")
    try:
        member = stack.enter_context(archive.open(members[0]))
    except RuntimeError:
        raise LatentextError(f"{label} is encrypted or packed in an unusual way; unpack it first") from None
    return Opened(member, label, PurePosixPath(members[0].lower()).suffix)


def seekable(stream: Any, stack: ExitStack) -> Any:
    """Zip and Parquet are read from their end, so a pipe or compressed stream goes to disk first."""
    if isinstance(stream, io.BufferedReader) and stream.seekable():
        return stream
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    copy.seek(0)
    return copy


def read_lines(
    path: Path | str, encoding: str | None = None, parallel: bool = False
) -> Iterator[tuple[int, str]]:
    """In a `parallel` file, whose lines are matched by number, a stray CR is a space and not a line's end."""
    with open_bytes(path) as opened:
        start = opened.stream.peek(4096)[:4096] if parallel else b"\r"
        yield from decode_lines(opened, encoding, only_lf=b"\n" in start or b"\r" not in start)


def read_text(path: Path) -> str:
    """A whole file of any line length, as JSON needs."""
    with open_bytes(path) as opened:
        content = opened.stream.read()
    try:
        return content.decode(_marked_encoding(content[:4096], None) or "utf-8").lstrip("\ufeff")
    except UnicodeError:
        raise LatentextError(f"{path} is truncated or not UTF-8; save it as UTF-8") from None


def decode_lines(opened: Opened, encoding: str | None, only_lf: bool = False) -> Iterator[tuple[int, str]]:
    """Lines without their ends. Only LF, CRLF and CR end a line."""
    encoding = _marked_encoding(opened.stream.peek(4096)[:4096], encoding)
    text = io.TextIOWrapper(
        opened.stream, encoding or "utf-8", errors="surrogateescape", newline="\n" if only_lf else None
    )
    number, seen_utf8 = 0, False

    def problem(message: str) -> LatentextError:
        return LatentextError(f"{opened.label}, line {number}: {message}")

    try:
        while line := text.readline(MAX_LINE_CHARACTERS + 1):
            number += 1
            line = line.removesuffix("\n")
            if "\r" in line:
                line = line.rstrip("\r").replace("\r", " ")
            if len(line) > MAX_LINE_CHARACTERS:
                raise problem(f"over {MAX_LINE_CHARACTERS:,} characters; put one sentence on each line")
            if "\0" in line:
                raise problem("binary data, not text; save the file as UTF-8 text, or set its encoding")
            if not line.isascii():
                if not _UNDECODED.search(line):
                    seen_utf8 = True
                    line = line.lstrip("\ufeff")  # Also where files were joined.
                elif encoding or seen_utf8:
                    raise problem(f"not valid {encoding or 'utf-8'}; save the whole file as UTF-8")
                elif (western := _as_windows_1252(line)) is None:
                    raise problem(
                        "neither UTF-8 nor clearly Windows-1252; save the file as UTF-8, or set its "
                        "encoding (such as cp1252, cp1251, mac_roman or shift_jis)"
                    )
                else:
                    line = western
            if line != "\x1a":  # The end-of-file mark of DOS.
                yield number, line
    except UnicodeError:
        raise LatentextError(
            f"{opened.label} is truncated or not valid {encoding}; save it again as UTF-8"
        ) from None
    finally:
        if not text.closed:
            text.detach()  # Standard input stays open.


def _marked_encoding(start: bytes, declared: str | None) -> str | None:
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    if declared:
        return declared
    # Without a mark, UTF-16 shows by the zero bytes of its spaces and line ends.
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > max(len(start) // 20, 10 * min(even, odd), 1):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _as_windows_1252(line: str) -> str | None:
    try:
        text = line.encode("utf-8", "surrogateescape").decode("cp1252")
    except UnicodeDecodeError:
        return None
    return None if _NOT_WESTERN.search(text) else text
