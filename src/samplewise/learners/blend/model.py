"""The blend on a matrix of numbers."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from samplewise.core.arrays import Array, Floats
from samplewise.learners.blend.features import MOST_FEATURES, Columns, Features, View
from samplewise.learners.blend.folds import Folds, shuffled_rows
from samplewise.learners.blend.linear import Linear
from samplewise.learners.blend.members import Members
from samplewise.learners.blend.pool import Pool

_CHUNK_ROWS, _CHUNK_CELLS = (2048, 16_384), 2**22  # between those, enough for each of the kernel's regions to get many


class Model:
    """`y` holds positions among so many `classes`, or quantities if that is 0. `categories` are columns of codes."""

    def __init__(
        self, X: Any, y: Array, weights: Floats, groups: Any, categories: list[int], classes: int, generator: Any
    ) -> None:
        counted, self.out_of_fold = np.flatnonzero(weights), np.full((len(y), max(classes, 1)), np.nan)
        X, y = X if weights.all() else X[counted], y[counted]
        self._columns = Columns(X, categories)
        dense, self._is_sparse = self._columns(X), issparse(X) and X.shape[1] > MOST_FEATURES
        digest = [X @ np.arange(X.shape[1])] if self._is_sparse else []
        kept, places = shuffled_rows([*dense.T, *digest], y, generator)
        dense, groups = dense[kept], None if groups is None else np.asarray(groups)[counted[kept]]
        folds = Folds(y[kept], classes, np.bincount(places, weights[counted]), groups)
        self._mean, self._unit, self._classify = folds.mean, folds.unit, folds.classify
        self.weights: dict[str, float] = {}
        if not dense.size or (y == y[0]).all():
            return
        self._features = [Features(dense, self._columns.levels, folds, fold) for fold in range(len(folds.held))]
        views = [self._view(features, dense, folds.lots) for features in self._features]
        rows, codes = (X[kept], categories) if self._is_sparse else (dense, list(self._columns.levels))
        self._linear = Linear(rows, codes, folds) if rows.shape[1] > MOST_FEATURES else None
        held_rows = [rows[held] for held in folds.held]
        del dense, rows  # the members need their memory
        self._members = Members(views, folds, generator)
        said = [self._answers(fold, views[fold].of(held), held_rows[fold]) for fold, held in enumerate(folds.held)]
        answers = np.hstack([list(each.values()) for each in said])
        self._pool = Pool(answers, folds)
        self.weights = dict(zip(said[0], self._pool.shares.tolist(), strict=True))
        self.out_of_fold[folds.judged] = self._pooled(answers)
        self.out_of_fold[counted], self.out_of_fold[weights == 0] = self.out_of_fold[places], np.nan

    def predict(self, X: Any) -> Floats:
        """(rows, classes) probabilities, or (rows, 1) quantities."""
        out = np.tile(self._mean, (X.shape[0], 1))
        for part in self._chunks(X) if self.weights else ():
            dense = self._columns(X[part])
            rows = X[part] if self._is_sparse else dense
            said = (self._answers(fold, features(dense), rows) for fold, features in enumerate(self._features))
            out[part] = self._pooled(sum(np.array(list(each.values())) for each in said) / len(self._features))
        return out

    def _answers(self, fold: int, view: View, rows: Any) -> dict[str, Array]:
        linear = {"linear": self._linear.predict(fold, rows)} if self._linear else {}
        return self._members.predict(fold, view) | linear

    def _pooled(self, answers: Any) -> Floats:
        return self._pool(answers) if self._classify else self._pool(answers) * self._unit + self._mean

    def _view(self, features: Features, X: Floats, lots: Array) -> View:
        view = View(*(np.empty((len(X), each.shape[1]), each.dtype) for each in features(X[:0], lots[:0], np.float32)))
        for part in self._chunks(X):
            for whole, piece in zip(view, features(X[part], lots[part]), strict=True):
                whole[part] = piece
        return view

    def _chunks(self, X: Any) -> list[slice]:
        rows = int(np.clip(len(self.out_of_fold) // 2, *_CHUNK_ROWS))
        length = min(rows, _CHUNK_CELLS // max(len(self._mean), 1 if issparse(X) else X.shape[1]) + 1)
        return [slice(start, start + length) for start in range(0, X.shape[0], length)]
