"""The k nearest training rows of some queries, as the training rows grow. Of tied rows the earlier wins."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.paths.inputs import WORKSPACE, pieces

_SHORTEST_STAGE = 16
_LONGEST_STAGE = 2560


class Distances:
    """Minkowski distances to the training rows; squared if Euclidean.

    Args:
        by_products: Expand Euclidean distances into one matrix product, as a brute-force search does.
            That is faster, but rounds more than the differences that a tree takes.
    """

    def __init__(self, train: Floats, power: float, by_products: bool) -> None:
        self._power, self._by_products = power, by_products and power == 2
        self._train, self._origin = train, train[0]
        if self._by_products:
            rows = train - self._origin
            self._train = np.column_stack([-2 * rows, np.ones(len(rows)), np.einsum("ij,ij->i", rows, rows)])

    def prepare(self, queries: Floats) -> Floats:
        if not self._by_products:
            return queries
        rows = queries - self._origin
        return np.column_stack([rows, np.einsum("ij,ij->i", rows, rows), np.ones(len(rows))])

    def between(self, prepared: Floats, rows: slice) -> Floats:
        if self._by_products:
            return prepared @ self._train[rows].T
        if named := {1: "cityblock", 2: "sqeuclidean", np.inf: "chebyshev"}.get(self._power):
            return cdist(prepared, self._train[rows], named)
        return cdist(prepared, self._train[rows], "minkowski", p=self._power)

    def in_units(self, distances: Floats) -> Floats:
        return np.sqrt(np.maximum(distances, 0)) if self._power == 2 else distances


class RunningNearest:
    """Takes rows in stages that double, so that about k rows of a stage beat a query's k-th best so far.

    `time` says which of two rows is the earlier, if their positions don't.
    """

    def __init__(self, distances: Distances, queries: Floats, k: int, time: Ints | None = None) -> None:
        self._distances, self._queries, self._k, self._done = distances, distances.prepare(queries), k, 0
        self._time = time
        self._best = np.full((len(queries), k), np.inf)
        self._rows: Array = np.full((len(queries), k), np.iinfo(np.int32).max, dtype=np.int32)

    def walk(self, sizes: Ints) -> Iterator[tuple[Ints, Floats, Ints]]:
        """For each run of sizes: which set of neighbours holds at (size, query), and the sets' distances and
        rows, nearest first. Sizes must be at least k, and must not fall from call to call."""
        while len(sizes):
            start = self._done
            length = max(start, _SHORTEST_STAGE) if start else int(sizes[0])
            self._done = min(start + min(length, _LONGEST_STAGE), int(sizes[-1]))
            distances, rows, queries, entered = self._candidates(slice(start, self._done))
            self._best, self._rows = distances[:, : self._k].copy(), rows[:, : self._k].copy()
            inside, sizes = sizes[sizes <= self._done], sizes[sizes > self._done]
            if len(inside):
                changed = np.zeros((len(inside) + 1, len(rows)), dtype=bool)
                changed[np.searchsorted(inside, entered, side="right"), queries] = True
                for part in pieces(len(inside), 8 * WORKSPACE // rows.size):
                    yield self._sets(inside[part], changed[part], distances, rows)

    def _candidates(self, stage: slice) -> tuple[Floats, Ints, Ints, Ints]:
        """For each query, sorted by distance: its k best so far and the stage's rows that beat the k-th.
        Also each such query and row."""
        block, count, k = self._distances.between(self._queries, stage), len(self._queries), self._k
        if stage.start == 0 and stage.stop > k:  # no size falls inside the first stage
            hits = np.flatnonzero(block <= _kth_at_most(block, k))
        elif self._time is None:
            hits = np.flatnonzero(block < self._best[:, -1:])
        else:
            hits = np.flatnonzero(block <= self._best[:, -1:])
            query, column = np.divmod(hits, max(block.shape[1], 1))
            earlier = self._time[stage][column] < self._time.take(self._rows[query, -1], mode="clip")
            hits = hits[earlier | (block.ravel()[hits] < self._best[query, -1])]
        queries = hits // max(block.shape[1], 1)
        entered = hits - queries * block.shape[1] + stage.start
        counts = np.bincount(queries, minlength=count)
        width = k + counts.max()
        starts = np.arange(count) * width
        slots = np.arange(len(hits)) + (starts + k - counts.cumsum() + counts)[queries]
        distances = np.full((count, width), np.inf)
        rows = np.full((count, width), np.iinfo(np.int32).max, dtype=np.int32)
        distances[:, :k], rows[:, :k] = self._best, self._rows
        distances.ravel()[slots], rows.ravel()[slots] = block.ravel()[hits], entered
        order = distances.argsort(axis=1, kind="stable") + starts[:, None]
        nearest = distances.take(order)
        if self._time is not None and (np.diff(nearest) == 0).any():
            order = np.lexsort((self._time.take(rows, mode="clip"), distances)) + starts[:, None]
        return nearest, rows.take(order), queries, entered

    def _sets(self, sizes: Ints, changed: Array, distances: Floats, rows: Ints) -> tuple[Ints, Floats, Ints]:
        changed[0] = True
        cells = np.flatnonzero(changed)
        steps = cells // len(rows)
        queries, which = cells - steps * len(rows), np.zeros(changed.shape, dtype=np.int64)
        which.ravel()[cells] = np.arange(len(cells))
        present = rows.take(queries, axis=0) < sizes[steps, None].astype(np.int32)
        # The first k candidates of each set that are inside its prefix.
        places = np.flatnonzero(present)
        firsts = np.searchsorted(places, np.arange(0, present.size, present.shape[1]))
        chosen = places.take(firsts[:, None] + np.arange(self._k))
        chosen += ((queries - np.arange(len(steps))) * rows.shape[1])[:, None]
        return np.maximum.accumulate(which, axis=0), distances.take(chosen), rows.take(chosen)


def _kth_at_most(distances: Floats, k: int) -> Floats:
    """A close bound on each query's k-th distance: the k-th of the minima of many groups, which is quicker to find."""
    groups = 16 * k
    if (members := distances.shape[1] // groups) > 1:
        distances = distances[:, : members * groups].reshape(len(distances), members, groups).min(axis=1)
    return np.partition(distances, k - 1, axis=1)[:, k - 1 : k]
