"""Forward-backward for the HMM aligner.

A state is the last source position that was linked, 0 before any. A word that comes from NULL leaves
the state as it is. All jumps of MAX_JUMP or more in one direction share one weight equally.
"""

import numpy as np

from latentext.align.kernels import kernel

MAX_JUMP = 7


@kernel
def transitions(weights: np.ndarray, m: int, null: float) -> np.ndarray:
    """[state, source word]: the probability of linking the next target word there."""
    matrix = np.empty((m + 1, m), np.float32)
    for state in range(m + 1):
        total = 0.0
        for i in range(m):
            jump = i + 1 - state
            if jump >= MAX_JUMP:
                weight = weights[-1] / (m - state - MAX_JUMP + 1)
            elif jump <= -MAX_JUMP:
                weight = weights[0] / (state - MAX_JUMP)
            else:
                weight = weights[jump + MAX_JUMP]
            matrix[state, i] = weight
            total += weight
        for i in range(m):
            matrix[state, i] *= (1 - null) / total
    return matrix


@kernel
def short_posteriors(
    cells: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    blocks: np.ndarray,
    weights: np.ndarray,
    null: float,
    pairs: np.ndarray,
    statistics: np.ndarray,
) -> None:
    """`pairs` are sorted by source length, so that one transition matrix serves many."""
    m, matrix, moves = 0, np.zeros((1, 0), np.float32), np.zeros((1, 0), np.float32)
    for pair in pairs:
        if sources[pair + 1] - sources[pair] != m:
            _count_jumps(matrix, moves, statistics[1:])
            m = sources[pair + 1] - sources[pair]
            matrix, moves = transitions(weights, m, null), np.zeros((m + 1, m), np.float32)
        block = cells[blocks[pair] : blocks[pair + 1]].reshape(targets[pair + 1] - targets[pair], m + 1)
        statistics[0] += _forward_backward(block, matrix, np.float32(null), moves)
    _count_jumps(matrix, moves, statistics[1:])


@kernel
def _count_jumps(matrix: np.ndarray, moves: np.ndarray, counts: np.ndarray) -> None:
    for state in range(matrix.shape[0]):
        for i in range(matrix.shape[1]):
            counts[min(max(i + 1 - state, -MAX_JUMP), MAX_JUMP) + MAX_JUMP] += (
                matrix[state, i] * moves[state, i]
            )


@kernel
def _forward_backward(block: np.ndarray, matrix: np.ndarray, null: np.float32, moves: np.ndarray) -> float:
    """`block` becomes posteriors. `moves` times `matrix` gains the expected transitions."""
    n, m = block.shape[0], block.shape[1] - 1
    before, arriving = np.zeros((n + 1, m + 1), np.float32), np.zeros((n, m), np.float32)
    before[0, 0], likelihood = 1, 0.0
    for j in range(n):
        for state in range(m + 1):
            mass = before[j, state]
            if mass > 1e-20:  # also keeps denormal numbers out
                for i in range(m):
                    arriving[j, i] += mass * matrix[state, i]
        block[j, 0] *= null
        total = block[j, 0]
        for i in range(m):
            total += arriving[j, i] * block[j, i + 1]
        likelihood += np.log(total)
        for i in range(m + 1):
            block[j, i] /= total
            before[j + 1, i] = before[j, i] * block[j, 0]
        for i in range(m):
            before[j + 1, i + 1] += arriving[j, i] * block[j, i + 1]

    after, linking = np.ones(m + 1, np.float32), np.empty(m, np.float32)
    for j in range(n - 1, -1, -1):
        stay, unlinked = block[j, 0], np.float32(0)
        for i in range(m):
            linking[i] = block[j, i + 1] * after[i + 1]
            block[j, i + 1] = arriving[j, i] * linking[i]
        for state in range(m + 1):
            onward = np.float32(0)
            mass = before[j, state]
            if mass > 1e-20:
                for i in range(m):
                    onward += matrix[state, i] * linking[i]
                    moves[state, i] += mass * linking[i]
                unlinked += mass * stay * after[state]
                onward += stay * after[state]
            after[state] = onward if onward > 1e-15 else 0
        block[j, 0] = unlinked
    return likelihood
