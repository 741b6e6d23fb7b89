"""Grows and applies trees whose cuts are the best of some drawn at random.

Features are 16-bit, in blocks of LANES, so that one pass over a node's rows tries a cut in each of a block's columns.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import float32, uint64
from numba.core import cgutils
from numba.extending import intrinsic

from samplewise.core.abandon import stop_if_abandoned
from samplewise.core.arrays import Array
from samplewise.learners.blend.features import LANES, TOP, View
from samplewise.learners.compiled import decay, kernel, partition

PLACES = 256  # rows that go down a tree together
_MOST_ROWS, _WINDOW = 200_000, 8192  # the runs of rows on which a tree is grown, and a cut is chosen
_DRAWS = 2**12  # places in a table of random numbers


class Grower:
    """A node is its column, its cut and its left child. A leaf is its own child, and has a value for each output.

    `settings` are the greatest depth, the blocks of cuts tried, the fewest rows to split, the penalty and the rate.
    """

    def __init__(self, Y: Array, weights: Array, count: int, settings: tuple[Any, ...], generator: Any) -> None:
        (rows, outputs), self._seed = Y.shape, int(generator.integers(2**31))
        most = min(2 * rows, 2 ** (settings[0] + 1))
        nodes, values = np.empty((count * most, 3), np.uint32), np.empty((count * most, outputs), np.float32)
        self._grown = nodes, values, np.empty((count, 2), np.int64)
        draws = generator.integers(2**16, size=_DRAWS + settings[1] * LANES, dtype=np.uint16)
        reals = (np.empty(size, np.float32) for size in ((min(rows, _WINDOW), 2), outputs, LANES))
        wholes = np.empty((most, 3), np.int64), np.empty(max(rows, PLACES), np.uint32), np.empty(LANES, np.int16)
        targets = Y, weights.astype(np.float32), np.empty_like(Y), np.empty_like(Y), np.empty(rows, np.uint32)
        self._state = targets, settings, (draws, *wholes, *reals)

    def trees(self, view: View, rows: Array, scores: Array, *, classify: bool, boost: bool) -> list[Array]:
        """The nodes, values, and roots and depths of `count` trees.

        They learn what the `scores` miss, which to `classify` are log odds. To `boost` is to add each to the scores.
        """
        stop_if_abandoned()
        self._seed, used = _trees(view.lanes, rows, scores, classify, boost, self._seed, self._grown, *self._state)
        nodes, values, roots_and_depths = self._grown
        return [nodes[:used].copy(), values[:used].copy(), roots_and_depths.copy()]


@intrinsic
def _best_cuts(_: Any, block: Any, tries: Any, node: Any, arrays: Any) -> Any:
    """In each lane of a block, the best of some cuts drawn within the rows' range, and its gain.

    `node` is the mean pull, the mass and the penalty. `slopes` has each row's pull and mass.
    """

    def build(context: Any, code: Any, signature: Any, arguments: Any) -> None:
        pairs = zip(signature.args[3], cgutils.unpack_tuple(code, arguments[3]), strict=True)
        X, rows, slopes, draws, cuts, gains = (context.make_array(kind)(context, code, each) for kind, each in pairs)
        short, long, real = (ir.VectorType(kind, LANES) for kind in (ir.IntType(16), ir.IntType(32), ir.FloatType()))
        index, stride = ir.IntType(32), code.udiv(code.extract_value(X.shape, 1), ir.IntType(64)(LANES))

        def at(array: Any, kind: Any, *place: Any) -> Any:
            return code.gep(code.bitcast(array.data, kind.as_pointer()), place)

        def row(i: Any) -> Any:
            start = code.mul(code.zext(code.load(at(rows, index, i)), stride.type), stride)
            return code.load(at(X, short, code.add(start, arguments[0])), align=2)

        def spread(value: Any) -> Any:
            return code.shuffle_vector(code.insert_element(real(0), value, index(0)), real(0), long(0))

        def variables(*values: Any) -> list[Any]:
            return [cgutils.alloca_once_value(code, each) for each in values]

        def change(variable: Any, where: Any, new: Any) -> None:
            code.store(code.select(where, new, code.load(variable)), variable)

        mean, mass, prior = map(spread, cgutils.unpack_tuple(code, arguments[2]))
        low, high, best_cut, best_gain = variables(short(TOP), short(0), short(0), real(0))
        with cgutils.for_range(code, rows.nitems) as loop:
            new = row(loop.index)
            for end, beyond in ((low, "<"), (high, ">")):
                change(end, code.icmp_signed(beyond, new, code.load(end)), new)
        span = code.zext(code.sub(code.load(high), code.load(low)), long)
        with cgutils.for_range(code, arguments[1]) as attempt:
            share = code.zext(code.load(at(draws, short, attempt.index), align=2), long)
            cut = code.add(code.load(low), code.trunc(code.lshr(code.mul(span, share), long(16)), short))
            totals = variables(real(0), real(0))
            with cgutils.for_range(code, rows.nitems) as loop:
                is_above = code.icmp_signed(">", row(loop.index), cut)
                for i, total in enumerate(totals):
                    slope = code.load(at(slopes, ir.ArrayType(ir.FloatType(), 2), loop.index, index(i)))
                    change(total, is_above, code.fadd(code.load(total), spread(slope)))
            pull, above = map(code.load, totals)
            excess, below = code.fsub(pull, code.fmul(mean, above)), code.fsub(mass, above)
            gain = code.fdiv(code.fmul(excess, excess), code.fmul(code.fadd(above, prior), code.fadd(below, prior)))
            is_better = code.and_(
                *(code.fcmp_ordered(">", *pair) for pair in ((gain, code.load(best_gain)), (above, real(0))))
            )
            change(best_cut, is_better, cut)
            change(best_gain, is_better, gain)
        code.store(code.load(best_cut), at(cuts, short, index(0)), align=2)
        code.store(code.load(best_gain), at(gains, real, index(0)), align=4)

    return numba.void(block, tries, node, arrays), build


@kernel
def _next(seed: int) -> int:
    """A linear congruential generator of 31 bits, of which only the upper ones are used."""
    return (seed * 1103515245 + 12345) & 0x7FFFFFFF


@kernel
def _trees(
    X: Array,
    rows: Array,
    scores: Array,
    classify: bool,
    boost: bool,
    seed: int,
    grown: Any,
    targets: Any,
    settings: Any,
    arrays: Any,
) -> tuple[int, int]:
    """`pulls` are the loss's negative gradients, and `masses` its curvatures. The rows take their turns in runs."""
    (nodes, values, roots_and_depths), (Y, weights, pulls, masses, order) = grown, targets
    used, first, taken = 0, seed % len(rows), min(len(rows), _MOST_ROWS)
    for tree in range(len(roots_and_depths)):
        if classify:
            write_chances(scores, masses)
        said = masses if classify else scores
        if Y.shape[1] == 1:  # a loop that runs in lanes
            for i in range(len(Y)):
                pulls[i, 0], masses[i, 0] = _slopes(Y[i, 0], said[i, 0], weights[i], classify)
        else:
            for i in range(len(Y)):
                for j in range(Y.shape[1]):
                    pulls[i, j], masses[i, j] = _slopes(Y[i, j], said[i, j], weights[i], classify)
        for i in range(taken):
            order[i] = rows[uint64(first + i if first + i < len(rows) else first + i - len(rows))]
        first = (first + taken) % len(rows)
        count, depth, seed = _grow(X, order[:taken], pulls, masses, nodes[used:], values[used:], seed, settings, arrays)
        roots_and_depths[tree, 0], roots_and_depths[tree, 1] = used, depth
        used += count
        if boost:
            add_trees(X, nodes, values, roots_and_depths[tree : tree + 1], scores, arrays[2])
    return seed, used


