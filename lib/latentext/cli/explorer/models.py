"""The models that the explorer offers. The page can name these and no other path."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from latentext import load, load_flow
from latentext.data.build.sentence_filter import read_sentences
from latentext.data.settings import CorpusSettings
from latentext.errors import LatentextError
from latentext.report.tables.models import OURS
from latentext.storage.folder import FLOW
from latentext.storage.stamps import STORE
from latentext.vae.description import DESCRIPTION_FILE, WEIGHTS_FILE, find_model_folder

if TYPE_CHECKING:
    from latentext.api.flow import Flow
    from latentext.api.model import Model

MAP_SENTENCES = 300
OPEN_MODELS = 2


class OfferedModels:
    def __init__(self, places: Sequence[str], sentences: str | None, device: str) -> None:
        found = {name: folder for place in places for name, folder in _models_in(place).items()}
        self.folders = dict(
            sorted(
                found.items(),
                key=lambda item: (
                    "flows" in item[1].parts,
                    OURS not in item[0],
                    "llamavae" not in item[0],
                    item[0],
                ),
            )
        )
        flows = (
            path.parent
            for place in places
            for path in _current(Path(place).expanduser(), FLOW.description_file)
        )
        self.flow_folders = {
            str(folder): folder for folder in sorted(flows, key=lambda path: (path.name, path))
        }
        self.flow = lru_cache(1)(self._open_flow)
        self.sentences = _first_sentences(sentences) if sentences else None
        self.device = device
        self.model = lru_cache(OPEN_MODELS)(self._open)
        self.background = lru_cache(OPEN_MODELS)(self._background)

    def label(self, name: str) -> str:
        return (
            _labels(list(self.folders)) if name in self.folders else _labels(list(self.flow_folders))
        ).get(name, name)

    def _open(self, name: str) -> "Model":
        if name not in self.folders:
            raise LatentextError("choose a model from the list")
        return load(self.folders[name], self.device)

    def _open_flow(self, name: str) -> "Flow":
        if name not in self.flow_folders:
            raise LatentextError("choose a flow from the list")
        return load_flow(self.flow_folders[name], self.device)

    def _background(self, name: str) -> tuple[list[str], np.ndarray]:
        """Sentences to draw on the map, and their vectors."""
        model, folder = self.model(name), self.folders[name].absolute()
        test_split = folder.parent.parent.parent / "corpora" / folder.parent.name / "test.txt"
        if self.sentences is None and not test_split.is_file():
            raise LatentextError("this model's corpus is not beside it; restart with --sentences FILE")
        sentences = self.sentences or _first_sentences(str(test_split))
        return sentences, model.encode(sentences)


def _labels(names: list[str]) -> dict[str, str]:
    """Each folder's own name, and then only those above it that not all share."""
    parts = {name: Path(name).absolute().parts for name in names}
    shared = set.intersection(*map(set, parts.values())) if parts else set()
    short = {
        name: " · ".join([own[-1], *(part for part in reversed(own[:-1]) if part not in shared)])
        for name, own in parts.items()
    }
    return short if len(set(short.values())) == len(short) else dict(zip(names, names, strict=True))


def _models_in(place: str) -> dict[str, Path]:
    root = Path(place).expanduser()
    if not root.is_dir() or (root / DESCRIPTION_FILE).exists():
        return {place: find_model_folder(place)}
    folders = [
        path.parent for path in _current(root, DESCRIPTION_FILE) if path.with_name(WEIGHTS_FILE).exists()
    ]
    if not folders:
        raise LatentextError(f"there is no model under {root}; train one, or name a model folder")
    return {str(folder): folder for folder in folders}


def _first_sentences(file: str) -> list[str]:
    sentences = list(islice(read_sentences(file, CorpusSettings(path=file))[0], MAP_SENTENCES))
    if not sentences:
        raise LatentextError(f"{file} has no sentences for the map; name another file")
    return sentences


def _current(root: Path, name: str) -> list[Path]:
    """A model in the store is offered only if it is asked for."""
    return [path for path in root.rglob(name) if STORE not in path.relative_to(root).parts]
