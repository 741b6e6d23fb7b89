"""What the members see of a matrix. Whatever looks at the target is learned from one fold's training rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from samplewise.core.abandon import stop_if_abandoned
from samplewise.core.arrays import Array, Floats, Ints
from samplewise.learners.blend.folds import Folds

MOST_FEATURES = 96
LANES, TOP = 32, 2**15 - 1  # trees read blocks of so many features, as whole numbers up to this
_DENSE_COLUMNS, _DENSE_CELLS = 1000, 20_000_000  # of a sparse matrix; the other columns reach the linear member alone
_SAMPLE = 10_000  # rows that suffice for quantiles, and for choosing among columns
_QUANTILES = np.linspace(0, 1, 33)  # as many as `mix_with_ranks` searches
BEYOND = 0.25  # of a column's range: how far outside it a line is followed
_FLAGS, _FEWEST_FLAGGED = 8, 3  # of a category's commonest levels, or of a column's gaps
_MEANS, _CLASSES = 4, 32  # the commonest classes whose share in a level is a feature, and that choose among columns
_PRIOR_ROWS = 10  # a level's mean is drawn to the overall mean as if by so many rows
_ROWS_PER_LEVEL = 20  # with fewer, a row's own lot must stay out of its level's mean


class Columns:
    """Keeps the columns that vary, fills and flags their gaps, and numbers the levels of categories from 1."""

    def __init__(self, X: Any, categories: list[int]) -> None:
        self._kept = np.arange(X.shape[1])
        if issparse(X):
            filled = np.bincount(X.indices, minlength=X.shape[1])
            filled[categories] = X.shape[0]
            self._kept = np.sort(np.argsort(-filled, kind="stable")[: min(_DENSE_COLUMNS, _DENSE_CELLS // X.shape[0])])
            X = X[:, self._kept].toarray()
        gaps = np.isnan(X).sum(axis=0)
        varies = (np.fmin.reduce(X) < np.fmax.reduce(X)) | ((gaps > 0) & (gaps < len(X)))
        self._kept, gaps, given = self._kept[varies], gaps[varies], np.flatnonzero(varies)
        self._fills = {j: np.nanmedian(X[:, given[j]]) for j in np.flatnonzero(gaps)}
        self._flagged = np.flatnonzero(gaps >= _FEWEST_FLAGGED)
        self.levels = {j: np.unique(X[:, given[j]]) for j in np.flatnonzero(np.isin(self._kept, categories)).tolist()}

    def __call__(self, X: Any) -> Floats:
        X = X[:, self._kept].toarray() if issparse(X) else X[:, self._kept]
        gaps = np.isnan(X)
        for column, fill in self._fills.items():
            X[gaps[:, column], column] = fill
        for j, levels in self.levels.items():
            place = np.searchsorted(levels[:-1], X[:, j])
            X[:, j] = (place + 1) * (levels[place] == X[:, j])
        return np.hstack([X, gaps[:, self._flagged]]) if len(self._flagged) else X


class View(NamedTuple):
    """Each feature standardised; as a position from 0 to 1, half its rank and half its value; and that in lanes."""

    values: Array
    positions: Array
    curves: Array  # the positions of those with more than two values
    lanes: Array

    def of(self, rows: Array) -> "View":
        return View(*(each[rows] for each in self))


class Features:
    """One fold's features: the numbers, and for each category its levels' mean targets and a few 0/1 columns."""

    def __init__(self, X: Floats, levels: dict[int, Array], folds: Folds, fold: int) -> None:
        Y = folds.Y - folds.constant
        Y, sample = Y[:, np.argsort(-folds.constant, kind="stable")[:_CLASSES]], folds.train[fold][:_SAMPLE]
        tables = [(j, table) for j in levels for table in _tables(X[:, j].astype(int), Y[:, :_MEANS], folds, fold)]
        self._sources = np.array([*(j for j, _ in tables), *(j for j in range(X.shape[1]) if j not in levels)])
        self._tables = [table for _, table in tables]
        values = self._expanded(X[sample], folds.lots[sample])
        if len(self._sources) > MOST_FEATURES:
            kept = np.sort(np.argsort(-_relevance(values, Y[sample]), kind="stable")[:MOST_FEATURES])
            self._sources, values = self._sources[kept], values[:, kept]
            self._tables = [self._tables[j] for j in kept if j < len(tables)]
        values.sort(axis=0)
        self._low, self._span = values[0], np.where(values[-1] > values[0], values[-1] - values[0], np.inf)
        values = (values - self._low) / self._span
        self._knots = knots = values[np.rint(_QUANTILES * (len(values) - 1)).astype(int)].T.copy()
        curved = ((values > 0) & (values < 1)).any(axis=0)
        self._curved, self._ranks = (
            np.flatnonzero(curved),
            (np.sign(knots[..., None] - knots[:, None]).mean(axis=2) + 1) / 2,
        )
        self._mean, self._deviation = values.mean(axis=0), np.where(curved, values.std(axis=0), 1)

    def __call__(self, X: Floats, lots: Ints | int = -1, kind: Any = float) -> View:
        """`lots` are those of training rows. A gap in a column that had none counts as its mean."""
        from samplewise.learners.blend.loops import mix_with_ranks

        stop_if_abandoned()
        values = (self._expanded(X, lots) - self._low) / self._span
        values = np.where(np.isnan(values), self._mean, values).clip(-BEYOND, 1 + BEYOND)
        positions = np.clip(values, 0, 1, order="C")
        mix_with_ranks(positions, self._curved, self._knots, self._ranks)
        repeated = np.arange(-(-len(self._sources) // LANES) * LANES) % len(self._sources)
        lanes, positions = (positions * TOP).astype(np.int16).take(repeated, axis=1), positions.astype(kind)
        return View(
            ((values - self._mean) / self._deviation).astype(kind), positions, positions[:, self._curved], lanes
        )

    def _expanded(self, X: Floats, lots: Ints | int) -> Floats:
        values = X[:, self._sources]
        for j, table in enumerate(self._tables):
            codes = values[:, j].astype(int)
            values[:, j] = table[lots, codes] if table.ndim > 1 else table[codes]
        return values


def _tables(codes: Ints, Y: Array, folds: Folds, fold: int) -> Iterator[Array]:
    """A value for each level, or for each lot and level. The last lot stands for new rows."""
    weights = folds.weights * (folds.lots != fold)
    counts = np.bincount(codes[folds.train[fold]], minlength=codes.max() + 1)
    common = np.argsort(-counts, kind="stable")[: _FLAGS if len(counts) > 3 else 1]
    yield from (np.arange(len(counts)) == level for level in common if counts[level] >= _FEWEST_FLAGGED)
    shape, cells = (folds.lots.max() + 2, len(counts)), folds.lots * len(counts) + codes
    sums = np.array([np.bincount(cells, weights * y, np.prod(shape)).reshape(shape) for y in (1, *Y.T)])
    is_thin = _ROWS_PER_LEVEL * np.count_nonzero(counts) > folds.groups.max()
    sums = sums.sum(axis=1, keepdims=True) - is_thin * sums
    yield from sums[1:] / (sums[0] + _PRIOR_ROWS)


def _relevance(values: Floats, Y: Array) -> Floats:
    """How well a line, or less so a V, in each column predicts the target."""

    def explained(columns: Floats) -> Floats:
        columns -= columns.mean(axis=0)
        return np.square(Y.T @ columns).sum(axis=0) / (np.einsum("ij,ij->j", columns, columns) + 1e-300)

    values = values.copy()
    return np.maximum(explained(values), explained(np.abs(values)) / 2)