@kernel
def _slopes(y: float, said: float, weight: float, classify: bool) -> tuple[float, float]:
    return (y - said) * weight, (float32(1) - said) * said * weight if classify else weight


@kernel
def write_chances(scores: Array, chances: Array) -> None:
    """Of the second of two classes, or of each of more."""
    if scores.shape[1] == 1:
        for i in range(len(scores)):
            odds = decay(abs(scores[i, 0]))
            chances[i, 0] = (float32(1) if scores[i, 0] > 0 else odds) / (float32(1) + odds)
        return
    for i in range(len(scores)):
        most, total = scores[i, 0], float32(0)
        for j in range(scores.shape[1]):
            most = max(most, scores[i, j])
        for j in range(scores.shape[1]):
            chances[i, j] = decay(most - scores[i, j])
        for j in range(scores.shape[1]):
            total += chances[i, j]
        for j in range(scores.shape[1]):
            chances[i, j] /= total


@kernel
def _grow(
    X: Array,
    order: Array,
    pulls: Array,
    masses: Array,
    nodes: Array,
    values: Array,
    seed: int,
    settings: Any,
    arrays: Any,
) -> Any:
    """Level by level. Of several outputs, a node is cut for the one that two of its rows pull hardest on."""
    deepest, tries, fewest, penalty, rate = settings
    draws, spans, spare, cuts, slopes, totals, gains = arrays
    blocks = X.shape[1] // LANES
    spans[0, 0], spans[0, 1], spans[0, 2] = 0, len(order), 0
    node, count, outputs, prior, tries = 0, 1, pulls.shape[1], float32(penalty), (tries + blocks - 1) // blocks
    while node < count:
        start, stop, depth = spans[node, 0], spans[node, 1], spans[node, 2]
        rows, column, cut = order[start:stop], -1, 0
        if depth < deepest and len(rows) >= fewest:
            output, best = uint64(0), float32(-1)
            for _ in range(2):
                seed = _next(seed)
                row = rows[seed * len(rows) >> 31]
                for j in range(outputs):
                    if pulls[row, j] > best:
                        output, best = uint64(j), pulls[row, j]
            first = seed * (len(rows) - len(slopes)) >> 31 if len(rows) > len(slopes) else 0
            rows, pull, mass = rows[first : first + len(slopes)], float32(0), float32(1e-9)
            for i in range(len(rows)):
                slopes[i, 0], slopes[i, 1] = one, other = pulls[rows[i], output], masses[rows[i], output]
                pull, mass = pull + one, mass + other
            best = float32(1e-10)
            for block in range(blocks):
                seed = _next(seed)
                drawn = draws[seed * _DRAWS >> 31 :]
                _best_cuts(block, tries, (pull / mass, mass, prior), (X, rows, slopes, drawn, cuts, gains))
                for lane in range(LANES):
                    if gains[lane] > best:
                        best, column, cut = gains[lane], block * LANES + lane, cuts[lane]
        for j in range(outputs):
            values[node, j] = totals[j] = 0
        if column >= 0:
            middle = partition(order, start, stop, X[:, column], cut, spare)
            nodes[node, 0], nodes[node, 1], nodes[node, 2] = column, cut, count
            spans[count, 0], spans[count, 1], spans[count, 2] = start, middle, depth + 1
            spans[count + 1, 0], spans[count + 1, 1], spans[count + 1, 2] = middle, stop, depth + 1
            count += 2
        else:
            nodes[node, 0], nodes[node, 1], nodes[node, 2] = 0, TOP, node
            pull = mass = float32(0)
            for row in order[start:stop]:
                if outputs == 1:  # sums that stay in registers
                    values[node, 0], totals[0] = pull, mass = pull + pulls[row, 0], mass + masses[row, 0]
                else:
                    for j in range(outputs):
                        values[node, j] += pulls[row, j]
                        totals[j] += masses[row, j]
            for j in range(outputs):
                values[node, j] *= float32(rate) / (totals[j] + prior)
        node += 1
    return count, spans[count - 1, 2], seed


@kernel
def add_trees(X: Array, nodes: Array, values: Array, roots_and_depths: Array, scores: Array, places: Array) -> None:
    for first in range(0, len(scores), PLACES):
        rows, part = X[first : first + PLACES], scores[first : first + PLACES]
        for tree in range(len(roots_and_depths)):
            own, leaves = nodes[roots_and_depths[tree, 0] :], values[roots_and_depths[tree, 0] :]
            for i in range(len(part)):
                places[i] = own[0, 2] + (rows[i, own[0, 0]] > own[0, 1])
            for _ in range(1, roots_and_depths[tree, 1]):
                for i in range(len(part)):
                    places[i] = own[places[i], 2] + (rows[i, own[places[i], 0]] > own[places[i], 1])
            for i in range(len(part)):
                if part.shape[1] == 1:
                    part[i, 0] += leaves[places[i], 0]
                else:
                    for j in range(part.shape[1]):
                        part[i, j] += leaves[places[i], j]
