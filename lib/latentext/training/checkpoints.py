"""Where an interrupted job finds its state again. A trainer without a store around it keeps none."""

import json
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from latentext.errors import LatentextError
from latentext.runtime.signals import stopping_signals
from latentext.storage.files import atomic_path

FORMAT_VERSION = 1
_RECORD = "record.json"


class State(NamedTuple):
    arrays: Mapping[str, np.ndarray]
    record: dict[str, Any]
    """Anything that JSON holds."""


@dataclass
class Store:
    """One job's checkpoints, numbered in the order in which its trainings start."""

    folder: Path
    key: str
    """A digest of the job's settings, code and data."""
    seconds: float
    writes: bool = True
    """Of several processes that train together, one writes."""
    trainings: int = 0
    stopped_by: int | None = None
    """The signal, if one came."""


_STORE: ContextVar[Store | None] = ContextVar("store", default=None)


@contextmanager
def resumable(store: Store, tidy: bool = True) -> Iterator[None]:
    """Trainings inside this block resume and checkpoint. With `tidy`, their files go once it succeeds."""
    token = _STORE.set(store)
    try:
        yield
    finally:
        _STORE.reset(token)
    if tidy and store.writes:
        shutil.rmtree(store.folder, ignore_errors=True)


class Checkpoint:
    """One training's. As a context, it puts a signal to stop off until the next `after_step`."""

    def __init__(self, label: str) -> None:
        self.store, self.label, self.terminated, self.saved_at = _STORE.get(), label, False, time.monotonic()
        self.path = None
        if self.store:
            self.store.trainings += 1
            self.path = self.store.folder / f"{self.store.trainings}-{self.store.key[:16]}.safetensors"

    def __enter__(self) -> "Checkpoint":
        self.handles = bool(self.store) and threading.current_thread() is threading.main_thread()
        if self.handles:
            self.earlier = {number: signal.signal(number, self._note) for number in stopping_signals()}
        return self

    def _note(self, number: int, _: Any) -> None:
        if self.terminated and number == signal.SIGINT:
            raise KeyboardInterrupt  # a second Ctrl-C does not wait
        self.terminated = True
        if self.store:
            self.store.stopped_by = number

    def __exit__(self, failure: type[BaseException] | None, *_: Any) -> None:
        for number, handler in self.earlier.items() if self.handles else ():
            signal.signal(number, handler)
        if self.terminated and failure is None:
            sys.exit(128 + signal.SIGTERM)

    def load(self) -> State | None:
        from safetensors import SafetensorError, safe_open

        if not (self.store and self.path):
            return None
        if not self.path.exists():
            if any(self.store.folder.glob(f"{self.store.trainings}-*")):
                self._say("its checkpoint is from other settings, code or data, so it starts afresh")
            return None
        try:
            with safe_open(self.path, "np") as stored:
                if stored.metadata() != self._metadata():
                    self._say(f"{self.path} is in another format, so it starts afresh")
                    return None
                arrays = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
        except SafetensorError:
            self._say(f"{self.path} is damaged, so it starts afresh")
            return None
        self._say(f"resuming from {self.path}")
        return State(arrays, json.loads(arrays.pop(_RECORD).tobytes()))

    def after_step(self, state: Callable[[], State], terminated: bool | None = None) -> None:
        """Save when it is time. `terminated` is the verdict of all processes, which stop together."""
        stop = self.terminated if terminated is None else terminated
        if self.store and self.path and (stop or time.monotonic() - self.saved_at >= self.store.seconds):
            saved = self._save(self.path, state)
            self.saved_at = time.monotonic()
            if stop:
                if saved:
                    self._say("stopped by a signal; the same command resumes it")
                sys.exit(128 + signal.SIGTERM)

    def keep_diverged(self, state: Callable[[], State]) -> Path | None:
        """Beside the checkpoint, so that the next try does not overwrite it."""
        path = self.path and self.path.with_name("last-good.safetensors")
        return path if path and self._save(path, state) else None

    def _metadata(self) -> dict[str, str]:
        return {"format_version": str(FORMAT_VERSION), "key": self.store.key if self.store else ""}

    def _save(self, path: Path, state: Callable[[], State]) -> bool:
        from safetensors import SafetensorError
        from safetensors.numpy import save_file

        if not (self.store and self.store.writes):
            return False
        arrays, record = state()
        tensors = {name: np.require(array, requirements="C") for name, array in arrays.items()}
        tensors[_RECORD] = np.frombuffer(json.dumps(record).encode(), np.uint8)
        try:
            for leftover in path.parent.glob(".*"):  # from a process that was killed while writing
                leftover.unlink()
            with atomic_path(path) as temporary:
                save_file(tensors, temporary, self._metadata())
        except (OSError, SafetensorError, LatentextError) as error:
            self._say(f"warning: a checkpoint could not be written ({error}); any earlier checkpoint stays")
            return False
        return True

    def _say(self, message: str) -> None:
        if self.store and self.store.writes:
            print(f"{self.label}: {message}", file=sys.stderr, flush=True)
