"""Grows and applies one tree whose cuts are the best of some drawn at random.

Features are 16-bit, in blocks of LANES, so that one pass over a node's rows tries a cut in each of a block's columns.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import float32, uint64
from numba.core import cgutils
from numba.extending import intrinsic

from samplewise.core.arrays import Array
from samplewise.learners.blend.features import LANES, TOP, View
from samplewise.learners.compiled import kernel, partition

PLACES = 256  # rows that go down a tree together
_MOST_ROWS, _WINDOW = 200_000, 8192  # the runs of rows on which a tree is grown, and a cut is chosen
_DRAWS = 2**12  # places in a table of random numbers


class Grower:
    """A node is its column, its cut and its left child. A leaf is its own child, and has a value for each output.

    `settings` are the greatest depth, the blocks of cuts tried, the fewest rows to split, the penalty and the rate.
    """

    def __init__(self, shape: tuple[int, ...], settings: tuple[Any, ...], generator: np.random.Generator) -> None:
        rows, outputs = shape
        most, self._seed = min(2 * rows, 2 ** (settings[0] + 1)), int(generator.integers(2**31))
        self._nodes, self._values = np.empty((most, 3), np.uint32), np.empty((most, outputs), np.float32)
        draws = generator.integers(2**16, size=_DRAWS + LANES, dtype=np.uint16)
        reals = (np.empty(size, np.float32) for size in ((rows, 2), outputs, (3, LANES)))
        wholes = np.empty((most, 3), np.int64), np.empty(rows, np.uint32), np.empty(LANES, np.int16)
        self._state = settings, (self._nodes, self._values, draws, *wholes, *reals)

    def tree(self, view: View, rows: Array, pulls: Array, masses: Array) -> tuple[Array, Array, int]:
        """Its nodes, values and depth. `pulls` are the loss's negative gradients, and `masses` its curvatures."""
        rows = rows[self._seed % max(len(rows) - _MOST_ROWS, 1) :][:_MOST_ROWS].copy()
        count, depth, self._seed = _grow(view.lanes, rows, pulls, masses, self._seed, *self._state)
        return self._nodes[:count].copy(), self._values[:count].copy(), depth


@intrinsic
def _try_cuts(_: Any, block: Any, X: Any, rows: Any, slopes: Any, draws: Any, cuts: Any, sums: Any) -> Any:
    """Draw a cut within the rows' range in each lane of a block, and add up both slopes of the rows above it."""

    def build(context: Any, code: Any, signature: Any, arguments: Any) -> None:
        pairs = zip(signature.args[1:], arguments[1:], strict=True)
        X, rows, slopes, draws, cuts, sums = (context.make_array(kind)(context, code, each) for kind, each in pairs)
        short, long, real = (ir.VectorType(kind, LANES) for kind in (ir.IntType(16), ir.IntType(32), ir.FloatType()))
        index, stride = ir.IntType(32), code.udiv(code.extract_value(X.shape, 1), ir.IntType(64)(LANES))

        def at(array: Any, kind: Any, *place: Any) -> Any:
            return code.gep(code.bitcast(array.data, kind.as_pointer()), place)

        def row(i: Any) -> Any:
            start = code.mul(code.zext(code.load(at(rows, index, i)), stride.type), stride)
            return code.load(at(X, short, code.add(start, arguments[0])), align=2)

        low, high, *totals = (
            cgutils.alloca_once_value(code, each) for each in (short(TOP), short(0), real(0), real(0))
        )
        with cgutils.for_range(code, rows.nitems) as loop:
            new = row(loop.index)
            for end, beyond in ((low, "<"), (high, ">")):
                code.store(code.select(code.icmp_signed(beyond, new, code.load(end)), new, code.load(end)), end)
        span = code.zext(code.sub(code.load(high), code.load(low)), long)
        share = code.zext(code.load(at(draws, short, index(0)), align=2), long)
        cut = code.add(code.load(low), code.trunc(code.lshr(code.mul(span, share), long(16)), short))
        code.store(cut, at(cuts, short, index(0)), align=2)
        with cgutils.for_range(code, rows.nitems) as loop:
            above = code.icmp_signed(">", row(loop.index), cut)
            for i, total in enumerate(totals):
                slope = code.load(at(slopes, ir.ArrayType(ir.FloatType(), 2), loop.index, index(i)))
                spread = code.shuffle_vector(code.insert_element(real(0), slope, index(0)), real(0), long(0))
                code.store(code.select(above, code.fadd(code.load(total), spread), code.load(total)), total)
        for i, total in enumerate(totals):
            code.store(code.load(total), at(sums, real, index(i)), align=4)

    return numba.void(block, X, rows, slopes, draws, cuts, sums), build


@kernel
def _next(seed: int) -> int:
    """A linear congruential generator of 31 bits, of which only the upper ones are used."""
    return (seed * 1103515245 + 12345) & 0x7FFFFFFF


@kernel
def _grow(X: Array, order: Array, pulls: Array, masses: Array, seed: int, settings: Any, arrays: Any) -> Any:
    """Level by level. Of several outputs, a node is cut for the one that two of its rows pull hardest on."""
    deepest, tries, fewest, penalty, rate = settings
    nodes, values, draws, spans, spare, cuts, slopes, totals, sums = arrays
    blocks = X.shape[1] // LANES
    spans[0, 0], spans[0, 1], spans[0, 2] = 0, len(order), 0
    node, count, outputs, prior = 0, 1, pulls.shape[1], float32(penalty)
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
            first = seed * (len(rows) - _WINDOW) >> 31 if len(rows) > _WINDOW else 0
            rows, pull, mass = rows[first : first + _WINDOW], float32(0), float32(1e-9)
            for i in range(len(rows)):
                slopes[i, 0], slopes[i, 1] = one, other = pulls[rows[i], output], masses[rows[i], output]
                pull, mass = pull + one, mass + other
            best = float32(1e-10)
            for attempt in range((tries + blocks - 1) // blocks * blocks):
                seed, block = _next(seed), attempt % blocks
                _try_cuts(block, X, rows, slopes, draws[seed * _DRAWS >> 31 :], cuts, sums)
                for lane in range(LANES):
                    above = sums[1, lane]
                    excess = sums[0, lane] - pull / mass * above
                    gain = excess * excess / ((above + prior) * (abs(mass - above) + prior))
                    sums[2, lane] = gain if above > 0 else 0
                for lane in range(LANES):
                    if sums[2, lane] > best:
                        best, column, cut = sums[2, lane], block * LANES + lane, cuts[lane]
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
