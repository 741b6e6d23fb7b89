"""One tree of a random forest, for Gini impurity or squared error.

Nothing is sorted. A node's rows are added up by the rank of their value, and a bitmap gives the ranks that occur, in
order. That changes the order of the sums, so the tree is scikit-learn's only if they are exact: whole numbers.
"""

import numpy as np
from numba import float32, float64, uint32, uint64

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.learners.compiled import kernel, partition
from samplewise.paths.trees.instructions import lowest_bit

_SAME_VALUE = np.float32(1e-7)
_PURE = float(np.finfo(float).eps)
"""These two are fixed in scikit-learn: the gap within which values are not split, and the impurity of a pure node."""

_EXACT_SQUARES = 2.0**52

# What a row adds to its rank. One number holds the count of rows, in its upper half, and that of their copies.
_COUNTS, _LANE, _AMOUNT, _TARGET = range(4)
_ONE_ROW = 2**32


class Grower:
    """Grows trees on one table, whose first rows are the training rows.

    Args:
        X: The rows in single precision.
        y: The class's number, or the target.
        classes: How many there are; 0 for a regression.
        limits: The features tried in a node, the greatest depth, the fewest rows to split and the fewest in a leaf.
    """

    def __init__(self, X: Array, y: Array, classes: int, limits: tuple[int, int, int, int]) -> None:
        size, width, columns = len(y), max(classes, 1), np.ascontiguousarray(X.T)
        ranks, levels = np.empty((len(columns), size), dtype=np.uint32), np.empty((len(columns), size), np.float32)
        for feature, column in enumerate(columns):
            distinct, ranks[feature] = np.unique(column[:size], return_inverse=True)
            levels[feature, : len(distinct)] = distinct
        most = int(ranks.max()) + 1
        # A class adds 1 to a sum of its own, and a target adds itself to the only sum.
        self._rows = np.zeros((size, 4), dtype=np.int64)
        self._rows[:, _LANE], self._rows[:, _TARGET] = (y + 1, 1) if classes else (1, y)
        self.totals = np.zeros((len(X), width))
        """The sum over the trees of each row's class shares, or of its prediction."""
        self._table = (self.totals, self._rows, columns, ranks, levels, bool(classes), *limits)
        self._scratch = (
            *np.empty((2, len(X)), dtype=np.uint32),
            *np.empty((2, len(columns)), dtype=np.int64),
            np.empty((size + 1, 6), dtype=np.int64),
            np.empty_like(self._rows),
            np.zeros((most, 1 + width), dtype=np.int64),
            np.zeros(most // 64 + 1, dtype=np.uint64),
            np.zeros(most // 64**2 + 1, dtype=np.uint64),
            *np.empty((2, 1 + width), dtype=np.int64),
        )

    def add_tree(self, copies: Ints, seed: int) -> bool:
        """`copies` is how often the bootstrap drew each training row; `seed` starts the draws of features.

        False, with the totals spoilt, if the rounding of a large sum of squares could decide whether a node splits.
        """
        self._rows[:, _COUNTS], self._rows[:, _AMOUNT] = _ONE_ROW + copies, copies * self._rows[:, _TARGET]
        return bool(_grow(seed or 1, *self._table, *self._scratch))


@kernel
def _grow(
    state: int,
    totals: Floats,
    rows: Ints,
    columns: Array,
    ranks: Array,
    levels: Array,
    classify: bool,
    tries: int,
    deepest: int,
    fewest_to_split: int,
    fewest: int,
    order: Array,
    spare: Array,
    features: Ints,
    constants: Ints,
    stack: Ints,
    near: Ints,
    by_rank: Ints,
    words: Array,
    pages: Array,
    sums: Ints,
    left_sums: Ints,
) -> bool:
    """Depth first, left before right. Rows outside the bootstrap sample follow the splits in a range of their own."""
    drawn, other = 0, len(order)
    for row in range(len(order)):
        if row < len(rows) and rows[row, _COUNTS] > _ONE_ROW:
            order[drawn] = row
            drawn += 1
        else:
            other -= 1
            order[other] = row
    for feature in range(len(features)):
        features[feature] = feature
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3], stack[0, 4], stack[0, 5] = 0, drawn, drawn, len(order), 0, 0
    height = 1
    while height:
        height -= 1
        start, stop, other_start, other_stop = stack[height, 0], stack[height, 1], stack[height, 2], stack[height, 3]
        depth, known, node = stack[height, 4], stack[height, 5], order[start:stop]
        for i in range(len(node)):
            for column in range(4):
                near[i, column] = rows[node[i], column]
        weight, impurity = _describe(node, rows, classify, sums)
        best, best_feature, threshold = -np.inf, -1, 0.0
        # features[:known] are constant in the parent, [known:constant] here too, and [untried:] have been tried.
        constant, untried, redrawn, visited = known, len(features), 0, 0
        if depth < deepest and len(node) >= fewest_to_split and impurity > _PURE:
            while untried > constant and (visited < tries or untried == len(features)):
                visited += 1
                state ^= (state << 13) & 0xFFFFFFFF
                state ^= state >> 17
                state ^= (state << 5) & 0xFFFFFFFF
                place = redrawn + np.int64(uint32(state & 0x7FFFFFFF) % uint32(untried - (constant - known) - redrawn))
                if place < known:
                    features[redrawn], features[place] = features[place], features[redrawn]
                    redrawn += 1
                    continue
                place += constant - known
                feature, varies = features[place], False
                if _add_by_rank(node, near, ranks[feature], spare, by_rank, words, pages):
                    varies, merit, at = _scan(by_rank, words, pages, levels[feature], sums, left_sums, classify, fewest)
                    if merit > best:
                        best, best_feature, threshold = merit, feature, at
                if varies:
                    untried -= 1
                    features[place], features[untried] = features[untried], feature
                else:
                    features[place], features[constant] = features[constant], feature
                    constant += 1
            for i in range(known):
                features[i] = constants[i]
            for i in range(known, constant):
                constants[i] = features[i]
        if best_feature >= 0:
            cut = partition(order, start, stop, columns[best_feature], threshold, spare)
            left, left_impurity = _describe(order[start:cut], rows, classify, left_sums)
            right, right_impurity = _describe(order[cut:stop], rows, classify, left_sums)
            fall = impurity - right / weight * right_impurity - left / weight * left_impurity
            squares = 0.0 if classify else impurity * weight + float64(sums[1]) ** 2 / weight
            if squares > _EXACT_SQUARES:
                rounding = 8 * _PURE * len(node) * squares
                left_is_even = cut - start > 1 and left * left_impurity < rounding
                if left_is_even or (stop - cut > 1 and right * right_impurity < rounding) or fall * weight < rounding:
                    return False
            if weight / len(rows) * fall + _PURE >= 0:
                other_cut = partition(order, other_start, other_stop, columns[best_feature], threshold, spare)
                stack[height, 0], stack[height, 2] = cut, other_cut
                stack[height + 1, 0], stack[height + 1, 1] = start, cut
                stack[height + 1, 2], stack[height + 1, 3] = other_start, other_cut
                stack[height, 4] = stack[height + 1, 4] = depth + 1
                stack[height, 5] = stack[height + 1, 5] = constant
                height += 2
                continue
        for lane in range(1, len(sums)):
            if sums[lane]:
                for row in node:
                    totals[row, lane - 1] += sums[lane] / weight
                for row in order[other_start:other_stop]:
                    totals[row, lane - 1] += sums[lane] / weight
    return True


@kernel
def _describe(node: Array, rows: Ints, classify: bool, sums: Ints) -> tuple[float, float]:
    """The weight and the impurity of some rows. Their counts and sums are written to `sums`."""
    counts, squares = 0, 0.0
    for lane in range(len(sums)):
        sums[lane] = 0
    for row in node:
        counts += rows[row, _COUNTS]
        sums[uint64(rows[row, _LANE])] += rows[row, _AMOUNT]
        squares += float64(rows[row, _AMOUNT]) * rows[row, _TARGET]
    sums[0], weight = counts, float64(counts % _ONE_ROW)
    if not classify:
        return weight, squares / weight - (sums[1] / weight) * (sums[1] / weight)
    squares = 0.0
    for lane in range(1, len(sums)):
        squares += sums[lane] * sums[lane]
    return weight, 1 - squares / (weight * weight)


@kernel
def _add_by_rank(
    node: Array, rows: Ints, ranks: Array, found: Array, by_rank: Ints, words: Array, pages: Array
) -> bool:
    """Unless all ranks are equal. A bit of `words` marks a rank that occurs, and one of `pages` a word with such."""
    # Reading the ranks in a loop of their own lets the processor wait for many of them at once.
    differ, first = uint64(0), uint64(ranks[node[0]])
    for i in range(len(node)):
        found[i] = rank = uint64(ranks[node[i]])
        differ |= rank ^ first
    if not differ:
        return False
    word = uint64(0)
    for i in range(len(node)):
        rank, counts, lane, amount = uint64(found[i]), rows[i, _COUNTS], uint64(rows[i, _LANE]), rows[i, _AMOUNT]
        total, subtotal = by_rank[rank, 0], by_rank[rank, lane]
        by_rank[rank, 0], by_rank[rank, lane] = total + counts, subtotal + amount
        word |= uint64(1) << (rank & uint64(63))
    if differ < 64:
        words[first >> uint64(6)] = word
    for i in range(1 if differ < 64 else len(node)):
        rank = uint64(found[i])
        marks, bits = pages[rank >> uint64(12)], words[rank >> uint64(6)]
        pages[rank >> uint64(12)] = marks | uint64(1) << ((rank >> uint64(6)) & uint64(63))
        words[rank >> uint64(6)] = bits | uint64(1) << (rank & uint64(63))
    return True


@kernel
def _scan(
    by_rank: Ints, words: Array, pages: Array, levels: Array, sums: Ints, left_sums: Ints, classify: bool, fewest: int
) -> tuple[bool, float, float]:
    """Whether the feature varies, and the merit and threshold of its best split. Leaves the first three all zero."""
    for lane in range(len(sums)):
        left_sums[lane] = 0
    best, threshold, left_squares, right_squares = -np.inf, 0.0, 0.0, 0.0
    lowest, previous, counts = float32(0), float32(0), 0
    for page in range(len(pages)):
        marks, pages[page] = pages[page], 0
        while marks:
            word = uint64(64 * page) + lowest_bit(marks)
            marks &= marks - uint64(1)
            bits, words[word] = words[word], 0
            while bits:
                rank = (word << uint64(6)) + lowest_bit(bits)
                bits &= bits - uint64(1)
                level, others = levels[rank], sums[0] - counts
                if not counts:
                    lowest = level
                elif level > previous + _SAME_VALUE and counts >= fewest * _ONE_ROW and others >= fewest * _ONE_ROW:
                    left, right = float64(counts & (_ONE_ROW - 1)), float64(others & (_ONE_ROW - 1))
                    if classify:
                        merit = -right * (1 - right_squares / (right * right))
                        merit -= left * (1 - left_squares / (left * left))
                    else:
                        merit = left_squares / left + right_squares / right
                    if merit > best:
                        best, threshold = merit, float64(previous) / 2 + float64(level) / 2
                previous, left_squares, right_squares = level, 0.0, 0.0
                counts += by_rank[rank, 0]
                by_rank[rank, 0] = 0
                for lane in range(uint64(1), uint64(len(sums))):
                    left_sums[lane] += by_rank[rank, lane]
                    by_rank[rank, lane] = 0
                    left_squares += float64(left_sums[lane]) ** 2
                    right_squares += float64(sums[lane] - left_sums[lane]) ** 2
    return previous > lowest + _SAME_VALUE, best, threshold
