"""gensim's training, one epoch at a time so that it can be resumed."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from latentext.runtime.progress import progress
from latentext.training.checkpoints import Checkpoint, State


def train_gensim(model: Any, sentences: Iterable[Sequence[Any]], label: str) -> None:
    """`model` is a Word2Vec or FastText without a corpus. It has one worker, or timing would matter."""
    model.build_vocab(sentences)
    names = ("vectors_vocab", "vectors_ngrams") if hasattr(model.wv, "vectors_ngrams") else ("vectors",)
    arrays = {"contexts": model.syn1neg} | {name: getattr(model.wv, name) for name in names}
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
    if "vectors_ngrams" in arrays:
        model.wv.adjust_vectors()
