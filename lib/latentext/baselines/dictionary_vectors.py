"""Three kinds of word vector for a dictionary that has none, in the manner of CODWOE's."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

from latentext.baselines.word_vectors import train_word_vectors
from latentext.data.build.wordnet_dictionary import Selection
from latentext.data.dictionary import Dictionary
from latentext.data.readers.word_vectors import load_word_vectors
from latentext.runtime.progress import progress
from latentext.storage.backbones import SAFE_LOADING, Backbone, loading
from latentext.training.batches import equal_length_batches

SIZE = 256
SKIP_GRAM_EPOCHS = 5
CONTEXTS = 2
CONTEXT_WORDS = 5
"""Shorter contexts come last; otherwise the shortest, which cost least, come first."""


def with_vectors(
    selection: Selection,
    kinds: Sequence[str],
    context_model: Backbone | None,
    seed: int,
    device: torch.device,
) -> Dictionary:
    words = [str(entry.word) for entry in selection.entries]
    distinct, first, rows = np.unique(words, return_index=True, return_inverse=True)
    train = np.array([selection.entries[row].split == "train" for row in first])
    vectors, sources = {}, {}
    for kind in kinds:
        if kind == "sgns":
            found = _skip_gram(distinct.tolist(), selection.text, seed)
            sources[kind] = "skip-gram, trained on WordNet's other synsets"
        elif kind == "char":
            grams = (
                TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 4))
                .fit(distinct[train])
                .transform(distinct)
            )
            found = _reduced(TruncatedSVD, grams, train, seed)
            sources[kind] = "SVD of character n-grams"
        else:
            assert context_model is not None
            found = _reduced(
                PCA, _in_context(distinct.tolist(), selection.text, context_model, device), train, seed
            )
            sources[kind] = f"{context_model.name} in {CONTEXTS} contexts, by PCA (stand-in for ELECTRA)"
        vectors[kind] = (found / np.sqrt(np.square(found[train]).mean()))[rows].astype(np.float32)
    source = "WordNet 3.0 words and definitions (stand-in for CODWOE)"
    return Dictionary(source, selection.entries, vectors, sources, selection.dropped)


def _reduced(method: type, vectors: np.ndarray, train: np.ndarray, seed: int) -> np.ndarray:
    size = min(SIZE, vectors.shape[1], int(train.sum()))
    return method(size, random_state=seed).fit(vectors[train]).transform(vectors)


def _skip_gram(words: list[str], text: Sequence[str], seed: int) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        train_word_vectors(text, Path(folder, "vectors.bin"), "word2vec", SIZE, SKIP_GRAM_EPOCHS, seed)
        return load_word_vectors(Path(folder, "vectors.bin"))[words]


@torch.no_grad()
def _in_context(
    words: list[str], text: Sequence[str], backbone: Backbone, device: torch.device
) -> np.ndarray:
    """The mean state of a word's pieces in the model's lower half, where most of a word's own meaning is."""
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    from latentext.runtime.products import for_inference

    rows, counts = {word: row for row, word in enumerate(words)}, np.zeros(len(words), int)
    spans = defaultdict(list)
    for line in sorted(dict.fromkeys(text), key=lambda line: (len(line.split()) < CONTEXT_WORDS, len(line))):
        for match in re.finditer(r"\w+", line):
            if (row := rows.get(match[0].lower())) is not None and counts[row] < CONTEXTS:
                counts[row] += 1
                spans[line].append((row, *match.span()))
    with loading(backbone) as folder:
        tokenizer, config = AutoTokenizer.from_pretrained(folder), AutoConfig.from_pretrained(folder)
        config.num_hidden_layers = max(config.num_hidden_layers // 2, 1)
        model = AutoModel.from_pretrained(folder, config=config, dtype=torch.float32, **SAFE_LOADING)
    model, lines = for_inference(model.to(device).eval()), list(spans)
    encoded = tokenizer(lines, return_offsets_mapping=True)
    totals = np.zeros((len(words), config.hidden_size))
    for batch in progress(equal_length_batches(list(map(len, encoded["input_ids"])), 64), "contexts"):
        tokens = torch.tensor([encoded["input_ids"][each] for each in batch], device=device)
        states = torch.stack(model(tokens, output_hidden_states=True).hidden_states).mean(dim=0).cpu().numpy()
        for each, state in zip(batch, states, strict=True):
            starts, ends = np.array(encoded["offset_mapping"][each]).T
            for row, start, end in spans[lines[each]]:
                totals[row] += state[(starts < end) & (ends > start)].mean(axis=0)
    return totals / counts[:, None]
