"""The distinct training sets of a size, as count vectors: how often each point was drawn."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations, pairwise

import numpy as np
from flint import fmpq

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.exact.arithmetic import ROUNDING
from samplewise.exact.binomial import reach, windows

NEGLIGIBLE = 1e-18
"""Count vectors this much less likely than the likeliest are pruned."""
VANISHING = 1e-280
"""The cutoff when nothing should be pruned: floats cannot hold much smaller weights."""
_BATCH = 20_000


@dataclass(frozen=True, eq=False)
class Batch:
    """Count vectors of one or more sizes.

    Attributes:
        counts: (points, sizes, vectors).
        weights: (sizes, vectors): their probabilities, with 0 for padding.
        dropped: Per size, a bound on the probability of the vectors left out.
        rounding: A bound on the relative error of each weight.
    """

    sizes: Ints
    counts: Array
    weights: Floats
    dropped: Floats
    rounding: float


def likely_vectors(p: Sequence[fmpq], sizes: Ints, cutoff: float) -> Iterator[Batch]:
    """Batches that cover `sizes` in order. A multinomial is a chain of binomials, rarest point first."""
    order = sorted(range(len(p)), key=p.__getitem__)
    later = list(accumulate(p[point] for point in reversed(order)))[::-1]
    odds = [float(p[point] / rest) for point, rest in zip(order, later[1:], strict=False)]
    if len(p) == 1:
        yield Batch(sizes, sizes[None, :, None], np.ones((len(sizes), 1)), np.zeros(len(sizes)), 0.0)
    elif len(p) == 2:
        yield from _two_points(order, odds[0], sizes, cutoff)
    else:
        yield from (_many_points(order, odds, int(size), cutoff) for size in sizes)


def _two_points(order: list[int], odds: float, sizes: Ints, cutoff: float) -> Iterator[Batch]:
    """One size is too little work for a NumPy call, so neighbouring sizes share a batch."""
    start, width = 0, 3 + sum(reach(int(sizes[0]), odds, cutoff))
    while start < len(sizes):
        similar = int(np.searchsorted(sizes, 4 * sizes[start] + 100))
        stop = min(start + 1 + _BATCH // width, similar)
        rare = windows(sizes[start:stop], odds, cutoff)
        counts = np.empty((2, *rare.counts.shape))
        counts[order[0]] = rare.counts
        np.subtract(sizes[start:stop, None], rare.counts, out=counts[order[1]])
        yield Batch(sizes[start:stop], counts, rare.weights, rare.dropped, rare.rounding)
        start, width = stop, rare.counts.shape[1]


def _many_points(order: list[int], odds: list[float], size: int, cutoff: float) -> Batch:
    left, weights = np.array([size], dtype=np.int32), np.ones(1)
    links, dropped, rounding = [], 0.0, 0.0
    for level_odds in odds:
        fewest = left.min()
        table = windows(np.arange(fewest, left.max() + 1), level_odds, cutoff)
        row = left - fewest
        joint = table.weights[row]
        joint *= weights[:, None]
        kept = joint >= joint.max() * cutoff
        dropped += weights @ table.dropped[row] + joint.sum(where=~kept)
        rounding += table.rounding + ROUNDING
        parent = np.repeat(np.arange(len(row), dtype=np.int32), kept.sum(axis=1))
        count = table.counts.astype(np.int32)[row][kept]
        left, weights = left[parent] - count, joint[kept]
        links.append((parent, count))
    # The links are a tree with one level per point: each node's parent and its count.
    counts = np.empty((len(order), len(left)), dtype=np.int32)
    counts[order[-1]] = left
    nodes: Array | slice = slice(None)
    for point, (parent, count) in zip(order[-2::-1], reversed(links), strict=True):
        counts[point], nodes = count[nodes], parent[nodes]
    return Batch(np.array([size]), counts[:, None], weights[None], np.array([dropped]), rounding)


def count_vectors(size: int, points: int) -> int:
    return math.comb(size + points - 1, points - 1)


def every_vector(size: int, points: int) -> Iterator[list[int]]:
    """All count vectors: the ways to put bars between the points' rows."""
    places = size + points - 1
    for bars in combinations(range(places), points - 1):
        yield [after - before - 1 for before, after in pairwise((-1, *bars, places))]
