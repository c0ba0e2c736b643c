"""A file as numbered lines of text, whatever its compression, encoding and line ends."""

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
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from xopen import xopen

from latentext.errors import LatentextError, first_line

MAX_LINE_CHARACTERS = 1_000_000

_BLOCK_BYTES = 4096
_SAMPLE_BYTES = 1 << 16
_DOCUMENTS = (b"\xd0\xcf\x11\xe0", b"%PDF-", b"{\\rtf")
# Among all that chardet knows, some DOS or ISO code page explains any short Western file best.
_IN_USE = [*(f"cp{number}" for number in (*range(1250, 1258), 874, 932, 949)), "mac-roman", "koi8-r"]
_IN_USE += ["gb18030", "big5", "euc-jp", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_UNDECODED = re.compile("[\udc80-\udcff]")


class Opened(NamedTuple):
    stream: Any
    """Decompressed bytes, with `peek`."""
    label: str
    """What messages call the file."""
    suffix: str
    """Of the file inside any compression, in lower case."""


def read_lines(
    path: Path | str, encoding: str | None = None, parallel: bool = False
) -> Iterator[tuple[int, str]]:
    """In a `parallel` file, whose lines are matched by number, a stray CR is a space and not a line's end."""
    with open_bytes(path) as opened:
        start = opened.stream.peek(_BLOCK_BYTES)[:_BLOCK_BYTES] if parallel else b"\r"
        yield from decode_lines(opened, encoding, only_lf=b"\n" in start or b"\r" not in start)


def read_text(path: Path) -> str:
    """A whole file of any line length, as JSON and YAML need. Each line ends in LF."""
    with open_bytes(path) as opened:
        return "".join(f"{line}\n" for _, line in decode_lines(opened, None, longest=sys.maxsize))


@contextmanager
def open_bytes(path: Path | str) -> Iterator[Opened]:
    """The path `-` is standard input."""
    label = "standard input" if str(path) == "-" else str(path)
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
                f"{label} is truncated or damaged ({first_line(error)}); get a whole copy"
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
    opened: Opened, encoding: str | None, only_lf: bool = False, longest: int = MAX_LINE_CHARACTERS
) -> Iterator[tuple[int, str]]:
    """Lines without their ends. Only LF, CRLF and CR end a line."""
    number = 0
    try:
        for line in _split_lines(_decoded_blocks(opened.stream, encoding), only_lf, longest):
            if len(line) > longest:
                raise ValueError(f"over {longest:,} characters; put one sentence on each line")
            if "\0" in line:
                raise ValueError("binary data, not text; save the file as UTF-8 text, or set its encoding")
            if not line.isascii() and _UNDECODED.search(line):
                raise ValueError(f"not valid {encoding or 'in the encoding of the rest'}; save it as UTF-8")
            number += 1
            if line != "\x1a":  # The end-of-file mark of DOS.
                yield number, line.lstrip("\ufeff").rstrip("\r").replace("\r", " ")
    except UnicodeError as error:
        raise LatentextError(f"{opened.label} is truncated or damaged ({error}); save it as UTF-8") from None
    except ValueError as error:
        raise LatentextError(f"{opened.label}, line {number + 1}: {error}") from None


def _split_lines(blocks: Iterator[str], only_lf: bool, longest: int) -> Iterator[str]:
    """A line that grows past `longest` is given at once, unfinished."""
    line_ends = io.IncrementalNewlineDecoder(None, translate=not only_lf)
    line = ""
    for block in chain(blocks, [None]):
        first, *others = line_ends.decode(block or "", final=block is None).split("\n")
        line += first
        for start in others:
            yield line
            line = start
        if len(line) > longest:
            break
    if line:
        yield line


def _decoded_blocks(stream: Any, declared: str | None) -> Iterator[str]:
    """Plain ASCII says nothing about the encoding, so that is judged where the first other byte is."""
    blocks = iter(partial(stream.read1, _BLOCK_BYTES), b"")
    for block in blocks:
        if declared or not block.isascii() or b"\0" in block:
            sample = block + stream.read(_SAMPLE_BYTES)
            encoding = _encoding(sample, declared)
            texts = codecs.iterdecode(chain([sample], blocks), encoding, "surrogateescape")
            yield from _refusing_mojibake(texts) if encoding == "cp1252" and not declared else texts
        else:
            yield block.decode()


def _encoding(sample: bytes, declared: str | None) -> str:
    """Unicode, or Windows-1252 if a likely reading agrees with it. Other code pages are refused."""
    import chardet

    guesses = chardet.detect_all(
        sample, ignore_threshold=True, max_bytes=_SAMPLE_BYTES, compat_names=False, include_encodings=_IN_USE
    )
    best, confidence = guesses[0]["encoding"] or "binary data", guesses[0]["confidence"]
    has_byte_order_mark = best.startswith("utf") and confidence == 1
    if declared and not has_byte_order_mark:
        return declared
    if best.startswith("utf"):
        return best
    # Code pages that differ in a few letters score almost alike.
    likely = [each["encoding"] for each in guesses if each["confidence"] >= 0.85 * confidence]
    if sample.decode("cp1252", "replace") in (sample.decode(name, "ignore") for name in likely if name):
        return "cp1252"
    raise ValueError(
        f"from here on neither UTF-8 nor clearly Windows-1252 (perhaps {best}); "
        "save the file as UTF-8, or set its encoding"
    )


def _refusing_mojibake(texts: Iterator[str]) -> Iterator[str]:
    """Windows-1252 decodes almost any bytes, so a line of another encoding would not fail by itself."""
    from ftfy.badness import is_bad

    for line in chain.from_iterable(text.splitlines(keepends=True) for text in texts):
        if not line.isascii() and is_bad(line):
            raise ValueError("mixed encodings, or not Windows-1252; save it as UTF-8, or set its encoding")
        yield line
