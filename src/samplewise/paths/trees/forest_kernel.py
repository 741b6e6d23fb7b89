"""One tree of a random forest, for Gini impurity or squared error.

Nothing is sorted. A node's rows are added up by the rank of their value, and a bitmap gives the ranks that occur, in
order. That changes the order of the sums, so the tree is scikit-learn's only if they are exact: whole numbers.
"""

import numpy as np
from numba import float32, float64, uint64

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.paths.trees.compiled import kernel, lowest_bit, partition

_SAME_VALUE = np.float32(1e-7)
_PURE = float(np.finfo(float).eps)
"""These two are fixed in scikit-learn: the gap within which values are not split, and the impurity of a pure node."""


class Grower:
    """Grows trees on one table, whose first rows are the training rows.

    Args:
        columns: (features, rows) in single precision.
        y: The class's number, or the target.
        classes: How many there are; 0 for a regression.
        limits: The features tried in a node, the greatest depth, the fewest rows to split and the fewest in a leaf.
    """

    def __init__(self, columns: Array, y: Array, classes: int, limits: tuple[int, int, int, int]) -> None:
        size, width = len(y), max(classes, 1)
        ranks, levels = np.empty((len(columns), size), dtype=np.uint32), np.empty((len(columns), size), np.float32)
        for feature, column in enumerate(columns):
            distinct, ranks[feature] = np.unique(column[:size], return_inverse=True)
            levels[feature, : len(distinct)] = distinct
        # A class adds 1 to a sum of its own, and a target adds itself to the only sum.
        lanes, amounts = (y, np.ones(size)) if classes else (np.zeros(size), y)
        self.totals = np.zeros((columns.shape[1], width))
        """The sum over the trees of each row's class shares, or of its prediction."""
        self._table = (columns, ranks, levels, lanes.astype(np.uint32), amounts.astype(float), bool(classes), *limits)
        self._scratch = (
            *np.empty((2, columns.shape[1]), dtype=np.uint32),
            *np.empty((2, len(columns)), dtype=np.int64),
            np.empty((size + 1, 6), dtype=np.int64),
            np.zeros((int(ranks.max()) + 1, width + 2)),
            np.zeros(size // 64 + 1, dtype=np.uint64),
            np.zeros(size // 64**2 + 1, dtype=np.uint64),
            *np.empty((2, width)),
        )

    def add_tree(self, copies: Ints, seed: int) -> None:
        """`copies` is how often the bootstrap drew each training row; `seed` starts the draws of features."""
        _grow(self.totals, copies.astype(float), seed, *self._table, *self._scratch)


@kernel
def _grow(
    totals: Floats,
    copies: Floats,
    seed: int,
    columns: Array,
    ranks: Array,
    levels: Array,
    lanes: Array,
    amounts: Floats,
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
    by_rank: Floats,
    words: Array,
    pages: Array,
    sums: Floats,
    left_sums: Floats,
) -> None:
    """Depth first, left before right. Rows outside the bootstrap sample follow the splits in a range of their own."""
    width, drawn, other = len(sums), 0, len(order)
    for row in range(len(order)):
        if row < len(copies) and copies[row] > 0:
            order[drawn] = row
            drawn += 1
        else:
            other -= 1
            order[other] = row
    for feature in range(len(features)):
        features[feature] = feature
    state = seed if seed else 1
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3], stack[0, 4], stack[0, 5] = 0, drawn, drawn, len(order), 0, 0
    height = 1
    while height:
        height -= 1
        start, stop, other_start, other_stop = stack[height, 0], stack[height, 1], stack[height, 2], stack[height, 3]
        depth, known = stack[height, 4], stack[height, 5]
        weight, impurity = _describe(order, start, stop, copies, lanes, amounts, classify, sums)
        best, best_feature, threshold = -np.inf, -1, 0.0
        # features[:known] are constant in the parent, [known:constant] here too, and [untried:] have been tried.
        constant, untried, redrawn, visited = known, len(features), 0, 0
        splits = depth < deepest and stop - start >= fewest_to_split and impurity > _PURE
        while splits and untried > constant and (visited < tries or untried == len(features)):
            visited += 1
            state ^= (state << 13) & 0xFFFFFFFF
            state ^= state >> 17
            state ^= (state << 5) & 0xFFFFFFFF
            place = redrawn + (state & 0x7FFFFFFF) % (untried - (constant - known) - redrawn)
            if place < known:
                features[redrawn], features[place] = features[place], features[redrawn]
                redrawn += 1
                continue
            place += constant - known
            feature = features[place]
            for i in range(start, stop):
                row = order[uint64(i)]
                rank = uint64(ranks[uint64(feature), row])
                by_rank[rank, 0] += 1.0
                by_rank[rank, 1] += copies[row]
                by_rank[rank, uint64(2) + lanes[row]] += copies[row] * amounts[row]
                words[rank >> uint64(6)] |= uint64(1) << (rank & uint64(63))
                pages[rank >> uint64(12)] |= uint64(1) << ((rank >> uint64(6)) & uint64(63))
            for k in range(width):
                left_sums[k] = 0.0
            left_rows = left = left_squares = right_squares = 0.0
            lowest = previous = float32(0)
            for page in range(len(pages)):
                while pages[page]:
                    word = uint64(64 * page) + lowest_bit(pages[page])
                    pages[page] &= pages[page] - uint64(1)
                    bits, words[word] = words[word], 0
                    while bits:
                        rank = (word << uint64(6)) + lowest_bit(bits)
                        bits &= bits - uint64(1)
                        level = levels[uint64(feature), rank]
                        if not left_rows:
                            lowest = level
                        elif level > previous + _SAME_VALUE and fewest <= left_rows <= stop - start - fewest:
                            right = weight - left
                            if classify:
                                merit = -right * (1 - right_squares / (right * right))
                                merit -= left * (1 - left_squares / (left * left))
                            else:
                                merit = left_squares / left + right_squares / right
                            if merit > best:
                                best, best_feature = merit, feature
                                threshold = float64(previous) / 2 + float64(level) / 2
                        previous, left_squares, right_squares = level, 0.0, 0.0
                        left_rows, left = left_rows + by_rank[rank, 0], left + by_rank[rank, 1]
                        by_rank[rank, 0] = by_rank[rank, 1] = 0.0
                        for k in range(width):
                            left_sums[k] += by_rank[rank, k + 2]
                            by_rank[rank, k + 2] = 0.0
                            left_squares += left_sums[k] * left_sums[k]
                            right_squares += (sums[k] - left_sums[k]) * (sums[k] - left_sums[k])
            if previous <= lowest + _SAME_VALUE:
                features[place], features[constant] = features[constant], feature
                constant += 1
            else:
                untried -= 1
                features[place], features[untried] = features[untried], feature
        if splits:
            for i in range(known):
                features[i] = constants[i]
            for i in range(known, constant):
                constants[i] = features[i]
        if best_feature >= 0:
            cut = partition(order, start, stop, columns[best_feature], threshold, spare)
            left, left_impurity = _describe(order, start, cut, copies, lanes, amounts, classify, left_sums)
            right, right_impurity = _describe(order, cut, stop, copies, lanes, amounts, classify, left_sums)
            fall = impurity - right / weight * right_impurity - left / weight * left_impurity
            if weight / len(copies) * fall + _PURE >= 0:
                other_cut = partition(order, other_start, other_stop, columns[best_feature], threshold, spare)
                stack[height, 0], stack[height, 2] = cut, other_cut
                stack[height + 1, 0], stack[height + 1, 1] = start, cut
                stack[height + 1, 2], stack[height + 1, 3] = other_start, other_cut
                stack[height, 4] = stack[height + 1, 4] = depth + 1
                stack[height, 5] = stack[height + 1, 5] = constant
                height += 2
                continue
        for k in range(width):
            if sums[k]:
                value = sums[k] / weight
                for i in range(start, stop):
                    totals[order[uint64(i)], k] += value
                for i in range(other_start, other_stop):
                    totals[order[uint64(i)], k] += value


@kernel
def _describe(
    order: Array, start: int, stop: int, copies: Floats, lanes: Array, amounts: Floats, classify: bool, sums: Floats
) -> tuple[float, float]:
    """The weight and the impurity of a range of rows. Their sums are written to `sums`."""
    weight = squares = 0.0
    for k in range(len(sums)):
        sums[k] = 0.0
    for i in range(start, stop):
        row = order[uint64(i)]
        weight += copies[row]
        sums[lanes[row]] += copies[row] * amounts[row]
        squares += copies[row] * amounts[row] * amounts[row]
    if not classify:
        return weight, squares / weight - (sums[0] / weight) * (sums[0] / weight)
    squares = 0.0
    for k in range(len(sums)):
        squares += sums[k] * sums[k]
    return weight, 1 - squares / (weight * weight)
