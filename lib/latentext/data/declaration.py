"""What a dataset is: its files, where they come from, and on what terms."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Download:
    url: str
    """An HTTP(S) address, or `pypi:NAME-VERSION.tar.gz` for a file on the user's package index."""
    sha256: str | None = None
    """Without it, the first download's hash is recorded and later downloads must match that."""
    inside: str | None = None
    """For a zip or tar archive, the folder in it that holds the files ("" for its top). May hold `*`, and
    "**" takes the files by their names from wherever they are."""
    into: str = ""
    """The subfolder of the dataset that the file, or the contents of `inside`, go to."""
    name: str | None = None
    """What to call a single file, if not as its address does."""
    content_sha256: str | None = None
    """The `content_digest` of the files taken from an archive whose own bytes vary, as GitHub's do."""


@dataclass(frozen=True)
class Dataset:
    name: str
    description: str
    """Short enough for a table row. A stand-in says here what it stands in for."""
    folder: str
    """Its place under the local data folder."""
    files: tuple[str, ...]
    """Paths under `folder`, which may hold `*`. A copy in which one matches nothing is partial."""
    licence: str
    credit: str
    sources: tuple[tuple[Download, ...], ...] = ()
    """Alternatives, tried in order; each lists the downloads that make up the set. Empty if local only."""
    expected_bytes: int = 0
    """A lower bound on the files' total size. Below it a local copy is partial and a download is refused."""
    homepage: str = ""
    """Where a person can get the set by hand."""
