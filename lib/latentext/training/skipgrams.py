"""gensim's training, one epoch at a time so that it can be resumed."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from latentext.runtime.progress import progress
from latentext.training.checkpoints import Checkpoint, State


def train_gensim(model: Any, sentences: Iterable[Sequence[Any]], label: str) -> None:
    """`model` is a Word2Vec or FastText without a corpus. It has one worker, or timing would matter."""
    from gensim.models import FastText  # late, because gensim is slow to import

    model.build_vocab(sentences)
    vectors, arrays = model.wv, {"contexts": model.syn1neg}
    if isinstance(model, FastText):
        arrays |= {"vectors_vocab": vectors.vectors_vocab, "vectors_ngrams": vectors.vectors_ngrams}
    else:
        arrays |= {"vectors": vectors.vectors}
    epochs, rates = model.epochs, np.linspace(model.alpha, model.min_alpha, model.epochs + 1).tolist()
    with Checkpoint(label) as checkpoint:
        done = 0
        if stored := checkpoint.load():
            for name, array in arrays.items():
                array[:] = stored.arrays[name]
            done = stored.record["epochs"]
            model.random.set_state(("MT19937", stored.arrays["random"], stored.record["position"]))
        for epoch in progress(range(done, epochs), label, unit="epoch"):
            schedule = {"start_alpha": rates[epoch], "end_alpha": rates[epoch + 1]}
            model.train(sentences, total_examples=model.corpus_count, epochs=1, **schedule)
            _, keys, position, *_ = model.random.get_state()
            checkpoint.after_step(
                partial(State, arrays | {"random": keys}, {"epochs": epoch + 1, "position": position})
            )
    if isinstance(model, FastText):
        vectors.adjust_vectors()
