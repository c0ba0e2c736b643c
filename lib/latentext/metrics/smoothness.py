"""How directly a path of sentences leads from its first to its last."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class PathScores:
    smoothness: float | None
    """The distance between the ends over the sum of the steps. None if the path never moves."""
    distinct_sentences: int
    largest_step_share: float | None
    """1 exposes a single jump, whose smoothness is a perfect 1. None if the path never moves."""
    steadiness: float | None
    """1 if the share of the way done, by the distances to the two ends, rises evenly, and 0 for one jump
    halfway. Below 0 is worse than that. None if the ends are equal or there is nothing between them."""


def path_scores(path: Sequence[str], distance: Callable[[str, str], float]) -> PathScores:
    """`distance` must be exactly 0 between equal sentences."""
    steps = [distance(*pair) for pair in pairwise(path)]
    travelled = sum(steps)
    if not travelled > 0:  # also when a distance is undefined (NaN)
        return PathScores(None, len(set(path)), None, None)
    direct = distance(path[0], path[-1])
    steadiness = _steadiness(path, distance) if direct > 0 and len(path) > 2 else None
    return PathScores(direct / travelled, len(set(path)), max(steps) / travelled, steadiness)


def _steadiness(path: Sequence[str], distance: Callable[[str, str], float]) -> float:
    error = error_of_jump = 0.0
    for step, sentence in enumerate(path[1:-1], start=1):
        even, gone, left = step / (len(path) - 1), distance(path[0], sentence), distance(sentence, path[-1])
        error += abs(gone / (gone + left) - even)
        error_of_jump += min(even, 1 - even)
    return 1 - error / error_of_jump
