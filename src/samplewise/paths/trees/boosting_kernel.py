"""One round of histogram boosting.

Rounding decides between splits that are equally good, so every sum is taken in scikit-learn's order and precision.
"""

import math

import numpy as np
from numba import float64, uint64

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.learners.compiled import kernel, partition
from samplewise.paths.trees.instructions import add_to_bin

_LEAST_HESSIAN = 1e-3
_TINY = 1e-15
"""These two are fixed in scikit-learn: the lightest leaf, and what it adds to a leaf's denominator."""
_NEARLY = 1 - 1e-9
"""A split whose rough gain is under this share of the best can't win by rounding, and is spared its divisions."""

# The columns of a node's whole numbers, and of its real ones. New rows are those that are only predicted.
_START, _STOP, _NEW_START, _NEW_STOP, _DEPTH, _SLOT, _FEATURE, _BIN = range(8)
_GRADIENT, _HESSIAN, _VALUE, _GAIN, _LEFT_GRADIENT, _LEFT_HESSIAN = range(6)


@kernel
def derivatives(scores: Floats, y: Floats, weights: Floats, classify: bool, out: Array, odds: Floats) -> None:
    """Write the loss's gradient and hessian for (trees, rows) scores to `out`, which is (trees, rows, 2)."""
    trees = len(scores)
    for i in range(len(y)):
        score, weight = scores[0, i], weights[i]
        if not classify:
            out[0, i, 0], out[0, i, 1] = weight * (score - y[i]), weight
        elif trees > 1:
            for k in range(1, trees):
                score = scores[k, i] if scores[k, i] > score else score
            total = 0.0
            for k in range(trees):
                odds[k] = math.exp(scores[k, i] - score)
                total += odds[k]
            for k in range(trees):
                chance = odds[k] / total
                out[k, i, 0], out[k, i, 1] = (chance - (y[i] == k)) * weight, chance * (1 - chance) * weight
        elif score > -37:
            against = math.exp(-score)
            out[0, i, 0] = weight * ((1 - y[i] - y[i] * against) / (1 + against))
            out[0, i, 1] = weight * (against / ((1 + against) * (1 + against)))
        else:
            out[0, i, 0], out[0, i, 1] = weight * (math.exp(score) - y[i]), weight * math.exp(score)


class Grower:
    """Grows trees on one binned table, whose first `size` rows are the training rows.

    Args:
        bins: (features, rows), each value's bin.
        counts: The number of bins of each feature.
        limits: The most leaves, the greatest depth, and the fewest rows in a leaf.
    """

    def __init__(self, bins: Array, counts: Ints, size: int, limits: tuple[int, int, int]) -> None:
        edges, leaves = np.append(0, np.cumsum(counts)), limits[0]
        cells = np.ascontiguousarray(bins[:, :size].T)
        order, spare = np.empty((2, bins.shape[1]), dtype=np.uint32)
        nodes = np.zeros((2 * leaves, 8), dtype=np.int64), np.zeros((2 * leaves, 6)), np.zeros(leaves, dtype=np.int64)
        self._state = (bins, cells, edges, order, spare, _aligned(leaves, edges[-1]), *nodes, *limits)

    def add_trees(self, scores: Floats, slopes: Array, penalty: float, rate: float) -> None:
        """Add one tree to each row of `scores`, fitted to that row of the derivatives."""
        _grow(scores, slopes, penalty, rate, *self._state)


def _aligned(slots: int, bins: int) -> Floats:
    """Histograms in which no bin straddles two cache lines."""
    memory = np.empty((slots * bins + 1) * 4)
    skipped = -memory.ctypes.data % 32 // 8
    return memory[skipped : skipped + slots * bins * 4].reshape(slots, bins, 4)


