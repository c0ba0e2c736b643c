"""Get a dataset: from the local folder, else from each of its sources in turn."""

import logging
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pooch
import requests
from filelock import FileLock

from latentext.data.declaration import Dataset, Download
from latentext.data.download.archives import BadDownload, unpack
from latentext.data.download.package_index import find_sdist
from latentext.data.store import (
    DatasetFiles,
    DataSettings,
    content_digest,
    find_files,
    how_to_supply,
    shortfall,
)
from latentext.errors import LatentextError
from latentext.runtime.progress import progress
from latentext.storage.files import read_record, sha256, write_record

RETRIES = 2
TIMEOUT_SECONDS = (15, 180)  # To connect, and between bytes.
_NOT_LISTED = "not on any index of `pip config list` that answered"


def fetch(dataset: Dataset, settings: DataSettings) -> DatasetFiles:
    local = settings.local_folder()
    if local and find_files(dataset, local / dataset.folder):
        if lacking := shortfall(dataset, local / dataset.folder):
            print(f"{dataset.name}: the copy in {local} is partial: {lacking}", file=sys.stderr)
        return DatasetFiles.scan(dataset, local / dataset.folder, "local")

    tried = [f"{local / dataset.folder} (no such files)" if local else "a local folder (none is set)"]
    root = download_folder(dataset, settings)
    if dataset.sources:
        root.parent.mkdir(parents=True, exist_ok=True)
        # Runs with different results folders share their downloads.
        with FileLock(root.with_name(f".{root.name}.lock")):
            if found := _downloaded(dataset, root, tried):
                return found
    raise LatentextError(
        f"dataset '{dataset.name}' is missing. Tried {'; '.join(tried)}. "
        f"To supply it, {how_to_supply(dataset)}"
    )


def download_folder(dataset: Dataset, settings: DataSettings) -> Path:
    return Path(settings.dir).expanduser() / "downloads" / dataset.name


def _downloaded(dataset: Dataset, root: Path, tried: list[str]) -> DatasetFiles | None:
    """An intact earlier download, or a new one. Each source that fails is added to `tried`."""
    receipt = root.with_name(f"{root.name}.json")
    earlier = read_record(receipt) if receipt.exists() else {"downloads": {}, "files": None}
    declared = {download.url for source in dataset.sources for download in source}
    # What came from a source that has since been withdrawn may be another text.
    unpinned = {url: digest for url, digest in earlier["downloads"].items() if url in declared}
    found = DatasetFiles.scan(dataset, root, "download")
    if found.hashes == earlier["files"] and not found.partial and unpinned == earlier["downloads"]:
        return _labelled(found, earlier.get("pinned", not unpinned))
    for source in dataset.sources:
        seen = dict(unpinned)
        with tempfile.TemporaryDirectory(dir=root.parent, prefix=f".{root.name}.") as scratch:
            staged = Path(scratch, "files")
            try:
                for download in source:
                    file = _retrieve(download, Path(scratch, "download"))
                    pinned = download.sha256 or download.content_sha256
                    if not pinned and seen.setdefault(download.url, digest := sha256(file)) != digest:
                        raise BadDownload(f"changed since its first download; delete {receipt} to accept it")
                    _place(file, download, dataset, staged)
                if lacking := shortfall(dataset, staged):
                    raise BadDownload(f"incomplete: {lacking}")
            except BadDownload as error:
                tried.append(f"{public_url(download.url)} ({error})")
                print(f"{dataset.name}: could not use {tried[-1]}", file=sys.stderr)
                continue
            found = DatasetFiles.scan(dataset, staged, "download")
            is_pinned = all(each.sha256 or each.content_sha256 for each in source)
            write_record(receipt, {"downloads": seen, "files": found.hashes, "pinned": is_pinned})
            if root.exists():
                root.rename(Path(scratch, "damaged"))
            staged.rename(root)
            return _labelled(replace(found, root=str(root)), is_pinned)
    return None


def _labelled(found: DatasetFiles, is_pinned: bool) -> DatasetFiles:
    """A source without a checksum may serve another text, so tables call it by its files' hash."""
    if is_pinned:
        return found
    return replace(found, description=f"{found.description}, copy {content_digest(found.hashes)[:8]}")


