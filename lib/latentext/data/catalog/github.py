"""Sources on GitHub, pinned by commit and checksum. A repository is written OWNER/NAME/COMMIT."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from latentext.data.declaration import Download

RAW = "https://raw.githubusercontent.com"


def github_files(place: str, folder: str, files: Iterable[str]) -> tuple[Download, ...]:
    """The files under `place`, a folder in a repository, of the dataset whose local place is `folder`."""
    return tuple(
        Download(f"{RAW}/{place}/{file}", _checksums()[f"{folder}/{file}"], into=file.rpartition("/")[0])
        for file in files
    )


def github_archive(repository: str, inside: str, content_sha256: str) -> tuple[Download]:
    """For a set of many files: the whole repository in one request."""
    name, _, commit = repository.rpartition("/")
    url = f"https://github.com/{name}/archive/{commit}.tar.gz"
    return (Download(url, inside=f"*/{inside}", content_sha256=content_sha256),)


@cache
def _checksums() -> dict[str, str]:
    """In the format of `sha256sum`, by path under the local data folder."""
    lines = Path(__file__).with_name("checksums.txt").read_text(encoding="utf-8").splitlines()
    return {path: digest for digest, path in map(str.split, lines)}
