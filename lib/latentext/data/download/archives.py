"""Take a dataset's files out of a zip or tar archive, trusting none of its names."""

import gzip
import lzma
import posixpath
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from latentext.data.declaration import Download
from latentext.data.store import matches

DAMAGED = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error, EOFError)


class BadDownload(Exception):
    """Why one source cannot be used. The next is then tried."""


def unpack(archive: Path, download: Download, patterns: tuple[str, ...], root: Path) -> list[str]:
    """Returns the names of the files taken."""
    inside, taken = download.inside or "", []
    anywhere = inside == "**"
    depth = -1 if anywhere else len(PurePosixPath(inside).parts)
    try:
        for member, content in _members(archive):
            parts = PurePosixPath(member).parts
            name = PurePosixPath(download.into, *parts[depth:]).as_posix()
            in_place = anywhere or matches("/".join(parts[:depth]), inside)
            if in_place and any(matches(name, each) for each in patterns):
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                with (root / name).open("wb") as target:
                    shutil.copyfileobj(content, target)
                taken.append(name)
    except DAMAGED:
        raise BadDownload("truncated, or not a zip or tar archive") from None
    return taken


def _members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Regular files only: links and devices are never created."""
    with archive.open("rb") as stream:
        is_zip = stream.read(4) == b"PK\x03\x04"
    if is_zip:
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                _refuse_escape(entry.filename, entry.filename)
                if not entry.is_dir():
                    with zipped.open(entry) as stream_in_zip:
                        yield entry.filename, stream_in_zip
        return
    with tarfile.open(archive) as tarred:
        for member in tarred:
            _refuse_escape(member.name, member.name)
            if member.issym() or member.islnk():
                base = posixpath.dirname(member.name) if member.issym() else ""
                _refuse_escape(member.name, posixpath.normpath(posixpath.join(base, member.linkname)))
            elif member.isfile() and (content := tarred.extractfile(member)):
                yield member.name, content


def _refuse_escape(member: str, destination: str) -> None:
    path = PureWindowsPath(destination)  # Knows both kinds of slash, and drives.
    if path.anchor or ".." in path.parts:
        raise BadDownload(f"archive member {member!r} points outside its folder")
