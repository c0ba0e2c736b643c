"""Loops for a CPU. In torch each takes many small calls, which cost more than a decoding step's products."""

import numba
import numpy as np

LARGEST = 127

_exact = numba.njit(nogil=True, cache=True, error_model="numpy")
_reordered = numba.njit(nogil=True, cache=True, error_model="numpy", fastmath={"reassoc", "contract"})


@_exact
def quantised(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """8-bit integers, and a step for each row, so that none depends on the others."""
    integers, steps = np.empty(rows.shape, np.int8), np.empty(len(rows), np.float32)
    bits, largest = rows.view(np.int32), np.empty(1, np.int32)
    for row in range(len(rows)):
        # Without its sign, a float orders as its bits do, and a maximum of integers vectorises.
        top = np.int32(0)
        for column in range(rows.shape[1]):
            top = max(top, np.int32(bits[row, column] & 0x7FFFFFFF))
        largest[0] = top
        size = largest.view(np.float32)[0]
        step = steps[row] = (np.float32(1e-12) if size < 1e-12 else size) / np.float32(LARGEST)
        for column in range(rows.shape[1]):
            integers[row, column] = np.int8(np.rint(rows[row, column] / step))
    return integers, steps


@_exact
def rescaled(products: np.ndarray, row_steps: np.ndarray, column_steps: np.ndarray) -> np.ndarray:
    """Integer products as float32, in their own memory."""
    floats = products.view(np.float32)
    line = np.empty(products.shape[1], np.float32)  # or the compiler would see the overlap, and not vectorise
    for row in range(len(products)):
        for column in range(len(line)):
            line[column] = np.float32(products[row, column]) * row_steps[row] * column_steps[column]
        for column in range(len(line)):
            floats[row, column] = line[column]
    return floats


@_reordered
def attended(
    query: np.ndarray, keys: np.ndarray, values: np.ndarray, length: int, scale: float
) -> np.ndarray:
    """One query [sentences, heads, size] over the first `length` of [sentences, key heads, slots, size]."""
    sentences, heads, size = query.shape
    output, scores = np.zeros_like(query), np.empty(length, np.float32)
    for sentence in range(sentences):
        for head in range(heads):
            shared = head // (heads // keys.shape[1])
            for slot in range(length):
                total = np.float32(0)
                for index in range(size):
                    total += query[sentence, head, index] * keys[sentence, shared, slot, index]
                scores[slot] = total * np.float32(scale)
            top, mass = scores.max(), np.float32(0)
            for slot in range(length):
                scores[slot] = np.exp(scores[slot] - top)
                mass += scores[slot]
            for slot in range(length):
                weight = scores[slot] / mass
                for index in range(size):
                    output[sentence, head, index] += weight * values[sentence, shared, slot, index]
    return output


@_reordered
def rms_normed(rows: np.ndarray, weight: np.ndarray, epsilon: float) -> np.ndarray:
    output = np.empty_like(rows)
    for row in range(len(rows)):
        total = np.float32(0)
        for column in range(len(weight)):
            total += rows[row, column] * rows[row, column]
        factor = np.float32(1 / np.sqrt(total / len(weight) + epsilon))
        for column in range(len(weight)):
            output[row, column] = rows[row, column] * factor * weight[column]
    return output
