"""Word alignment against gold links."""

from collections.abc import Mapping, Sequence
from typing import Any

from latentext.align.links import Choices, links_of
from latentext.align.settings import Direction
from latentext.data.build.pairs import Gold
from latentext.data.readers.parallel import Pair, ParallelText
from latentext.metrics.aer import alignment_scores, link_counts
from latentext.metrics.bootstrap import interval


def gold_pairs(gold: Mapping[str, Gold]) -> list[Pair]:
    """Of all splits, so that one call of an aligner serves them."""
    return [pair for split in gold.values() for pair in split.pairs]


def score_choices(
    choices: Choices, gold: Mapping[str, Gold], directions: Sequence[Direction], seed: int
) -> list[dict[str, Any]]:
    """`choices` are for `gold_pairs`. Each result holds its scores and the test pairs' links."""
    text, test = ParallelText.of(gold_pairs(gold)), gold["test"]
    diagonal = [[((2 * j + 1) * len(s) // (2 * len(t)), j) for j in range(len(t))] for s, t in test.pairs]
    control = alignment_scores(link_counts(diagonal, test.annotations))["aer"]
    results = []
    for direction in directions:
        rest, links, counts = links_of(text, choices, direction).by_pair(), {}, {}
        for name, split in gold.items():
            links[name], rest = rest[: len(split.pairs)], rest[len(split.pairs) :]
            counts[name] = link_counts(links[name], split.annotations)
        scored = counts["test"]
        bounds = interval(lambda rows: alignment_scores(scored[rows])["aer"], len(scored), seed)  # noqa: B023
        values = alignment_scores(scored) | {
            **bounds.columns("aer"),
            "aer_control": control,
            "validation_aer": alignment_scores(counts["validation"])["aer"]
            if "validation" in counts
            else None,
            "test_pairs": len(scored),
        }
        results.append({"direction": direction, "values": values, "links": links["test"]})
    return results