@kernel
def _grow(
    scores: Floats,
    slopes: Array,
    penalty: float,
    rate: float,
    bins: Array,
    cells: Array,
    edges: Ints,
    order: Array,
    spare: Array,
    histograms: Floats,
    whole: Ints,
    real: Floats,
    queue: Ints,
    most_leaves: int,
    deepest: int,
    fewest: int,
) -> None:
    """Split the leaf with the greatest gain until none gains or there are enough. A split node has depth -1."""
    size, root = len(cells), np.int64(0)
    for tree in range(len(scores)):
        for i in range(len(order)):
            order[i] = i
        whole[0, _START], whole[0, _STOP], whole[0, _NEW_START], whole[0, _NEW_STOP] = 0, size, size, len(order)
        whole[0, _DEPTH] = whole[0, _SLOT] = 0
        real[0, _VALUE] = 0.0
        nodes, waiting = 1, root
        if size >= 2 * fewest:
            _count(histograms[0], cells, edges, slopes[tree], order, root, size)
            for column in range(2):
                real[0, _GRADIENT + column] = _pairwise_sum(histograms[0], edges[1], column)
            waiting = _offer(root, histograms[0], edges, whole, real, queue, waiting, fewest, penalty)
        while waiting:
            parent, left, right = _take_best(queue, waiting, real), nodes, nodes + 1
            waiting, nodes = waiting - 1, nodes + 2
            for first in (_START, _NEW_START):
                start, stop = whole[parent, first], whole[parent, first + 1]
                cut = partition(order, start, stop, bins[whole[parent, _FEATURE]], whole[parent, _BIN], spare)
                whole[left, first], whole[left, first + 1] = start, cut
                whole[right, first], whole[right, first + 1] = cut, stop
            for column in range(2):
                real[left, _GRADIENT + column] = real[parent, _LEFT_GRADIENT + column]
                real[right, _GRADIENT + column] = real[parent, _GRADIENT + column] - real[left, _GRADIENT + column]
            for child in range(left, nodes):
                real[child, _VALUE] = -real[child, _GRADIENT] / (real[child, _HESSIAN] + penalty + _TINY)
                whole[child, _DEPTH] = whole[parent, _DEPTH] + 1
            whole[parent, _DEPTH] = -1
            if nodes == 2 * most_leaves - 1:
                break
            small, large = right, left
            if whole[left, _STOP] - whole[left, _START] < whole[right, _STOP] - whole[right, _START]:
                small, large = left, right
            if whole[left, _DEPTH] == deepest or whole[large, _STOP] - whole[large, _START] < 2 * fewest:
                continue
            # Only the smaller child is counted. The larger one's histogram is what remains of the parent's.
            whole[small, _SLOT], whole[large, _SLOT] = nodes // 2, whole[parent, _SLOT]
            counted, rest = histograms[whole[small, _SLOT]], histograms[whole[large, _SLOT]]
            _count(counted, cells, edges, slopes[tree], order, whole[small, _START], whole[small, _STOP])
            for cell in range(len(rest)):
                for column in range(4):
                    rest[cell, column] -= counted[cell, column]
            for child in range(left, nodes):
                histogram = histograms[whole[child, _SLOT]]
                waiting = _offer(child, histogram, edges, whole, real, queue, waiting, fewest, penalty)
        for node in range(nodes):
            if whole[node, _DEPTH] >= 0:
                step = real[node, _VALUE] * rate
                for first in (_START, _NEW_START):
                    for i in range(whole[node, first], whole[node, first + 1]):
                        scores[tree, order[uint64(i)]] += step


@kernel
def _count(histogram: Floats, cells: Array, edges: Ints, slopes: Array, order: Array, start: int, stop: int) -> None:
    features = cells.shape[1]
    for cell in range(len(histogram)):
        for column in range(4):
            histogram[cell, column] = 0.0
    for i in range(start, stop):
        row = order[uint64(i)]
        gradient, hessian = float64(slopes[row, 0]), float64(slopes[row, 1])
        # Four at a time, so that no address waits for the write before it.
        for first in range(0, features - 3, 4):
            four = (
                _cell(cells, edges, row, first),
                _cell(cells, edges, row, first + 1),
                _cell(cells, edges, row, first + 2),
                _cell(cells, edges, row, first + 3),
            )
            add_to_bin(histogram, four[0], gradient, hessian)
            add_to_bin(histogram, four[1], gradient, hessian)
            add_to_bin(histogram, four[2], gradient, hessian)
            add_to_bin(histogram, four[3], gradient, hessian)
        for feature in range(features - features % 4, features):
            add_to_bin(histogram, _cell(cells, edges, row, feature), gradient, hessian)


