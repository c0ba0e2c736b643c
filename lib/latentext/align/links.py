"""From posteriors to links, and from two directions to one set."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from latentext.align.kernels import PARTS, kernel
from latentext.align.settings import Direction
from latentext.data.readers.links import Link
from latentext.data.readers.parallel import ParallelText

UNLINKED = -1


class Choices(NamedTuple):
    """Each word's position on the other side, or UNLINKED. A direction that was not decoded is None."""

    forward: np.ndarray | None  # [target words]
    reverse: np.ndarray | None  # [source words]


class Links(NamedTuple):
    """Source-target in every direction, and sorted."""

    offsets: np.ndarray  # [pairs + 1]
    positions: np.ndarray  # [links, 2]

    def by_pair(self) -> list[list[Link]]:
        links, offsets = list(map(tuple, self.positions.tolist())), self.offsets.tolist()
        return [links[start:end] for start, end in zip(offsets, offsets[1:], strict=False)]  # noqa: RUF007

    def lines(self) -> Iterator[str]:
        """In Pharaoh's format."""
        width = int(self.positions.max(initial=0)) + 1
        names = np.array([f"{i}-{j}" for i in range(width) for j in range(width)], dtype=object)
        words = names[self.positions[:, 0].astype(np.int64) * width + self.positions[:, 1]].tolist()
        offsets = self.offsets.tolist()
        return (" ".join(words[start:end]) for start, end in zip(offsets, offsets[1:], strict=False))  # noqa: RUF007


def links_of(text: ParallelText, choices: Choices, direction: Direction) -> Links:
    def chosen(positions: np.ndarray | None, words: int, wanted: bool) -> np.ndarray:
        if not wanted:
            return np.full(words, UNLINKED, np.int32)
        if positions is None:
            raise ValueError(f"'{direction}' needs a direction that was not decoded")
        return positions.astype(np.int32, copy=False)

    forward = chosen(choices.forward, len(text.target.tokens), direction != "reverse")
    reverse = chosen(choices.reverse, len(text.source.tokens), direction != "forward")
    grow, keep_all = direction == "grow-diag-final-and", direction in ("forward", "reverse", "union")
    return Links(*_combine(forward, reverse, text.source.offsets, text.target.offsets, keep_all, grow))


@kernel
def _combine(
    forward: np.ndarray,
    reverse: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    keep_all: bool,
    grow: bool,
) -> tuple[np.ndarray, np.ndarray]:
    offsets, size = np.zeros(len(sources), np.int64), 0
    positions = np.empty(((forward != UNLINKED).sum() + (reverse != UNLINKED).sum(), 2), np.int32)
    for pair in range(len(sources) - 1):
        of_target, of_source = (
            forward[targets[pair] : targets[pair + 1]],
            reverse[sources[pair] : sources[pair + 1]],
        )
        # 1 for a forward link, 2 for a reverse one, and 3 once it is kept. The border spares range checks.
        grid = np.zeros((len(of_source) + 2, len(of_target) + 2), np.uint8)
        for j, i in enumerate(of_target):
            grid[i + 1, j + 1] |= (i != UNLINKED) * (3 if keep_all else 1)
        for i, j in enumerate(of_source):
            grid[i + 1, j + 1] |= (j != UNLINKED) * (3 if keep_all else 2)
        if grow:
            _grow(grid)
        for i in range(len(of_source)):
            for j in range(len(of_target)):
                if grid[i + 1, j + 1] == 3:
                    positions[size, 0], positions[size, 1] = i, j
                    size += 1
        offsets[pair + 1] = size
    return offsets, positions[:size]


@kernel
def _grow(grid: np.ndarray) -> None:
    """Keep neighbours of kept links that have an unlinked word, and then links between two such words."""
    rows, columns = np.nonzero(grid)
    source_free, target_free = np.ones(grid.shape[0], np.bool_), np.ones(grid.shape[1], np.bool_)
    for link in range(len(rows)):
        if grid[rows[link], columns[link]] == 3:
            source_free[rows[link]] = target_free[columns[link]] = False
    stage = 0  # growing, until nothing changes; then the forward links; then the reverse ones
    while stage < 3:
        grown = False
        for link in range(len(rows)):
            i, j = rows[link], columns[link]
            if stage:
                keep = grid[i, j] == stage and source_free[i] and target_free[j]
            else:
                keep = (source_free[i] or target_free[j]) and grid[i - 1 : i + 2, j - 1 : j + 2].max() == 3
            if keep:
                grid[i, j], source_free[i], target_free[j], grown = 3, False, False, True
        if stage or not grown:
            stage += 1


@kernel
def likeliest(
    cells: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    blocks: np.ndarray,
    out: np.ndarray,
    part: int,
) -> None:
    """Write each target word's best column, less one. Of equal words, the one nearest the diagonal wins."""
    for pair in range(part, len(blocks) - 1, PARTS):
        m, n = sources[pair + 1] - sources[pair], targets[pair + 1] - targets[pair]
        for j in range(n):
            row, best = cells[blocks[pair] + j * (m + 1) :][: m + 1], 0
            for i in range(1, m + 1):
                if row[i] >= row[best] and (
                    row[i] > row[best] or not best or abs(i * n - (j + 1) * m) < abs(best * n - (j + 1) * m)
                ):
                    best = i
            out[targets[pair] + j] = best - 1
