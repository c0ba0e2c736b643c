"""The sentence vectors of a table's row. A model is loaded only for sentences that the cache lacks."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import torch

from latentext.baselines.sentences.cache import Encoded, VectorCache
from latentext.baselines.sentences.pretrained import TokenStates, features, pooled
from latentext.baselines.word_vectors import MeanOfWords
from latentext.data.readers.word_vectors import load_word_vectors
from latentext.data.store import DatasetFiles
from latentext.evaluation.own_answers import one_each
from latentext.evaluation.spaces.rows import Row, Source
from latentext.runtime.installation import source_digest
from latentext.runtime.own_code import own_definition
from latentext.runtime.products import for_inference
from latentext.storage.backbones import Backbone
from latentext.storage.files import sha256
from latentext.vae.description import read_description
from latentext.vae.encoders import SentenceTransformerEncoder
from latentext.vae.folder import EncodingHalf, read_for_encoding
from latentext.vae.network import Network
from latentext.vae.readability import refuse_unreadable_corpus


class RowEncoder:
    def __init__(self, row: Row, cache_folder: Path, device: torch.device) -> None:
        self.row, self.device, source = row, device, row.source
        if row.autoencoder and read_description(Path(row.autoencoder).parent).blueprint.without_prompt:
            source = Source(kind="autoencoder", file=row.autoencoder)  # the shared vectors have the prompt
        code = source_digest("api", "cli", "experiment", "report")
        key = hashlib.sha256(repr((source.kind, _content(source), device.type, code)).encode()).hexdigest()[
            :24
        ]
        self.cache = VectorCache(cache_folder, key, lambda texts: _open(source, device)(texts), row.name)

    def __call__(self, texts: Sequence[str]) -> Encoded:
        vectors, cut = self.cache(texts)
        if self.row.pooling:
            vectors = pooled(vectors, self.row.pooling)
        if self.row.autoencoder:
            network = _network(self.row.autoencoder, self.device)
            with torch.no_grad():
                vectors = (
                    network.posterior(texts, torch.tensor(vectors, device=self.device)).mean.cpu().numpy()
                )
        return Encoded(vectors, cut)


@cache
def _content(source: Source) -> str:
    """Backbones' records and model.json hold their weights' revision or hash."""
    if source.kind == "vector-dataset":
        return repr(DatasetFiles.read(Path(source.file)).hashes)
    return sha256(Path(source.file))


@lru_cache(maxsize=1)
def _network(description: str, device: torch.device) -> Network | EncodingHalf:
    return read_for_encoding(Path(description).parent, device)


@lru_cache(maxsize=1)
def _open(source: Source, device: torch.device) -> Callable[[list[str]], Encoded]:
    path = Path(source.file)
    if source.kind == "own":
        own = own_definition(path, "encode")
        return lambda texts: Encoded(
            one_each(own(texts), texts, 2, f"{path}: `encode`").astype(np.float32),
            np.zeros(len(texts), dtype=bool),
        )
    if source.kind.startswith("vector"):
        path = path if source.kind == "vector-file" else DatasetFiles.read(path).paths("*")[0]
        words = MeanOfWords(load_word_vectors(path))
        return lambda texts: Encoded(words.encode(texts), np.zeros(len(texts), dtype=bool))
    if source.kind == "autoencoder":
        encoder = _network(source.file, device).encoder
    else:
        build = TokenStates if source.kind == "token-states" else SentenceTransformerEncoder
        encoder = build(Backbone.read(path)).to(device).eval()
    for_inference(encoder)

    def encode(texts: list[str]) -> Encoded:
        refuse_unreadable_corpus(encoder, texts, source.file)
        return features(encoder, texts)

    return encode
