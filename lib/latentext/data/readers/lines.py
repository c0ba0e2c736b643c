"""A file as numbered lines of text, whatever its compression and line ends."""

import codecs
import io
import re
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from xopen import xopen

from latentext.errors import LatentextError, first_line

MAX_LINE_CHARACTERS = 1_000_000
ENCODING_OPTION = "--encoding (in a config, `encoding`)"

_BLOCK_BYTES = 4096
_DOCUMENTS = (b"\xd0\xcf\x11\xe0", b"%PDF-", b"{\\rtf")
_UNDECODED = "\udc80"
# Decoding runs ahead of the lines, so an undecodable byte is marked, and reported when its line comes.
codecs.register_error("latentext.mark", lambda error: (_UNDECODED, error.end))


class Opened(NamedTuple):
    stream: Any
    """Decompressed bytes, with `peek`."""
    label: str
    """What messages call the file."""
    suffix: str
    """Of the file inside any compression, in lower case."""


def read_lines(
    path: Path | str,
    encoding: str | None = None,
    parallel: bool = False,
    option: str | None = None,
) -> Iterator[tuple[int, str]]:
    """In a `parallel` file, whose lines are matched by number, a stray CR is a space and not a line's end.

    `option` is how the user names this file's encoding, if there is a way.
    """
    with open_bytes(path) as opened:
        start = opened.stream.peek(_BLOCK_BYTES)[:_BLOCK_BYTES] if parallel else b"\r"
        yield from decode_lines(opened, encoding, option, only_lf=b"\n" in start or b"\r" not in start)


def read_text(path: Path, encoding: str | None = None, option: str | None = None) -> str:
    """A whole file of any line length, as JSON and YAML need. Each line ends in LF."""
    with open_bytes(path) as opened:
        lines = decode_lines(opened, encoding, option, longest=sys.maxsize - 2)
        return "".join(f"{line}\n" for _, line in lines)


def file_label(path: Path | str) -> str:
    return "standard input" if str(path) == "-" else str(path)


@contextmanager
def open_bytes(path: Path | str) -> Iterator[Opened]:
    """The path `-` is standard input."""
    label = file_label(path)
    with ExitStack() as stack:
        try:
            file: Any = sys.stdin.buffer if str(path) == "-" else stack.enter_context(Path(path).open("rb"))
        except FileNotFoundError:
            raise LatentextError(f"{label} does not exist; check the path") from None
        except OSError as error:
            raise LatentextError(f"{label}: {error.strerror}; name a readable file") from None
        if str(path) != "-":
            # Without its name, xopen goes by the content. Browsers often unpack a file and leave its .gz.
            file = stack.enter_context(open(file.fileno(), "rb", closefd=False))
        try:
            stream: Any = xopen(file if hasattr(file, "peek") else io.BufferedReader(file), "rb", threads=0)
            if stream.peek(8).startswith(_DOCUMENTS):
                raise _document(label)
            name = re.sub(r"\.(gz|bz2|xz|zst|zip)$", "", str(path).lower())
            if stream.peek(4).startswith(b"PK\x03\x04"):
                stream, name = _only_member(zipfile.ZipFile(seekable(stream, stack)), label)
            yield Opened(stream, label, PurePosixPath(name).suffix)
        except Exception as error:  # each decompressor has errors of its own, which vary by platform
            if isinstance(error, LatentextError | MemoryError) or getattr(error, "errno", None):
                raise
            raise LatentextError(
                f"{label} is truncated or damaged ({first_line(error)}); get a complete copy"
            ) from None


def _document(label: str) -> LatentextError:
    return LatentextError(f"{label} is an Office, PDF or rich text document; save it as CSV or plain text")


def _only_member(archive: zipfile.ZipFile, label: str) -> tuple[Any, str]:
    members = [each for each in archive.namelist() if not re.search(r"/$|(^|/)(\.[^/]|__MACOSX)", each)]
    if {"[Content_Types].xml", "mimetype"} & set(members):
        raise _document(label)
    if len(members) != 1:
        raise LatentextError(f"{label} holds {len(members)} files; unpack it and name the one to read")
    try:
        return archive.open(members[0]), members[0].lower()
    except RuntimeError:
        raise LatentextError(f"{label} is encrypted or packed in an unusual way; unpack it first") from None


def seekable(stream: Any, stack: ExitStack) -> Any:
    """Zip and Parquet are read from their end, so a pipe or compressed stream goes to disk first."""
    if isinstance(getattr(stream, "raw", None), io.FileIO) and stream.seekable():
        return stream
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    copy.seek(0)
    return copy


def decode_lines(
    opened: Opened,
    encoding: str | None,
    option: str | None = ENCODING_OPTION,
    only_lf: bool = False,
    longest: int = MAX_LINE_CHARACTERS,
) -> Iterator[tuple[int, str]]:
    """Lines without their ends or a byte-order mark. Only LF, CRLF and CR end a line."""
    text = io.TextIOWrapper(opened.stream, encoding or "utf-8", "latentext.mark", "\n" if only_lf else None)
    number, line = 0, ""
    try:
        for line in iter(partial(text.readline, longest + 2), ""):
            if "\0" in line or _UNDECODED in line:
                raise UnicodeError
            number += 1
            if len(line := line.removesuffix("\n")) > longest:
                raise LatentextError(
                    f"{opened.label}, line {number}: over {longest:,} characters; "
                    "put one sentence on each line"
                )
            if line != "\x1a":  # The end-of-file mark of DOS.
                yield number, line.lstrip("\ufeff").rstrip("\r").replace("\r", " ")
    except UnicodeError:
        nul = "a NUL byte, so " if "\0" in line else ""
        naming = (
            f", or name its encoding, such as cp1252, mac-roman or utf-16, with {option}" if option else ""
        )
        raise LatentextError(
            f"{opened.label}, line {number + 1}: {nul}not {encoding or 'UTF-8'} text; "
            f"save it as UTF-8{naming}"
        ) from None
    finally:
        if not text.closed:
            text.detach()  # or it would close standard input
