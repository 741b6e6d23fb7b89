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
from samplewise.learners.blend.features import LANES, TOP
from samplewise.learners.compiled import kernel, partition

_CHUNK = 256  # rows that go down a tree together
_DRAWS = 2**12


class Grower:
    """A node is its column, its cut and its left child. A leaf is its own child, and has a value for each output."""

    def __init__(self, rows: int, outputs: int, most_nodes: int, generator: np.random.Generator) -> None:
        self._nodes, self._values = np.empty((most_nodes, 3), np.int32), np.empty((most_nodes, outputs), np.float32)
        self._scratch = (
            generator.integers(2**16, size=_DRAWS + LANES, dtype=np.uint16),
            np.empty((most_nodes, 3), np.int64),
            np.empty(rows, np.uint32),
            np.empty((rows, 2), np.float32),
            np.empty(outputs, np.float32),
            np.empty(LANES, np.int16),
            np.empty((3, LANES), np.float32),
        )
        self._seed = int(generator.integers(2**31))

    def tree(
        self, blocks: Array, rows: Array, pulls: Array, masses: Array, *settings: float
    ) -> tuple[Array, Array, int]:
        """Its nodes, values and depth. `pulls` are the loss's negative gradients, and `masses` its curvatures."""
        count, depth, self._seed = _grow(
            blocks, rows.copy(), pulls, masses, self._seed, *settings, self._nodes, self._values, *self._scratch
        )
        return self._nodes[:count].copy(), self._values[:count].copy(), depth


def add_trees(blocks: Array, nodes: Array, values: Array, roots_and_depths: Array, scores: Array) -> None:
    _add(blocks, nodes, values, roots_and_depths, scores, np.empty(_CHUNK, np.uint32))


@intrinsic
def _try_cuts(_: Any, block: Any, rows: Any, slopes: Any, draws: Any, cuts: Any, sums: Any) -> Any:
    """Draw a cut within the rows' range in each lane, and add up both slopes of the rows above it."""

    def build(context: Any, code: Any, signature: Any, arguments: Any) -> None:
        arrays = (
            context.make_array(kind)(context, code, each) for kind, each in zip(signature.args, arguments, strict=True)
        )
        block, rows, slopes, draws, cuts, sums = arrays
        short, long, real = (ir.VectorType(kind, LANES) for kind in (ir.IntType(16), ir.IntType(32), ir.FloatType()))
        index = ir.IntType(32)

        def at(array: Any, kind: Any, *place: Any) -> Any:
            return code.gep(code.bitcast(array.data, kind.as_pointer()), place)

        def row(i: Any) -> Any:
            return code.load(at(block, short, code.load(at(rows, index, i))), align=2)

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

    return numba.void(block, rows, slopes, draws, cuts, sums), build


@kernel
def _grow(
    blocks: Array,
    order: Array,
    pulls: Array,
    masses: Array,
    seed: int,
    deepest: int,
    fewest: int,
    tries: int,
    window: int,
    penalty: float,
    rate: float,
    nodes: Array,
    values: Array,
    draws: Array,
    spans: Array,
    spare: Array,
    slopes: Array,
    totals: Array,
    cuts: Array,
    sums: Array,
) -> tuple[int, int, int]:
    """Level by level. Of several outputs, a node is cut for the one that two of its rows pull hardest on."""
    spans[0, 0], spans[0, 1], spans[0, 2] = 0, len(order), 0
    node, count, outputs, prior = 0, 1, pulls.shape[1], float32(penalty)
    while node < count:
        start, stop, depth = spans[node, 0], spans[node, 1], spans[node, 2]
        rows, column, cut = order[start:stop], -1, 0
        if depth < deepest and len(rows) >= fewest and count + 2 <= len(nodes):
            output, best = uint64(0), float32(-1)
            for _ in range(2):
                seed = (seed * 1103515245 + 12345) & 0x7FFFFFFF
                row = rows[seed * len(rows) >> 31]
                for j in range(outputs):
                    if pulls[row, j] > best:
                        output, best = uint64(j), pulls[row, j]
            first = seed * (len(rows) - window) >> 31 if len(rows) > window else 0
            rows, pull, mass = rows[first : first + window], float32(0), float32(1e-9)
            for i in range(len(rows)):
                slopes[i, 0], slopes[i, 1] = one, other = pulls[rows[i], output], masses[rows[i], output]
                pull, mass = pull + one, mass + other
            best = float32(1e-9) * mass
            for attempt in range(tries):
                seed, block = (seed * 1103515245 + 12345) & 0x7FFFFFFF, attempt % len(blocks)
                _try_cuts(blocks[block], rows, slopes, draws[seed >> 19 :], cuts, sums)
                for lane in range(LANES):
                    above = sums[1, lane]
                    excess = sums[0, lane] - pull / mass * above
                    sums[2, lane] = (
                        excess * excess * (mass + prior + prior) / ((above + prior) * (abs(mass - above) + prior))
                    )
                for lane in range(LANES):
                    if sums[2, lane] > best:
                        best, column, cut = sums[2, lane], block * LANES + lane, cuts[lane]
        for j in range(outputs):
            values[node, j] = totals[j] = 0
        if column >= 0:
            middle = partition(order, start, stop, blocks[column // LANES, :, column % LANES], cut, spare)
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
def _add(blocks: Array, nodes: Array, values: Array, trees: Array, scores: Array, places: Array) -> None:
    for first in range(0, len(scores), _CHUNK):
        part = scores[first : first + _CHUNK]
        for tree in range(len(trees)):
            own, leaves = nodes[trees[tree, 0] :], values[trees[tree, 0] :]
            for i in range(len(part)):
                places[i] = 0
            for _ in range(trees[tree, 1]):
                for i in range(len(part)):
                    node, column = places[i], uint64(own[places[i], 0])
                    value = blocks[column // uint64(LANES), uint64(first + i), column % uint64(LANES)]
                    places[i] = own[node, 2] + (value > own[node, 1])
            for i in range(len(part)):
                if part.shape[1] == 1:
                    part[i, 0] += leaves[places[i], 0]
                else:
                    for j in range(part.shape[1]):
                        part[i, j] += leaves[places[i], j]
