"""Edits everyday sentences, for reading and for counting kept names. docs/editor.md has the figures."""

import random
import re
from pathlib import Path

import torch
import typer

import latentext
from latentext.data.readers.sentences import read_items
from latentext.errors import plain_errors
from latentext.report.tables.writing import write_csv

PAST = r"\b(was|were|had|did|went|said|came|took|made|got|saw|knew|thought|told|gave|\w{3,}ed)(n['’]t)?\b"
PRESENT = (
    r"\b(is|are|am|has|have|do|does|(like|want|know|need|think|love|live|say|look|seem|feel)s?)(n['’]t)?\b"
    r"|\w['’](m|re|ve)\b|\b(it|he|she|that|there)['’]s\b"
)
FUTURE = r"\b(will|won['’]t)\b|['’]ll\b"
MODAL = FUTURE + r"|\b(shall|can|could|would|should|may|might|must|cannot|let)\b|['’]d\b"
NEGATED = r"\b(not|never|cannot)\b|n['’]t\b"
NUMBER = r"\d+(?:[.,:]\d+)*|\b(?:two|three|four|five|six|seven|eight|nine|ten|\w+teen|hundred|thousand)\b"
# For each side, away and toward: what its sentences hold, and what they do not.
ATTRIBUTES = {
    "past": ((PRESENT, f"{PAST}|{MODAL}"), (PAST, f"{PRESENT}|{MODAL}")),
    "negation": ((".", NEGATED + r"|\b(no|nothing|nobody|none)\b"), (NEGATED, "^$")),
    "future": ((PRESENT, f"{PAST}|{MODAL}"), (FUTURE, PAST)),
}
EXAMPLES, TESTED = slice(600, 648), slice(1500, 1550)
"""Of each side, in random order."""
TAGGER = "dslim/bert-base-NER"


def main(model: Path, sentences: Path, outputs: Path) -> None:
    """SENTENCES is a folder of compressed text files. OUTPUTS gets a CSV of 50 edits for each attribute."""
    torch.set_num_threads(1)
    texts = sorted({text for file in sentences.glob("*.gz") for _, text in read_items(file)})
    random.Random(0).shuffle(texts)
    statements = [text for text in texts if re.fullmatch(r"[A-Z][^.?!]*\.", text)]
    loaded, rows = latentext.load(model), []
    for number, (name, patterns) in enumerate(ATTRIBUTES.items()):
        away, toward = (
            [
                text
                for text in statements
                if re.search(wanted, text, re.I) and not re.search(other, text, re.I)
            ]
            for wanted, other in patterns
        )
        attribute = loaded.attribute(toward[EXAMPLES], away[EXAMPLES])
        for edited in loaded.edit(away[50 * number :][TESTED], direction=attribute, details=True):
            outcome, score, _ = edited.sentences[0]
            row = {"attribute": name, "input": edited.input, "output": edited.text}
            rows.append(row | {"outcome": outcome, "score": score and round(score, 1)})
        write_csv(outputs, rows)
        if name == "past":
            held = _names_and_numbers(away[5000:], 200)
            _count_kept("edit", held, loaded.edit(list(held), direction=attribute))
            _count_kept("paraphrase", held, loaded.paraphrase(list(held)))


def _names_and_numbers(texts: list[str], count: int) -> dict[str, list[str]]:
    """By a tagger that the editor does not use."""
    from transformers import pipeline

    options = {"aggregation_strategy": "first", "model_kwargs": {"use_kernels": False}}
    tag, found = pipeline("token-classification", TAGGER, **options), {}
    for text in texts:
        names = [text[each["start"] : each["end"]] for each in tag(text)]
        if held := names + re.findall(NUMBER, text):
            found[text] = held
        if len(found) == count:
            break
    return found


def _count_kept(command: str, held: dict[str, list[str]], outputs: list[str]) -> None:
    pairs = list(zip(held, outputs, strict=True))
    lost = [(old, new) for old, new in pairs if any(new.count(each) < old.count(each) for each in held[old])]
    changed = sum(old != new for old, new in pairs)
    print(
        f"{command}: {changed} of {len(pairs)} changed; {len(lost)} lost a name or number: {lost}", flush=True
    )


if __name__ == "__main__":
    with plain_errors():
        typer.run(main)
