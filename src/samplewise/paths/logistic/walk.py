"""Solves each size from the coefficients of the size before it."""

from functools import cache
from typing import Any

import numpy as np
from scipy.sparse import diags_array, hstack
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.paths.base import Block, Job
from samplewise.paths.logistic.descent import Descent
from samplewise.paths.logistic.objective import Binomial, Multinomial, Objective
from samplewise.paths.onepass import Pass
from samplewise.paths.prepared import PreparedRows, Scaling
from samplewise.paths.scores import write_classes
from samplewise.paths.steps import unwrap
from samplewise.paths.sums import first_rows

_SHARE_OF_TOL = 0.5
"""Stopping inside `tol` leaves the estimator's own distance from the optimum as the main difference."""
_FINEST_GRADIENT = 1e-9
"""Below this, rounding hides whether a step went downhill."""
FELT_PENALTY = 3
"""The penalty's gradient, in units of `tol`, above which a solver cannot stop without balancing it."""
_SHRINKAGE, _FELT_SHRINKAGE = 0.1, 10
"""If this share off every coefficient gives a gradient of this many `tol`, the rows fix them to about 1%."""
_NEGLIGIBLE_SCORE = 0.05
"""It moves a probability by about 0.01 at most."""
_BOTH_CLASSES = np.array([[-1.0], [1.0]])


class _Unknowns:
    """The coefficients of the classes seen and the columns in use, for as long as those stay the same."""

    def __init__(self, classes: Ints, columns: Ints, intercept: bool, table: Floats) -> None:
        self.classes, self.columns, self.binary, self.descent = classes, columns, len(classes) == 2, Descent()
        self._cells = classes[:, None], np.append(columns, -1) if intercept else columns
        known = table[self._cells]
        self.values = known[1:] - known[:1] if self.binary else known - known.mean(axis=0)

    def save(self, table: Floats) -> None:
        table[self._cells] = self.values * _BOTH_CLASSES / 2 if self.binary else self.values


