"""Finds rows that differ by far less than others do, as after rounding, jitter or a second scan."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

from samplewise.core.arrays import Floats, Ints
from samplewise.sources.checks.cells import CLEAR_Z, STRAY, Cells

_FEWEST_ROWS, _SCREENED_ROWS, _NEIGHBOURS = 50, 300, 24
_GAPS = (0.3, 0.1, 0.03)  # the distance of a row's last copy, as a share of that of the next row


def near_copies(cells: Cells, rows: Ints, columns: list[int]) -> Ints | None:
    """For each of these distinct rows, the position of the first of its near copies. A few rows are screened first."""
    if len(rows) < _FEWEST_ROWS or len(columns) < 2:
        return None
    points = cells.points(rows, columns)
    screened = np.random.default_rng(0).permutation(len(rows))[:_SCREENED_ROWS]
    search = NearestNeighbors(n_neighbors=1 + _NEIGHBOURS, algorithm="brute").fit(points)
    distances, neighbours = (each[:, 1:] for each in search.kneighbors(points[screened]))
    ratios = (distances[:, :-1] + 1e-9) / (distances[:, 1:] + 1e-9)
    last, gap = ratios.argmin(axis=1), ratios.min(axis=1)
    for most in _GAPS:
        # By chance, in any number of dimensions, a gap is at least as often in the next band as in this one.
        found, band = np.flatnonzero(gap < most), np.count_nonzero((gap >= most) & (gap < 2 * most))
        if len(found) < max(2 * STRAY * len(screened), 2 * band + CLEAR_Z * np.sqrt(band + 1)):
            continue
        own, copy, other = rows[screened[found]], neighbours[found, last[found]], neighbours[found, last[found] + 1]
        # Rows that differ in one column alone are next to each other on a grid, unless most gaps are very wide.
        jittered = (
            np.median((np.abs(cells.matrix[own] * 1.0 - cells.matrix[rows[copy]])[:, columns] > 0).sum(axis=1)) > 1
        )
        alike = cells.unlike(own, rows[copy]).mean() <= min(cells.unlike(own, rows[other]).mean(), 1) / 2
        if alike and (jittered or 2 * np.sum(gap < _GAPS[-1]) > np.sum(gap < _GAPS[0])):
            return _linked(points, 1.5 * np.quantile(distances[found, last[found]], 0.9))
    return None


def _linked(points: Floats, radius: float) -> Ints:
    """Where rows lie so thick that all neighbours are within the radius, they are no copies."""
    distances, neighbours = KDTree(points).query(points, _NEIGHBOURS, distance_upper_bound=radius + 1e-9)
    row, rank = np.nonzero(np.isfinite(distances) & np.isinf(distances[:, -1:]))
    sets = connected_components(coo_array((np.ones(len(row)), (row, neighbours[row, rank])), (len(points),) * 2))[1]
    return np.unique(sets, return_index=True)[1][sets]
