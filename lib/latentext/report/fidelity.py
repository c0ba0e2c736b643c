"""How near a row is to its source's own experiment, from settings and counts."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, get_args

from latentext.align.settings import EmbedAlignSettings
from latentext.data.catalog.corpora import CORPORA
from latentext.report.published import published
from latentext.storage.backbones import split_revision
from latentext.vae.settings import LlamaVaeSettings, LstmSettings, ModelSettings

Level = Literal["as published", "scaled down", "another method"]
LEVELS: tuple[Level, ...] = get_args(Level)
AS_PUBLISHED, SCALED_DOWN, ANOTHER_METHOD = LEVELS

BACKBONES = {
    "llamavae": ("LlaMaVAE", "sentence-t5-base", "llama-7b"),
    "optimus": ("Optimus", "bert-base-cased", "gpt2"),
}
EPOCHS = 30
LEAST_SHARE = 0.7
"""Of a published corpus's size. The paper's own sentence lists cannot be had, so none matches exactly."""
SLIDES_EPOCHS = {False: 30, True: 10}
"""By whether the model has a sentence latent."""


class Departure(NamedTuple):
    level: Level
    text: str


def with_departures(row: Mapping[str, Any], departures: Iterable[Iterable[str]] = ()) -> dict[str, Any]:
    """The row, with these added to its `fidelity` and `differences`."""
    levels, texts = [row.get("fidelity") or AS_PUBLISHED], differences_of([row])
    for level, text in departures:
        levels.append(level)
        texts.append(text)
    differences = "; ".join(dict.fromkeys(filter(None, texts)))
    return {**row, "fidelity": max(levels, key=LEVELS.index), "differences": differences}


def differences_of(rows: Iterable[Mapping[str, Any]], column: str = "differences") -> list[str]:
    """Each of those that the rows list, once."""
    texts = (text for row in rows for text in (row.get(column) or "").split("; "))
    return list(dict.fromkeys(filter(None, texts)))


def scaled_down(**texts_if: Any) -> list[Departure]:
    """One for each argument that is a text. The names only label them for the reader."""
    return [Departure(SCALED_DOWN, text) for text in texts_if.values() if text]


def short_name(backbone: str) -> str:
    return split_revision(backbone)[0].rstrip("/").rpartition("/")[2]


def of_autoencoder(
    settings: ModelSettings, corpus: Mapping[str, Any] | None, passes: float
) -> list[Departure]:
    """`corpus` is its corpus.json, which the model went through so many times."""
    found = scaled_down(budget=passes < 0.99 * EPOCHS and f"under {EPOCHS} epochs") + _of_corpus(corpus)
    if isinstance(settings, LstmSettings):
        return found + scaled_down(recipe=settings.departures() and "smaller or retuned LSTMs")
    title, *names = BACKBONES[settings.kind]
    for role, wanted in zip(("encoder", "decoder"), names, strict=True):
        given = short_name(getattr(settings, role))
        found += scaled_down(backbone=given.lower() != wanted and f"{title}'s {role} is {given}")
    if isinstance(settings, LlamaVaeSettings):
        if settings.meaning_size < settings.latent_size:
            found.append(Departure(ANOTHER_METHOD, "z also codes the words"))
        if settings.residual_scale or settings.adapter_size or settings.injected_layers:
            found.append(Departure(ANOTHER_METHOD, "z is not one memory slot in each layer"))
    return found + scaled_down(recipe=settings.departures() and "shortcuts in training")


def _of_corpus(corpus: Mapping[str, Any] | None) -> list[Departure]:
    name = corpus and corpus["dataset"] and CORPORA[corpus["dataset"]].paper_name
    if not (corpus and name):
        return scaled_down(data="other training text")
    size = next(row["sentences"] for row in published("table1") if row["corpus"] == name)
    smaller = corpus["partial"] or corpus["sentences"] < LEAST_SHARE * size
    return scaled_down(data=smaller and f"a part of {name}")


def of_embedalign(settings: EmbedAlignSettings) -> list[Departure]:
    other = {
        "each word is read alone": settings.inference == "bow",
        "a pretrained encoder": settings.inference == "pretrained",
        "links need a threshold": settings.link_threshold > 0,
        "an HMM prior": settings.prior == "hmm",
    }
    epochs, training = SLIDES_EPOCHS[settings.sentence_latent], settings.training
    shorter = training.sentences or (training.epochs or 0) < epochs
    return [Departure(ANOTHER_METHOD, text) for text, differs in other.items() if differs] + scaled_down(
        budget=shorter and "fewer epochs", recipe=settings.departures() and "shortcuts in training"
    )