class LogisticPass(Pass):
    def __init__(self, estimator: Any, job: Job) -> None:
        assert job.classes is not None
        preparation, self._model = unwrap(estimator)
        self._job, self._classes, self._intercept = job, job.classes, bool(self._model.fit_intercept)
        self._rows = PreparedRows(estimator, job, shift=self._intercept)
        self._ignores_constants = self._intercept or preparation.centre
        self._first = first_rows(job.train.y[: job.largest], len(job.classes))
        self._table = np.zeros((len(job.classes), self._rows.width + 1))
        self._unknowns: _Unknowns | None = None
        self._in_use = b""
        self.footprint = 8 * self._rows.width

    def fill(self, sizes: Ints, out: Block) -> Array:
        doubted = np.ones(len(sizes), dtype=bool)
        for i, (size, scaling) in enumerate(zip(sizes.tolist(), self._rows.scalings(sizes), strict=True)):
            seen = self._first < size
            used = scaling.varying if self._ignores_constants else scaling.varying | (scaling.mean != 0)
            if not (scaling.complete and used.any()) or (weights := self._weights(size, seen)) is None:
                continue
            unknowns = self._unknowns_for(seen, used)
            if (on_train := self._solve(unknowns, scaling, weights)) is not None:
                doubted[i] = False
                self._write(out.train, i, unknowns, on_train)
                self._write(out.test, i, unknowns, self._test_scores(unknowns, scaling))
        return doubted

    def _unknowns_for(self, seen: Array, used: Array) -> _Unknowns:
        in_use = seen.tobytes() + used.tobytes()
        if self._unknowns is None or in_use != self._in_use:
            if self._unknowns is not None:
                self._unknowns.save(self._table)
            self._unknowns = _Unknowns(seen.nonzero()[0], used.nonzero()[0], self._intercept, self._table)
            self._in_use = in_use
        return self._unknowns

    def _solve(self, unknowns: _Unknowns, scaling: Scaling, weights: Floats) -> Floats | None:
        """Move the unknowns to the optimum, and return the training rows' scores; None if only a refit will do."""
        tol, total, classes = self._model.tol, weights.sum(), unknowns.classes
        features = self._features(len(weights), scaling, unknowns.columns)
        labels = self._job.train.y[: len(weights)]
        labels = labels if len(classes) == len(self._classes) else classes.searchsorted(labels)
        penalty = np.zeros(features.shape[1])
        penalty[: len(unknowns.columns)] = 1 / (self._model.C * total)
        objective = (
            Binomial(features, labels, weights / total, penalty)
            if unknowns.binary
            else Multinomial(features, labels, len(classes), weights / total, penalty)
        )
        found = unknowns.descent.minimise(objective, unknowns.values, max(_SHARE_OF_TOL * tol, _FINEST_GRADIENT))
        if found is None:
            return None
        unknowns.values = found if unknowns.binary else found - found.sum(axis=0) / len(found)
        scores = objective.scores(unknowns.values)
        return None if _may_stop_short(objective, unknowns.values, scores, tol) else scores

    def _features(self, size: int, scaling: Scaling, columns: Ints) -> Any:
        rows = self._rows.train.filled(scaling.mean, size)
        if self._rows.sparse:
            scaled = rows[:, columns] @ diags_array(scaling.gain[columns])
            return hstack([scaled, np.ones((size, int(self._intercept)))], format="csr")
        features = np.empty((len(columns) + self._intercept, size))
        chosen = slice(None) if len(columns) == self._rows.width else columns
        scaled = np.subtract(rows.T[chosen], scaling.centre[chosen, None], out=features[: len(columns)])
        scaled *= scaling.gain[chosen, None]
        features[len(columns) :] = 1
        return features.T

    def _test_scores(self, unknowns: _Unknowns, scaling: Scaling) -> Floats:
        slopes = np.zeros((len(unknowns.values), self._rows.width))
        slopes[:, unknowns.columns] = unknowns.values[:, : len(unknowns.columns)]
        slopes *= scaling.gain
        offsets = unknowns.values[:, -1] * self._intercept - slopes.dot(scaling.centre)
        return slopes @ self._rows.test.filled(scaling.mean, len(self._job.test)).T + offsets[:, None]

    def _write(self, side: dict[Any, Array], position: int, unknowns: _Unknowns, scores: Floats) -> None:
        scores = scores * _BOTH_CLASSES if unknowns.binary else scores
        if len(scores) < len(self._classes):
            scores, known = np.full((len(self._classes), scores.shape[1]), -np.inf), scores
            scores[unknowns.classes] = known
        views = {output: array[position : position + 1, : scores.shape[1]] for output, array in side.items()}
        write_classes(views, scores[None], lambda scores: softmax(scores / 2 if unknowns.binary else scores, axis=1))

    def _weights(self, size: int, seen: Array) -> Floats | None:
        """Row weights times class weights; None if a class is alone or weightless, or a named one may be missing."""
        given, by_class, labels = self._job.train.weights, self._model.class_weight, self._job.train.y[:size]
        weights, classes = np.ones(size) if given is None else given[:size], np.count_nonzero(seen)
        if by_class == "balanced":
            mass = np.bincount(labels, weights if _balances_weights() else None)
            weights = weights * (mass.sum() / classes / mass)[labels]
        elif by_class is not None:
            if classes < len(seen):
                return None
            weights = weights * np.array([by_class.get(label, 1.0) for label in self._classes.tolist()])[labels]
        return weights if 1 < classes == np.count_nonzero(np.bincount(labels, weights) > 0) else None


def _may_stop_short(objective: Objective, optimum: Floats, scores: Floats, tol: float) -> bool:
    """Whether neither the penalty nor the rows hold the coefficients in place, as far as `tol` can tell.

    The estimator starts from zero, so on separable rows under a weak penalty it stops long before the optimum.
    """
    if abs(optimum * objective.penalty).max() > FELT_PENALTY * tol:
        return False
    loose = abs(objective.at((1 - _SHRINKAGE) * optimum)[1]).max() <= _FELT_SHRINKAGE * tol
    return bool(loose and _SHRINKAGE * abs(scores).max() > _NEGLIGIBLE_SCORE)


@cache
def _balances_weights() -> bool:
    """Whether this version of scikit-learn balances the classes' weights, and not their counts."""
    model = LogisticRegression(class_weight="balanced").fit([[0], [0]], [0, 1], sample_weight=[1, 9])
    return bool(abs(model.intercept_[0]) < 1)