def _place(file: Path, download: Download, dataset: Dataset, root: Path) -> None:
    if download.inside is None:
        target = root / download.into / (download.name or PurePosixPath(urlsplit(download.url).path).name)
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)
    else:
        names = unpack(file, download, dataset.files, root)
        file.unlink()
        pinned = download.content_sha256
        if pinned and content_digest({name: sha256(root / name) for name in names}) != pinned:
            raise BadDownload("wrong checksum of its files")


def _retrieve(download: Download, file: Path) -> Path:
    print(f"downloading {public_url(download.url)}", file=sys.stderr)
    if not download.url.startswith("pypi:"):
        return _transfer(download.url, download.sha256, file, {})
    problems = []
    for url, options in find_sdist(download.url.removeprefix("pypi:")):
        try:
            return _transfer(url, download.sha256, file, options)
        except BadDownload as error:
            problems.append(f"{public_url(url)}: {error}")
    raise BadDownload(", ".join(problems) or _NOT_LISTED)


def public_url(url: str) -> str:
    """Without its password or signed query, for messages."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()


def _transfer(url: str, checksum: str | None, file: Path, options: dict[str, Any]) -> Path:
    def download(url: str, partial: str, _: Any) -> None:
        if url.startswith("file:"):
            source = Path(url2pathname(urlsplit(url).path))
            if not source.is_file():
                raise BadDownload("no such file")
            shutil.copyfile(source, partial)
        else:
            _http_get(url, Path(partial), options)
        with Path(partial).open("rb") as stream:
            _refuse_page(stream.read(512))

    # Pooch would log the address with its password.
    pooch.get_logger().setLevel(logging.WARNING)
    store = pooch.Pooch(file.parent, "", {file.name: checksum}, {file.name: url}, retry_if_failed=RETRIES)
    try:
        store.fetch(file.name, downloader=download)
    except requests.HTTPError as error:
        raise BadDownload(f"HTTP {error.response.status_code}") from None
    except requests.exceptions.ChunkedEncodingError:
        raise BadDownload("the transfer broke off") from None
    except requests.RequestException as error:
        raise BadDownload(f"no connection: {type(error).__name__}") from None
    except ValueError:
        raise BadDownload(f"wrong checksum; expected sha256 {checksum}") from None
    return file


def _refuse_page(start: bytes) -> None:
    text = start.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if text.startswith((b"<!doctype html", b"<html", b"<head", b"<body", b"<!--")):
        raise BadDownload("the server sent an HTML page in place of the file")


def why_unreachable(download: Download, seconds: float) -> str | None:
    """Asks for the file, and reads only its first bytes."""
    try:
        url, options = download.url, dict[str, Any]()
        if url.startswith("pypi:"):
            url, options = next(find_sdist(url.removeprefix("pypi:")), ("", {}))
        if not url:
            return _NOT_LISTED
        if url.startswith("file:"):
            return None if Path(url2pathname(urlsplit(url).path)).is_file() else "no such file"
        with requests.get(url, stream=True, timeout=seconds, **options) as response:
            if not response.ok:
                return f"HTTP {response.status_code}"
            _refuse_page(next(response.iter_content(512), b""))
    except requests.RequestException as error:
        return f"no connection: {type(error).__name__}"
    except (BadDownload, LatentextError) as error:
        return str(error)
    return None


def _http_get(url: str, file: Path, options: dict[str, Any]) -> None:
    with (
        requests.get(url, stream=True, timeout=TIMEOUT_SECONDS, **options) as response,
        file.open("wb") as stream,
    ):
        if 400 <= response.status_code < 500 and response.status_code not in (408, 429):
            raise BadDownload(f"HTTP {response.status_code}")  # Asking again would not help.
        response.raise_for_status()
        size = int(response.headers.get("Content-Length", 0)) or None
        label = PurePosixPath(urlsplit(url).path).name
        with progress(None, label, total=size, unit="B", unit_scale=True) as bar:
            for chunk in response.iter_content(1 << 16):
                bar.update(stream.write(chunk))
