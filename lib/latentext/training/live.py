"""Curves for TensorBoard, written while a model trains. Outside `live_curves`, none are."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.util import find_spec
from pathlib import Path

from latentext.errors import LatentextError

FLUSH_SECONDS = 5
_FOLDER: ContextVar[Path | None] = ContextVar("curves", default=None)


def require_tensorboard() -> None:
    if not find_spec("tensorboard"):
        raise LatentextError(
            "live curves need TensorBoard; install the extra `curves`, as docs/install.md says"
        )


@contextmanager
def live_curves(folder: Path | None) -> Iterator[None]:
    if folder:
        require_tensorboard()
    token = _FOLDER.set(folder)
    try:
        yield
    finally:
        _FOLDER.reset(token)


@contextmanager
def curve_writer(first_step: int) -> Iterator[Callable[[Mapping[str, float]], None]]:
    """Takes rows of the history. What an earlier run wrote from `first_step` on is hidden."""
    if (folder := _FOLDER.get()) is None:
        yield lambda row: None
        return
    from torch.utils.tensorboard import SummaryWriter

    with SummaryWriter(str(folder), purge_step=first_step, flush_secs=FLUSH_SECONDS) as writer:

        def write(row: Mapping[str, float]) -> None:
            for name in row.keys() - {"step"}:
                writer.add_scalar(name, row[name], row["step"])

        yield write
