"""The files that commands write. None replaces another without --overwrite."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.errors import LatentextError
from latentext.storage.files import atomic_path, require_room

Overwrite = Annotated[bool, Option("--overwrite", help="Replace an output that exists.")]


def check_output(path: Path, overwrite: bool, inputs: Sequence[str | Path | None] = ()) -> None:
    """Before the work, so that none is lost."""
    if path.is_dir() or any(path.resolve() == Path(each).resolve() for each in inputs if each):
        raise LatentextError(f"{path} is a folder or the input; name another file")
    _require_free(path, overwrite)
    require_room(path)


@contextmanager
def output_path(path: Path, overwrite: bool) -> Iterator[Path]:
    """As `atomic_path`. Another command may have written `path` since `check_output`."""
    with atomic_path(path) as temporary:
        yield temporary
        _require_free(path, overwrite)


def _require_free(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise LatentextError(f"{path} exists; name another file, or replace it with --overwrite")
