"""Two directions that learn from the links on which they agree (Liang, Taskar and Klein, 2006)."""

import numpy as np

from latentext.align.counts.table import Chunk
from latentext.align.kernels import PARTS, in_parts, kernel


def agree(chunk: Chunk, mirror: Chunk, forward: np.ndarray, reverse: np.ndarray, threads: int) -> None:
    """Give each link the product of its two posteriors, and NULL what a word then lacks to 1."""
    shared = (forward, reverse, *chunk.layout, mirror.blocks)
    in_parts(lambda part: _combine(*shared, False, part), threads)


def average(chunk: Chunk, mirror: Chunk, forward: np.ndarray, reverse: np.ndarray, threads: int) -> None:
    """Give each link the mean of its two posteriors."""
    shared = (forward, reverse, *chunk.layout, mirror.blocks)
    in_parts(lambda part: _combine(*shared, True, part), threads)


@kernel
def _combine(
    forward: np.ndarray,
    reverse: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    blocks: np.ndarray,
    mirror_blocks: np.ndarray,
    mean: bool,
    part: int,
) -> None:
    for pair in range(part, len(blocks) - 1, PARTS):
        m, n = sources[pair + 1] - sources[pair], targets[pair + 1] - targets[pair]
        ahead = forward[blocks[pair] : blocks[pair + 1]].reshape(n, m + 1)
        back = reverse[mirror_blocks[pair] : mirror_blocks[pair + 1]].reshape(m, n + 1)
        for j in range(n):
            for i in range(m):
                one, other = np.float64(ahead[j, i + 1]), np.float64(back[i, j + 1])
                both = (one + other) / 2 if mean else one * other
                ahead[j, i + 1] = back[i, j + 1] = both if both > 1e-30 else 0
        for block in (ahead, back):
            for row in block:
                row[0] = max(1 - row[1:].sum(), 0)
