"""How well tags and entity labels are carried into translations by people.

python -m benchmarks.projection DATA [--split validation] [--model NAME] [--errors]

DATA holds markup/ (data/ of github.com/salesforce/localization-xml-mt) and ner-europarl/
(github.com/ixa-ehu/ner-evaluation-corpus-europarl).
"""

import json
import re
import warnings
from collections import Counter
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

import typer

import latentext
from latentext.data.readers.labelled import Labelled, read_conll
from latentext.data.readers.lines import read_lines
from latentext.errors import plain_errors

Split = Literal["validation", "test"]
MARKUP_LANGUAGES = ("de", "fr", "ja")


def markup_pairs(data: Path, language: str, split: Split) -> list[tuple[str, str]]:
    """The first 500 segments are for validation."""
    english, foreign = (
        json.loads((data / f"markup/en{language}_{side}_dev.json").read_bytes())["text"]
        for side in ("en", language)
    )
    pairs = [(english[key], foreign[key]) for key in english]
    return pairs[:500] if split == "validation" else pairs[500:]


def without_tags(segment: str) -> str:
    return re.sub("<[^<>]*>", "", segment)


def enclosed(segment: str) -> Counter[tuple[str, str]]:
    """Each element's name and text, by another parser than ours. It raises unless the XML is well formed."""
    root = ElementTree.fromstring(f"<root>{segment}</root>")
    return Counter((each.tag, "".join(each.itertext())) for each in root.iter() if each is not root)


def score_tags(pairs: list[tuple[str, str]], model: str, errors: bool) -> tuple[int, int]:
    """The tags that enclose exactly the reference's text, and all tags."""
    found = latentext.project([(source, without_tags(target)) for source, target in pairs], model)
    right = total = 0
    for (source, reference), output in zip(pairs, found, strict=True):
        ours, theirs = enclosed(output), enclosed(reference)
        assert without_tags(output) == without_tags(reference)
        assert sorted(re.findall("<[^<>]*>", output)) == sorted(re.findall("<[^<>]*>", source))
        right, total = right + (ours & theirs).total(), total + ours.total()
        if errors and ours - theirs:
            print(" ", *(ours - theirs), "for", *(theirs - ours), "from", *(enclosed(source) - ours))
    return right, total


def entity_sentences(data: Path, language: str, split: Split) -> list[Labelled]:
    """The first 100 sentences are for validation."""
    path = data / f"ner-europarl/{language}-europarl.test.conll02"
    sentences = list(read_conll(list(read_lines(path)), path))
    return sentences[:100] if split == "validation" else sentences[100:]


def score_entities(english: list[Labelled], foreign: list[Labelled], model: str, errors: bool) -> list[float]:
    """Precision, recall and F1 of exact spans with their labels, as in the CoNLL shared tasks."""
    pairs = [(one.sentence, other.sentence) for one, other in zip(english, foreign, strict=True)]
    found = latentext.project_labels(pairs, [each.labels for each in english], model)
    right = 0
    for ours, source, (words, theirs) in zip(found, english, foreign, strict=True):
        right += len(set(ours) & set(theirs))
        if errors and set(ours) != set(theirs):
            shown = (words, set(ours) - set(theirs)), (words, set(theirs) - set(ours)), source
            print(
                " ",
                *(
                    [" ".join(text[start:end]) + f"/{name}" for start, end, name in labels]
                    for text, labels in shown
                ),
            )
    made, wanted = sum(map(len, found)), sum(len(each.labels) for each in foreign)
    return [100 * right / made, 100 * right / wanted, 200 * right / (made + wanted)]


def main(data: Path, split: Split = "test", model: str = "auto", errors: bool = False) -> None:
    warnings.simplefilter("ignore", UserWarning)
    counts = []
    for language in MARKUP_LANGUAGES:
        counts.append(score_tags(markup_pairs(data, language, split), model, errors))
        print(
            f"tags, {language}: {100 * counts[-1][0] / counts[-1][1]:.1f}% of {counts[-1][1]:,}", flush=True
        )
    right, total = map(sum, zip(*counts, strict=True))
    print(f"tags, all: {100 * right / total:.1f}% of {total:,}")
    for language in ("de", "es"):
        sentences = (entity_sentences(data, each, split) for each in ("en", language))
        scores = score_entities(next(sentences), next(sentences), model, errors)
        print(
            "entities, {}: precision {:.1f}, recall {:.1f}, F1 {:.1f}".format(language, *scores), flush=True
        )


if __name__ == "__main__":
    with plain_errors():
        typer.run(main)
