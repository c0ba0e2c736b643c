"""`paraphrase`: of the writer's drafts that keep a sentence's names and numbers, the nearest in meaning."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from latentext.vae.editing.changes import Edited, Rewrite, by_sentence, differences, facts, words
from latentext.vae.editing.writer import Writer

DRAFTS = 8
_NEGATION = re.compile(r"(?i)\b(no|not|never|cannot)\b|n['’]t\b")
PAIRS = (
    ("The shop closes at 6 on Fridays.", "On Fridays the store shuts at 6."),
    ("I can't find my keys anywhere.", "My keys are nowhere to be found."),
    ("a tool for making holes in wood", "an implement that is used to bore through timber"),
    ("Maria bought two tickets, as they were cheap.", "Since they cost little, Maria purchased two tickets."),
    ("Could you tell me how old he is?", "Do you happen to know his age?"),
    ("It rained hard, so we stayed at home.", "We did not go out, because the rain was heavy."),
)


def paraphrase(writer: Writer, texts: Sequence[str], seed: int) -> list[Edited]:
    """Every sentence has the same random numbers, so its place in a file does not matter."""
    prompt = writer.prompt(PAIRS)
    noise = np.random.default_rng(seed).normal(scale=0.5, size=(DRAFTS, len(writer.pieces)))

    def rewords(text: str, draft: str) -> bool:
        """A change of one word is too often one of tense or person."""
        old, new = (sorted(filter(None, facts(each, writer.is_common))) for each in (text, draft))
        is_faithful = old == new and bool(_NEGATION.search(text)) == bool(_NEGATION.search(draft))
        size = sum(max(len(gone), len(come)) for _, gone, come in differences(text, draft))
        return is_faithful and size > 1 and bool(words(text) ^ words(draft))

    def nearest(sentences: list[str]) -> Iterator[Rewrite]:
        for text, drafts in zip(sentences, writer.drafts(prompt, sentences, list(noise)), strict=True):
            meanings = writer.meanings([text, *(kept := [each for each in drafts if rewords(text, each)])])[1]
            distances = np.linalg.norm(meanings[1:] - meanings[0], axis=1)
            yield ("edited", None, kept[distances.argmin()]) if kept else ("unsure", None, text)

    return by_sentence(texts, writer.fits, nearest)
