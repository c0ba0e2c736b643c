"""The store keeps every finished model and score, so that Snakemake and DVC may delete outputs as they like.

An entry is a folder, `store/OUTPUT/KEY/`, with a job's files and their stamp. A model in it opens like any
other. Files that no stamp describes are kept without one, and never come back by themselves.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from latentext.storage.files import atomic_path
from latentext.storage.stamps import STORE, SUFFIX, Hashes, Stamp, stamp_path

_KEY = "[0-9a-f]" * 12
_WORTH_LINKING = 2**24  # bytes; a smaller file is copied, so that an edit in its place cannot reach the store


class Entry(NamedTuple):
    folder: Path
    stamp: Stamp | None

    def file(self, name: str) -> Path:
        return self.folder / Path(name).name

    def is_whole(self, hashes: Hashes) -> bool:
        stamped = self.stamp.outputs if self.stamp else {}
        return bool(stamped) and all(hashes.of(self.file(name)) == then for name, then in stamped.items())

    def copy_to(self, files: Iterable[Path]) -> None:
        assert self.stamp
        for name, file in reversed(list(zip(self.stamp.outputs, files, strict=True))):  # the description last
            _duplicate(self.file(name), file)


def entries(results: Path, output: str = "**/*.*") -> Iterator[Entry]:
    """For the jobs whose first output matches this pattern."""
    for folder in sorted((results / STORE).glob(f"{output}/{_KEY}/")):
        yield Entry(folder, next(map(Stamp.read, folder.glob(f"[!.]*{SUFFIX}")), None))


def entry_of(results: Path, stamp: Stamp) -> Entry:
    key = stamp.model_dump_json(include={"settings", "inputs", "own_files", "computation", "outputs"})
    return Entry(results / STORE / stamp.output / _short(key), stamp)


def keep(results: Path, stamp: Stamp, hashes: Hashes) -> bool:
    """Add the outputs that a stamp describes. False if the files in their place are others."""
    if any(hashes.of(results / name) != then for name, then in stamp.outputs.items()):
        return False
    entry = entry_of(results, stamp)
    for name, then in stamp.outputs.items():
        if hashes.of(entry.file(name)) != then:
            _duplicate(results / name, entry.file(name))
    stamp.write(stamp_path(entry.file(stamp.output)))
    return True


def keep_unstamped(results: Path, names: list[str], hashes: Hashes) -> Path:
    """A model that is damaged, or that someone has put in an output's place."""
    present = {name: content for name in names if (content := hashes.of(results / name))}
    entry = Entry(results / STORE / names[0] / _short(repr(present)), None)
    for name in present:
        _duplicate(results / name, entry.file(name))
    return entry.folder


def superseded(top: Path) -> Iterator[tuple[Entry, Path]]:
    """The entries that are not in place, each with its output's path. Those of presets' folders too."""
    for results in sorted({store.parent for store in top.rglob(f"{STORE}/")}):
        for entry in entries(results):
            output = results / entry.folder.parent.relative_to(results / STORE)
            current = Stamp.read(stamp_path(output)) if output.exists() else None
            if not current or entry_of(results, current).folder != entry.folder:
                yield entry, output


def remove(entry: Entry) -> None:
    shutil.rmtree(entry.folder)
    with suppress(OSError):  # others lie beside it
        os.removedirs(entry.folder.parent)


def _short(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _duplicate(source: Path, target: Path) -> None:
    """Every writer replaces its files and none rewrites them, so two names can share a large one."""
    if target.exists() and target.samefile(source):
        return
    with atomic_path(target) as temporary:
        if source.stat().st_size >= _WORTH_LINKING:
            with suppress(OSError):  # a file system without hard links
                os.link(source, temporary)
        if not temporary.exists():
            shutil.copyfile(source, temporary)
