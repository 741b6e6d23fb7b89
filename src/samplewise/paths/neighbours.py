"""k nearest neighbours from one sweep over the distances.

A query's k best change only about k·ln(n/k) times in n rows, so a vote is taken only when they do.
"""

from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.task import Output
from samplewise.paths.base import Block, Job, Method, part_of
from samplewise.paths.inputs import WORKSPACE, pieces, read, require_ordinary, width_of
from samplewise.paths.nearest import Distances, RunningNearest
from samplewise.paths.onepass import Pass, alone
from samplewise.paths.prepared import PreparedRows
from samplewise.paths.steps import bare, unwrap

MOST_ROWS = 200_000
MOST_NEIGHBOURS_HELD = 32 * WORKSPACE

_QUERIES = 256
_NEGLIGIBLE_NANOSECONDS = 3e7
_REFIT_OVERHEAD = 4e6
_COPYING = 10
_POWERS = {"euclidean": 2, "l2": 2, "manhattan": 1, "cityblock": 1, "l1": 1, "chebyshev": np.inf}


class _NeighbourPass(Pass):
    def __init__(self, model: Any, job: Job, test: Floats, train: Floats, by_products: bool) -> None:
        self._k, self._by_distance = int(model.n_neighbors), model.weights == "distance"
        self._y, self._classes = job.train.y, None if job.classes is None else len(job.classes)
        require_ordinary(self._y.astype(float))
        self._distances = Distances(train, _power(model), by_products)
        self._test, self._train = (
            [(part, RunningNearest(self._distances, X[part], self._k, job.time)) for part in pieces(len(X), _QUERIES)]
            for X in (test, train)
        )
        # Below 2k + 2 rows the estimator drops its tree for dot products. Their rounding can put a row at a
        # small distance from itself, which shows in the weights.
        rounds = self._by_distance and _power(model) == 2 and model.algorithm == "auto" and _uses_tree(model, job)
        self._fewest_rows = 2 * self._k + 2 if rounds else self._k
        self.footprint = _QUERIES * (self._classes or 1) // 4

    def fill(self, sizes: Ints, out: Block) -> Array:
        for side, groups in ((out.test, self._test), (out.train, self._train)):
            for part, nearest in groups:
                done = int(np.searchsorted(sizes, max(self._k, part.start + 1 if side is out.train else 0)))
                for which, distances, rows in nearest.walk(sizes[done:]):
                    for output, answers in self._vote(distances, rows, side).items():
                        view = side[output][done : done + len(which), part]
                        view[:] = answers.take(which[:, : view.shape[1]], axis=0)
                    done += len(which)
        return sizes < self._fewest_rows

    def _vote(self, distances: Floats, rows: Ints, outputs: dict[Output, Array]) -> dict[Output, Array]:
        targets, weights = self._y[rows], self._weights(distances) if self._by_distance else None
        if self._classes is None:
            return {"prediction": np.average(targets, axis=1, weights=weights)}
        targets += np.arange(len(rows))[:, None] * self._classes
        flat = None if weights is None else weights.ravel()
        votes = np.bincount(targets.ravel(), flat, len(rows) * self._classes).reshape(len(rows), -1)
        return {
            output: votes.argmax(axis=1) if output == "prediction" else votes / votes.sum(axis=1, keepdims=True)
            for output in outputs
        }

    def _weights(self, distances: Floats) -> Floats:
        """Rows that coincide with the query take all the weight."""
        distances = self._distances.in_units(distances)
        return np.where(distances[:, :1] == 0, distances == 0, 1 / distances)


class _PreparedPass(Pass):
    """Imputing and scaling move every row at every size, so each size has a search of its own."""

    def __init__(self, estimator: Any, job: Job) -> None:
        self._model, self._job, self._by_products = unwrap(estimator)[1], job, _by_products(estimator, job)
        self._rows = PreparedRows(estimator, job, shift=True)
        self.footprint = 8 * self._rows.width

    def fill(self, sizes: Ints, out: Block) -> Array:
        doubted = np.ones(len(sizes), dtype=bool)
        for i, scaling in enumerate(self._rows.scalings(sizes)):
            if scaling.complete:
                test, train = self._rows.dense_features(sizes[i], scaling)
                search, one = _NeighbourPass(self._model, self._job, test, train, self._by_products), slice(i, i + 1)
                (doubted[i],) = search.fill(sizes[one], part_of(out, one))
        return doubted


def _start(estimator: Any, job: Job) -> Pass:
    if (model := bare(estimator)) is None:
        return _PreparedPass(estimator, job)
    test, train = read(job.test, len(job.test)), read(job.train, job.largest)
    return _NeighbourPass(model, job, test, train, _by_products(estimator, job))


def _by_products(estimator: Any, job: Job) -> bool:
    """As the estimator does; and among scaled rows wherever rounding can only break ties."""
    preparation, model = unwrap(estimator)
    return _power(model) == 2 and (not _uses_tree(model, job) or (preparation.scale and model.weights != "distance"))


def _power(model: Any) -> Any:
    return model.p if model.metric == "minkowski" else _POWERS.get(model.metric)


def _uses_tree(model: Any, job: Job) -> bool:
    return width_of(job) <= 15 if model.algorithm == "auto" else model.algorithm != "brute"


def _claims(estimator: Any, job: Job) -> bool:
    model = unwrap(estimator)[1]
    if model.metric_params or model.weights not in (None, "uniform", "distance"):
        return False
    if model.n_neighbors is None or _power(model) is None or _power(model) < 1:
        return False
    held = (job.largest + len(job.test)) * int(model.n_neighbors)
    return job.largest <= MOST_ROWS and held <= MOST_NEIGHBOURS_HELD and _is_quicker(estimator, job)


def _is_quicker(estimator: Any, job: Job) -> bool:
    """Rough costs in nanoseconds. A tree in few dimensions looks at few rows, so refitting can win."""
    model = unwrap(estimator)[1]
    sizes, width, k, tested = job.sizes.astype(float), width_of(job), model.n_neighbors, len(job.test)
    pair = 1.5 + width * (0.04 if _by_products(estimator, job) else 0.6)
    if _shares_distances(estimator, job):
        one_pass = (job.largest + tested) * (job.largest * pair + 150 * k * np.log2(job.largest / k + 1))
    else:
        one_pass = ((sizes + tested) * (sizes * pair + 150 * k + _COPYING * width)).sum()
    search = sizes * (1.5 + width * 0.6 if _uses_tree(model, job) else pair)
    if _uses_tree(model, job):
        search = np.minimum(2 * search, 1000 * 1.5 ** min(width, 40))
    return bool(one_pass < _NEGLIGIBLE_NANOSECONDS + (_REFIT_OVERHEAD + (sizes + tested) * (search + 200 * k)).sum())


def _shares_distances(estimator: Any, job: Job) -> bool:
    return bare(estimator) is not None


NEAREST_NEIGHBOURS = Method(
    "nearest-neighbours",
    (KNeighborsClassifier, KNeighborsRegressor),
    alone(_start),
    _claims,
    has_cheap_sizes=_shares_distances,
)
