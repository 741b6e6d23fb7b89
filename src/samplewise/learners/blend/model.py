"""The blend on a matrix of numbers."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from samplewise.core.arrays import Array, Floats, deviation
from samplewise.learners.blend.features import DENSE_COLUMNS, MOST_FEATURES, Columns, Features, View
from samplewise.learners.blend.folds import Folds, shuffled_rows
from samplewise.learners.blend.linear import Linear
from samplewise.learners.blend.members import Members
from samplewise.learners.blend.pool import Pool

_CHUNK_ROWS, _CHUNK_CELLS = 4096, 2**22


class Model:
    """`y` holds positions among so many `classes`, or quantities if that is 0. `categories` are columns of codes."""

    def __init__(
        self, X: Any, y: Array, weights: Floats, groups: Any, categories: list[int], classes: int, generator: Any
    ) -> None:
        counted = np.flatnonzero(weights)
        self.out_of_fold = np.full((len(y), max(classes, 1)), np.nan)
        X, y, weights = X if weights.all() else X[counted], y[counted], weights[counted] / weights.max()
        self._columns = Columns(X, categories)
        dense = self._columns(X)
        kept, places = shuffled_rows(
            [*dense.T, X @ np.arange(X.shape[1])] if issparse(X) else list(dense.T), y, generator
        )
        dense, y = dense[kept], y[kept]
        folds = Folds.of(y, np.bincount(places, weights), None if groups is None else np.asarray(groups)[counted][kept])
        Y = np.equal.outer(y, np.arange(classes)) if classes else y[:, None]
        self._mean, self._unit = np.average(Y, axis=0, weights=folds.weights), 0 if classes else deviation(Y)
        self.weights: dict[str, float] = {}
        if not dense.size or (y == y[0]).all():
            self.out_of_fold[counted] = self._mean
            return
        Y = (Y[:, int(classes == 2) :] if classes else (Y - self._mean) / self._unit).astype(np.float32)
        constant = self._mean[int(classes == 2) :] if classes else np.zeros(1)
        self._features = [Features(dense, self._columns.levels, Y, folds, fold) for fold in range(len(folds.held))]
        views = [_view(features, dense, folds.lots) for features in self._features]
        self._members = Members(views, [each.curved for each in self._features], Y, constant, folds, generator)
        self._is_sparse = issparse(X) and X.shape[1] > DENSE_COLUMNS
        rows, codes = (X[kept], categories) if self._is_sparse else (dense, list(self._columns.levels))
        self._linear = Linear(rows, codes, Y, folds) if rows.shape[1] > MOST_FEATURES else None
        said = [self._answers(fold, views[fold].of(held), rows[held]) for fold, held in enumerate(folds.held)]
        answers, held = np.hstack([list(each.values()) for each in said]), np.concatenate(folds.held)
        self._pool = Pool(answers, Y[held], constant, folds.weights[held], folds.groups[held])
        self.weights = dict(zip(said[0], self._pool.shares.tolist(), strict=True))
        out_of_fold = np.full((len(y), len(self._mean)), np.nan)
        out_of_fold[held] = self._in_units(answers)
        self.out_of_fold[counted] = out_of_fold[places]

    def predict(self, X: Any) -> Floats:
        """(rows, classes) probabilities, or (rows, 1) quantities."""
        out = np.tile(self._mean, (X.shape[0], 1))
        for part in _chunks(X, len(self._mean)) if self.weights else ():
            dense = self._columns(X[part])
            rows = X[part] if self._is_sparse else dense
            said = (self._answers(fold, features(dense), rows) for fold, features in enumerate(self._features))
            out[part] = self._in_units(sum(np.array(list(each.values())) for each in said) / len(self._features))
        return out

    def _answers(self, fold: int, view: View, rows: Any) -> dict[str, Array]:
        return self._members.predict(fold, view) | (
            {"linear": self._linear.predict(fold, rows)} if self._linear else {}
        )

    def _in_units(self, answers: Array) -> Floats:
        return self._pool(answers) * self._unit + self._mean if self._unit else self._pool(answers)


def _view(features: Features, X: Floats, lots: Array) -> View:
    """Of all training rows, in single precision."""
    parts = (features(X[part], lots[part]) for part in _chunks(X, 1))
    values, positions, blocks = zip(*((a.astype("f4"), b.astype("f4"), c) for a, b, c in parts), strict=True)
    return View(np.vstack(values), np.vstack(positions), np.hstack(blocks))


def _chunks(X: Any, outputs: int) -> list[slice]:
    length = min(_CHUNK_ROWS, _CHUNK_CELLS // max(outputs, 1 if issparse(X) else X.shape[1]) + 1)
    return [slice(start, start + length) for start in range(0, X.shape[0], length)]
