"""Least squares for many count vectors at once, as an average of a few exact fits.

By the Cauchy–Binet formula, the least-squares fit is a weighted mean of the smallest-norm fits through
subsets S of independent points. The weight of S is the product of its counts, times the squared volume that
it spans, times alpha^−|S|. With alpha = 0, only the largest subsets present count.

The subsets' fits are computed once in rationals. What is left per count vector is a mean with positive
weights, whose rounding error is small however ill-conditioned the features are.
"""

import math
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.exact.arithmetic import ROUNDING
from samplewise.exact.lines import ExactDesign

_SMALLEST_WEIGHT = 1e-120


@dataclass(frozen=True, eq=False)
class _Level:
    """The subsets of one size. Each is the subset `parents` of the level below, plus the point `newest`."""

    parents: Ints
    newest: Ints
    members: slice


def most_subsets(design: ExactDesign, largest_size: int) -> int:
    points = len(design.y)
    depth = min(design.features + design.fit_intercept, largest_size, points)
    return sum(math.comb(points, size) for size in range(min(depth, 20) + 1))


class Interpolants:
    def __init__(self, design: ExactDesign, alpha: fmpq, largest_size: int) -> None:
        points = len(design.y)
        subsets: list[tuple[int, ...]] = [()]
        volumes = [fmpq(0 if design.fit_intercept else 1)]
        self._levels: list[_Level] = []
        below = slice(0, 1)
        for _ in range(min(design.features + design.fit_intercept, largest_size)):
            grown = [
                (parent, point, volume)
                for parent in range(below.start, below.stop)
                for point in range(max(subsets[parent], default=-1) + 1, points)
                if (volume := design.volume((*subsets[parent], point)))
            ]
            if not grown:
                break
            below = slice(len(subsets), len(subsets) + len(grown))
            parents, newest, new_volumes = zip(*grown, strict=True)
            self._levels.append(_Level(np.array(parents), np.array(newest), below))
            subsets += [(*subsets[parent], point) for parent, point, _ in grown]
            volumes += new_volumes
        # With an intercept the empty subset has no fit and no weight, so the first point's fit stands in.
        subsets[0] = (0,) if design.fit_intercept else ()
        lines = (design.fit([int(point in subset) for point in range(points)]) for subset in subsets)
        self.residuals = [design.residuals(line) for line in lines]
        """For each subset, its fit's residual at each point."""
        self._tiers: list[slice] = [level.members for level in reversed(self._levels)] + [slice(0, 1)]
        if alpha:
            volumes = [volume / alpha ** len(s) for volume, s in zip(volumes, subsets, strict=True)]
            self._tiers = [slice(None)]
        self._weights = np.zeros(len(subsets))
        for tier in self._tiers:
            largest = max(volumes[tier]) or 1
            self._weights[tier] = [float(volume / largest) for volume in volumes[tier]]
        self.in_range = self._weights[int(design.fit_intercept) :].min() > _SMALLEST_WEIGHT
        """Whether floats can hold the weights."""
        self.rounding = (2 * len(subsets) + 2 * len(self._levels) + 8) * ROUNDING
        """The error of `average`, as a share of the average of the absolute values."""

    def weigh(self, values: Floats) -> Floats:
        """Values of shape (rows, subsets), prepared for `average`."""
        return np.vstack([values * self._weights, self._weights])

    def average(self, weighed: Floats, counts: Array) -> Floats:
        """For counts of shape (points, vectors), the mean of each row of values over the subsets."""
        products = np.empty((len(self._weights), counts.shape[1]))
        products[0] = 1
        for depth, level in enumerate(self._levels):
            counts.take(level.newest, axis=0, out=products[level.members], mode="clip")
            if depth:
                products[level.members] *= products[level.parents]
        sums = weighed[:, self._tiers[0]] @ products[self._tiers[0]]
        for tier in self._tiers[1:]:
            if sums[-1].min() > 0:
                break
            absent = np.flatnonzero(sums[-1] == 0)
            sums[:, absent] = weighed[:, tier] @ products[tier, absent]
        sums[:-1] /= sums[-1]
        return sums[:-1]
