"""Sentence autoencoders and word aligners. docs/python.md lists the public names."""

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from latentext.errors import CutOffWarning, LatentextError

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from latentext.api.aligner import Aligner, Sentence, symmetrize
    from latentext.api.flow import Flow
    from latentext.api.model import Model
    from latentext.api.translations import filter_pairs, glossary, project, project_labels, read_pairs
    from latentext.vae.editing.attribute import Attribute

__all__ = [
    "Aligner",
    "Attribute",
    "CutOffWarning",
    "Flow",
    "LatentextError",
    "Model",
    "filter_pairs",
    "glossary",
    "load",
    "load_aligner",
    "load_flow",
    "project",
    "project_labels",
    "read_pairs",
    "symmetrize",
    "train",
    "train_aligner",
]


def load(path: str | os.PathLike[str], device: str = "auto", *, exact: bool = False) -> "Model":
    """Open a model folder or a Hugging Face Hub id (`USER/NAME[@REVISION]`), in evaluation mode.

    With `exact`, a model whose settings have `int8` stays in floating point.
    """
    from latentext.vae.description import find_model_folder

    folder = find_model_folder(os.fspath(path))  # first, so that a wrong path does not wait for torch

    from latentext.api.model import Model

    return Model(folder, device, exact)


def train(
    sentences: "str | os.PathLike[str] | Iterable[str]",
    output: str | os.PathLike[str],
    *,
    init_from: str | os.PathLike[str] | None = None,
    encoder: str | os.PathLike[str] | None = None,
    decoder: str | os.PathLike[str] | None = None,
    budget: int | None = None,
    epochs: int | None = None,
    seed: int = 0,
    settings: "Mapping[str, Any] | None" = None,
    live_curves: bool = False,
    overwrite: bool = False,
    device: str = "auto",
    **corpus: Any,
) -> "Model":
    """Train `llamavae-plus` on a file or on sentences, into the folder `output`. The same call resumes it.

    `init_from` fine-tunes a stored model. `budget` counts the sentences seen. `settings` has further keys
    of a model, and `**corpus` those of a corpus, such as `column` and `max_words`. `overwrite` replaces
    the folder's model.
    """
    from latentext.api.training_options import training_options

    choices = {"init_from": init_from, "encoder": encoder, "decoder": decoder, "settings": settings}
    numbers = {"budget": budget, "epochs": epochs, "seed": seed}
    options = training_options(
        output,
        {**choices, **numbers, "live_curves": live_curves, "overwrite": overwrite, "device": device},
        corpus,
    )

    from latentext.api import training

    return training.train(sentences, options)


def load_flow(path: str | os.PathLike[str], device: str = "auto") -> "Flow":
    """Open a flow's folder. Its autoencoder, which runs on `device`, is found from there."""
    from latentext.flow.description import find_flow

    folder, _ = find_flow(os.fspath(path))

    from latentext.api.flow import Flow

    return Flow(folder, device)


def load_aligner(path: str | os.PathLike[str], pair: str | None = None, device: str = "auto") -> "Aligner":
    """Open an aligner's folder. `pair` chooses the language of an EmbedAlign that knows several."""
    from latentext.api.aligner import Aligner

    return Aligner._open(Path(path), pair, None, device)


def train_aligner(
    pairs: "Iterable[tuple[Sentence, Sentence]]",
    model: str = "auto",
    encoder: str | None = None,
    device: str = "auto",
    tune: int = 0,
    *,
    raw: bool = False,
) -> "Aligner":
    """Train an aligner in both directions. A sentence is tokenised text, a list of words, or `raw` text.

    `auto` chooses the model for these pairs. `labse` and `bert` need no pairs. `encoder` replaces a model's
    own, and `tune` fine-tunes it on its aligner's confident links in so many of the pairs.
    """
    from latentext.api.aligner import Aligner, alignable_text, word_pairs

    text = alignable_text(word_pairs(pairs, raw))
    return Aligner._train(model, text, "union", True, None, device, encoder, tune)


def __getattr__(name: str) -> Any:
    homes: dict[str, tuple[str, ...]] = {
        "model": ("Model", "Attribute"),
        "flow": ("Flow",),
        "aligner": ("Aligner", "symmetrize"),
    }
    homes["translations"] = ("filter_pairs", "glossary", "project", "project_labels", "read_pairs")
    for module, names in homes.items():
        if name in names:
            return getattr(import_module(f"latentext.api.{module}"), name)
    raise AttributeError(f"module 'latentext' has no attribute '{name}'")
