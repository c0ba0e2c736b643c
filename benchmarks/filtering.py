"""How many faults the filter finds, when a tenth of the markup set's pairs get each of three.

python -m benchmarks.filtering DATA [--split validation] [--model NAME] [--kept SHARE] [--errors]
"""

import random
from collections import Counter
from pathlib import Path

import typer

import latentext
from benchmarks.projection import MARKUP_LANGUAGES, Split, markup_pairs, without_tags
from latentext.data.readers.segmenting import segment
from latentext.errors import plain_errors

FAULTS = ("mismatched", "truncated", "untranslated")


def planted(pairs: list[tuple[str, str]], seed: int, kept: float) -> tuple[list[tuple[str, str]], list[str]]:
    """The pairs, and each one's kind. A fault goes into any pair that it changes, however short."""
    draws = random.Random(seed)
    spoilt, kinds = list(pairs), ["good"] * len(pairs)
    for fault in FAULTS:
        for row in draws.sample(range(len(pairs)), len(pairs)):
            source, target = pairs[row]
            if fault == "truncated":
                spans = segment(target).spans
                changed = target[: spans[int(len(spans) * kept) - 1][1]]
            else:
                changed = source if fault == "untranslated" else draws.choice(pairs)[1]
            if kinds[row] == "good" and changed != target and kinds.count(fault) < len(pairs) // 10:
                spoilt[row], kinds[row] = (source, changed), fault
    return spoilt, kinds


def main(
    data: Path,
    split: Split = "test",
    model: str = "auto",
    seed: int = 0,
    kept: float = 0.5,
    errors: bool = False,
) -> None:
    """`kept` is the share of its words that a truncated translation keeps."""
    for language in MARKUP_LANGUAGES:
        plain = [
            (without_tags(one), without_tags(other)) for one, other in markup_pairs(data, language, split)
        ]
        pairs, kinds = planted(plain, seed, kept)
        dropped, named = Counter[str](), 0
        for pair, kind, verdict in zip(pairs, kinds, latentext.filter_pairs(pairs, model), strict=True):
            dropped[kind] += not verdict.keep
            named += verdict.reason == kind
            if errors and verdict.keep != (kind == "good"):
                print(" ", kind, verdict, *pair, sep=" | ")
        shares = [f"{kind} {100 * dropped[kind] / kinds.count(kind):.1f}%" for kind in (*FAULTS, "good")]
        right = 100 * named / (dropped.total() - dropped["good"])
        print(
            f"{language}, dropped:",
            ", ".join(shares),
            f"({right:.1f}% of faults with the right reason)",
            flush=True,
        )


if __name__ == "__main__":
    with plain_errors():
        typer.run(main)
