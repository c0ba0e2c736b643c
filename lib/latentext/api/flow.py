"""What `latentext.load_flow` returns."""

import threading
from collections.abc import Iterable, Iterator
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from latentext.api.inputs import Texts, checked_sentences
from latentext.api.model import Model
from latentext.api.streaming import refuse_non_finite
from latentext.data.readers.sentences import clean
from latentext.errors import LatentextError
from latentext.flow.folder import ROWS_AT_ONCE, TrainedFlow
from latentext.metrics.codwoe import unit_rows
from latentext.storage.schema import suggestion
from latentext.vae.options import DecodingOptions


class Flow:
    """From words to definitions and back. One input gives one result, and a list a list."""

    def __init__(self, folder: Path, device: str = "auto") -> None:
        self._flow, self._device = TrainedFlow(Path(folder)), device
        self.words: list[str] = self._flow.description.words
        self.word_size: int = self._flow.description.word_size
        self._rows = {word.casefold(): row for row, word in enumerate(self.words)}
        self._rows |= {word: row for row, word in enumerate(self.words)}
        self._loading = threading.Lock()
        self._loaded: Model | None = None

    @property
    def _model(self) -> Model:
        """Loaded late, so that a wrong word or vector does not wait for it."""
        with self._loading:
            self._loaded = self._loaded or Model(self._flow.autoencoder_folder(), self._device)
        return self._loaded

    def define(self, words: str | Iterable[str], **decoding: Any) -> Any:
        """A definition for each of the dictionary's words."""
        rows = self._row(words) if isinstance(words, str) else [self._row(word) for word in words]
        return self.define_vectors(self._flow.word_vectors[rows], **decoding)

    def define_vectors(self, vectors: ArrayLike, **decoding: Any) -> Any:
        """A definition for each word vector, which must be of the kind that the flow was trained on.

        Zeros, which `vectors` gives for a blank definition, stay blank.
        """
        try:
            points = np.asarray(vectors, dtype=np.float32)
        except (ValueError, TypeError):
            raise LatentextError("word vectors are arrays of numbers; `define` takes words") from None
        if points.ndim not in (1, 2) or points.shape[-1] != self.word_size:
            raise LatentextError(
                f"vectors of shape {points.shape} do not fit; this flow's have {self.word_size} numbers"
            )
        definitions = list(self._definitions(np.atleast_2d(points), decoding))
        return definitions if points.ndim == 2 else definitions[0]

    def _definitions(self, vectors: np.ndarray, decoding: dict[str, Any]) -> Iterator[str]:
        """A part at a time, because `vectors` may be a file that is larger than memory."""
        options = DecodingOptions.parse(decoding, "decoding")
        refuse_non_finite(vectors, "word vector")
        for number, start in enumerate(range(0, len(vectors), ROWS_AT_ONCE)):
            part = vectors[start:][:ROWS_AT_ONCE].astype(np.float32)
            filled = np.count_nonzero(part, axis=1) > 0
            latents = self._flow.latents_of(part[filled])
            texts = iter(self._model.decode(latents, **decoding | {"seed": options.seed + number}))
            yield from (next(texts) if is_filled else "" for is_filled in filled)

    def vectors(self, definitions: Texts) -> np.ndarray:
        """The word vector that each definition predicts; zeros for a blank one."""
        given = definitions if isinstance(definitions, str) else checked_sentences(definitions)
        latents = self._model.encode(given)
        vectors = self._flow.words_of(np.atleast_2d(latents))
        vectors[[not clean(text) for text in ([given] if isinstance(given, str) else given)]] = 0
        return vectors if latents.ndim == 2 else vectors[0]

    def lookup(self, definitions: Texts, count: int = 10) -> Any:
        """The nearest words to each definition, as (word, cosine), best first. A blank one has none."""
        if not isinstance(count, Integral) or count < 1:
            raise LatentextError(f"lookup: count is {count!r:.40}; give a whole number from 1")
        self._need_words()
        if isinstance(definitions, str) and not clean(definitions):
            raise LatentextError("the definition is empty; give some words")
        vectors, candidates = self.vectors(definitions), unit_rows(self._flow.word_vectors)
        found = []
        for vector in unit_rows(np.atleast_2d(vectors)):
            cosines = candidates @ vector
            rows = np.argsort(-cosines)[: count if vector.any() else 0]
            found.append([(self.words[row], float(cosines[row])) for row in rows])
        return found if vectors.ndim == 2 else found[0]

    def _row(self, word: str) -> int:
        self._need_words()
        if not isinstance(word, str):
            raise LatentextError(f"{word!r:.40} is not a word; `define_vectors` takes vectors")
        row = self._rows.get(clean(word), self._rows.get(clean(word).casefold()))
        if row is None:
            hint = suggestion(word, self.words)
            hint = (
                hint if hint.startswith("did") else f"try one such as '{self.words[0]}', or give its vector"
            )
            raise LatentextError(f"{word!r:.40} is not among this flow's {len(self.words):,} words; {hint}")
        return row

    def _need_words(self) -> None:
        if not self.words:
            raise LatentextError("this flow's dictionary names no words; work with vectors instead")