@kernel
def _cell(cells: Array, edges: Ints, row: int, feature: int) -> int:
    return uint64(edges[uint64(feature)] + cells[row, uint64(feature)])


@kernel
def _pairwise_sum(histogram: Floats, bins: int, column: int) -> float:
    """The first bins, added as NumPy adds 256 numbers: two halves, each in eight lanes that are joined in pairs."""
    total = 0.0
    for half in range(2):
        eight = 0.0
        for i in range(2):
            four = 0.0
            for j in range(2):
                two = 0.0
                for k in range(2):
                    lane = 0.0
                    for cell in range(128 * half + 4 * i + 2 * j + k, bins if half or bins < 128 else 128, 8):
                        lane += histogram[cell, column]
                    two += lane
                four += two
            eight += four
        total += eight
    return total


@kernel
def _offer(
    node: int,
    histogram: Floats,
    edges: Ints,
    whole: Ints,
    real: Floats,
    queue: Ints,
    waiting: int,
    fewest: int,
    penalty: float,
) -> int:
    """Find the node's best split, and queue the node if that gains. Returns the length of the queue."""
    rows, gradient, hessian = whole[node, _STOP] - whole[node, _START], real[node, _GRADIENT], real[node, _HESSIAN]
    if rows < 2 * fewest:
        return waiting
    loss, best, least, most = gradient * real[node, _VALUE], 0.0, float64(fewest), float64(rows - fewest)
    bar = -loss * _NEARLY
    for feature in range(len(edges) - 1):
        left_gradient = left_hessian = left_rows = 0.0
        for cell in range(uint64(edges[feature]), uint64(edges[feature + 1] - 1)):
            left_gradient += histogram[cell, 0]
            left_hessian += histogram[cell, 1]
            left_rows += histogram[cell, 2]
            if left_rows < least:
                continue
            if left_rows > most:
                break
            right_gradient, right_hessian = gradient - left_gradient, hessian - left_hessian
            left, right = left_hessian + penalty + _TINY, right_hessian + penalty + _TINY
            if left_gradient * left_gradient * right + right_gradient * right_gradient * left < bar * left * right:
                continue
            if left_hessian < _LEAST_HESSIAN or right_hessian < _LEAST_HESSIAN:
                continue
            gain = loss + left_gradient * (left_gradient / left) + right_gradient * (right_gradient / right)
            if gain > best:
                best, bar = gain, (gain - loss) * _NEARLY
                whole[node, _FEATURE], whole[node, _BIN] = feature, np.int64(cell) - edges[feature]
                real[node, _LEFT_GRADIENT], real[node, _LEFT_HESSIAN] = left_gradient, left_hessian
    if best == 0:
        return waiting
    real[node, _GAIN] = best
    _rise(queue, waiting, node, real)
    return waiting + 1


@kernel
def _rise(queue: Ints, place: int, node: int, real: Floats) -> None:
    """Put a node into the heap's hole at `place`, or as far above it as its gain takes it."""
    while place and real[node, _GAIN] > real[queue[(place - 1) // 2], _GAIN]:
        queue[place] = queue[(place - 1) // 2]
        place = (place - 1) // 2
    queue[place] = node


@kernel
def _take_best(queue: Ints, waiting: int, real: Floats) -> int:
    """Equal gains leave the heap in the order of Python's heapq: the hole sinks to the bottom before it is filled."""
    best, hole, last = queue[0], np.int64(0), waiting - 1
    while 2 * hole + 1 < last:
        child = 2 * hole + 1
        if child + 1 < last and real[queue[child], _GAIN] <= real[queue[child + 1], _GAIN]:
            child += 1
        queue[hole] = queue[child]
        hole = child
    _rise(queue, hole, queue[last], real)
    return best
