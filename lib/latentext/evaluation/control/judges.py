"""What says whether an output has an attribute. No autoencoder sees any of them."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from latentext.errors import LatentextError
from latentext.evaluation.control.settings import AttributeSettings
from latentext.metrics.words import split_words
from latentext.storage.backbones import SAFE_LOADING, Backbone, loading
from latentext.storage.schema import suggestion

AT_ONCE = 32


class Judge(NamedTuple):
    name: str
    sides: Callable[[Sequence[str]], Sequence[int | None]]
    """1 for a sentence that has the attribute, 0 for one that lacks it, and None for neither."""


def open_judge(
    settings: AttributeSettings, examples: list[list[str]], classifier: Path | None, device: str
) -> Judge:
    if classifier:
        return _classifier(Backbone.read(classifier), str(settings.label), device)
    if settings.pattern:
        patterns = " against ".join(filter(None, [settings.pattern, settings.opposite]))
        return Judge(f"the pattern {patterns}", partial(sides_by_pattern, settings=settings))
    return _word_counts(examples)


def sides_by_pattern(sentences: Sequence[str], settings: AttributeSettings) -> list[int | None]:
    def side(text: str) -> int | None:
        has = bool(re.search(str(settings.pattern), text, re.IGNORECASE))
        lacks = bool(re.search(settings.opposite, text, re.IGNORECASE)) if settings.opposite else not has
        return None if has == lacks else int(has)

    return list(map(side, sentences))


def _classifier(backbone: Backbone, label: str, device: str) -> Judge:
    from transformers import pipeline

    from latentext.training.devices import choose_device

    with loading(backbone) as folder:
        options = {
            "device": choose_device(device),
            "dtype": "float32",
            "model_kwargs": dict(SAFE_LOADING),
        }
        classify = pipeline("text-classification", str(folder), **options)
    if label not in (labels := list(classify.model.config.id2label.values())):
        raise LatentextError(f"'{backbone.name}' has no label '{label}'; {suggestion(label, labels)}")

    def sides(sentences: Sequence[str]) -> list[int]:
        found = classify(list(sentences), batch_size=AT_ONCE, truncation=True, top_k=None)
        if classify.model.config.problem_type == "multi_label_classification":  # each label is a yes or no
            return [int(any(each["label"] == label and each["score"] > 0.5 for each in own)) for own in found]
        return [int(own[0]["label"] == label) for own in found]

    return Judge(backbone.name, sides)


def _word_counts(examples: list[list[str]]) -> Judge:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    words = TfidfVectorizer(
        preprocessor=lambda text: " ".join(split_words(text.lower())),
        token_pattern=r"\w+|[^\w\s]",
        ngram_range=(1, 2),
    )
    model = make_pipeline(words, LogisticRegression(C=10, class_weight="balanced"))
    model.fit([*examples[0], *examples[1]], [0] * len(examples[0]) + [1] * len(examples[1]))
    return Judge("a logistic regression on the examples' words", lambda texts: model.predict(texts).tolist())
