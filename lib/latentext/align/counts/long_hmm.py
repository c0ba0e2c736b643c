"""The forward-backward of `hmm.py` for long sentences, in time that grows with the cells alone.

All far jumps from a state in one direction have one probability, so they add up as running sums.
"""

import numpy as np

from latentext.align.counts.hmm import MAX_JUMP
from latentext.align.kernels import kernel

LONG = 80
"""Source words above which this is quicker than multiplying by the transition matrix."""


def long_posteriors(block: np.ndarray, weights: np.ndarray, null: float, statistics: np.ndarray) -> None:
    """`block` becomes posteriors, and `statistics` gains the log-likelihood and the expected jumps."""
    n, m = block.shape[0], block.shape[1] - 1
    states = np.arange(m + 1)
    ahead, back = m - states - MAX_JUMP + 1, states - MAX_JUMP  # how many words a far jump can reach
    # The jumps that stay inside the sentence are a range, whose weights add up from running sums.
    sums = np.concatenate([[0], weights.cumsum()])
    totals = (
        sums[np.minimum(m - states, MAX_JUMP) + MAX_JUMP + 1]
        - sums[np.maximum(1 - states, -MAX_JUMP) + MAX_JUMP]
    )
    near = (1 - null) / totals
    far_ahead = np.where(ahead > 0, weights[-1] * near / ahead.clip(min=1), 0)
    far_back = np.where(back > 0, weights[0] * near / back.clip(min=1), 0)
    before, arriving = np.zeros((n + 1, m + 1)), np.zeros((n, m + 1))
    rows = np.zeros((4, m + 1 + 2 * MAX_JUMP))
    _forward_backward(block, weights, null, near, far_ahead, far_back, before, arriving, rows, statistics)


@kernel
def _forward_backward(
    block: np.ndarray,
    weights: np.ndarray,
    null: float,
    near: np.ndarray,
    far_ahead: np.ndarray,
    far_back: np.ndarray,
    before: np.ndarray,
    arriving: np.ndarray,
    rows: np.ndarray,
    statistics: np.ndarray,
) -> None:
    """`near` times a jump's weight is its probability from each state; the `far` ones are probabilities."""
    n, m = block.shape[0], block.shape[1] - 1
    # These two have MAX_JUMP zeros at each end, so that no jump needs a range check.
    leaving, linking, after, onward = rows[0], rows[1], rows[2], rows[3]
    before[0, 0] = 1
    for j in range(n):
        mass, here, ahead, back = before[j], arriving[j], 0.0, 0.0
        for state in range(m + 1):
            leaving[state + MAX_JUMP] = mass[state] * near[state]
        for jump in range(1, 2 * MAX_JUMP):
            origins, weight = leaving[2 * MAX_JUMP - jump :], weights[jump]
            for i in range(m + 1):
                here[i] += origins[i] * weight
        for state in range(m + 1 - MAX_JUMP):
            ahead += mass[state] * far_ahead[state]
            here[state + MAX_JUMP] += ahead
            back += mass[m - state] * far_back[m - state]
            here[m - state - MAX_JUMP] += back
        here[0], total = 0, block[j, 0] * null
        for i in range(m + 1):
            total += here[i] * block[j, i]
        statistics[0] += np.log(total)
        stay = block[j, 0] * null / total
        for i in range(m + 1):
            block[j, i] /= total
            value = mass[i] * stay + here[i] * block[j, i]
            before[j + 1, i] = value if value > 1e-100 else 0  # keeps denormal numbers out
        block[j, 0] = stay

    for state in range(m + 1):
        after[state] = 1
    for j in range(n - 1, -1, -1):
        mass, stay, unlinked, ahead, back = before[j], block[j, 0], 0.0, 0.0, 0.0
        for i in range(m + 1):
            linking[i + MAX_JUMP] = block[j, i] * after[i] if i else 0
            posterior = arriving[j, i] * linking[i + MAX_JUMP]
            block[j, i] = posterior if posterior > 1e-30 else 0
            leaving[i], onward[i] = mass[i] * near[i], 0
            after[i] *= stay
            unlinked += mass[i] * after[i]
        block[j, 0] = unlinked
        for jump in range(1, 2 * MAX_JUMP):
            ends, weight, expected = linking[jump:], weights[jump], 0.0
            for state in range(m + 1):
                onward[state] += ends[state] * weight
                expected += ends[state] * leaving[state]
            statistics[1 + jump] += expected * weight
        for state in range(m + 1):
            after[state] += onward[state] * near[state]
        jumps_ahead = jumps_back = 0.0
        for i in range(m + 1 - MAX_JUMP):
            low, high = m - i - MAX_JUMP, i + MAX_JUMP  # the states from which words m - i and i become far
            ahead += linking[m - i + MAX_JUMP]
            back += linking[i + MAX_JUMP]
            after[low] += far_ahead[low] * ahead
            after[high] += far_back[high] * back
            jumps_ahead += mass[low] * far_ahead[low] * ahead
            jumps_back += mass[high] * far_back[high] * back
        statistics[1] += jumps_back
        statistics[1 + 2 * MAX_JUMP] += jumps_ahead
