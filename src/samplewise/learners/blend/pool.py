"""How the members' answers become one, judged on the rows that they did not see."""

import numpy as np
from scipy.optimize import minimize_scalar, nnls
from scipy.special import expit, softmax

from samplewise.core.arrays import Array, Floats
from samplewise.learners.blend.folds import Folds

_EVENNESS = 10  # the pull towards equal shares, in rows
_USUAL_SLOPE, _SLOPE_PRECISION = 1.1, 8  # above 1, since the mean of all folds is better than the one that is judged
_FLOOR = 0.25  # over the root of the rows: the least share of its prior chance that a class keeps in the mean
_DOUBT = 3  # the log of the prior odds against any signal; at 2, shuffled targets of 50 rows cost over 1%


class Pool:
    """A weighted mean of (members, rows, outputs), stretched until it is calibrated, and shrunk if it may be chance."""

    def __init__(self, answers: Array, folds: Folds) -> None:
        Y, weights, groups = (each[folds.judged] for each in (folds.Y, folds.weights, folds.groups))
        self._prior = _all_classes(folds.constant) if folds.classify else None
        errors = ((answers - Y) * np.sqrt(weights)[:, None]).reshape(len(answers), -1)
        products, identity = errors @ errors.T, np.eye(len(answers))
        root = np.linalg.cholesky(products / (products.diagonal().min() + 1e-9) + _EVENNESS / len(Y) * identity)
        shares = nnls(root.T, np.linalg.solve(root, np.ones(len(answers))))[0]
        self.shares, self._floor = shares / shares.sum(), _FLOOR / len(Y) ** 0.5
        pooled, truth = self._pooled(answers), _all_classes(Y) if folds.classify else Y

        def loss(slope: float) -> float:
            said = self._stretched(pooled, slope)
            if folds.classify:
                return -weights @ np.log(np.einsum("ij,ij->i", said, truth) + 1e-300)
            return weights.sum() / 2 * np.log(weights @ np.square(said - truth)[:, 0] + 1e-9)

        def cost(slope: float) -> float:
            return loss(slope) + _SLOPE_PRECISION * (slope - _USUAL_SLOPE) ** 2

        slope = minimize_scalar(cost, bounds=(0, 3), options={"xatol": 0.01}).x
        # Rows of a group that err alike, and unequal weights, are less evidence than their number.
        residuals = (Y - folds.constant) * weights[:, None]
        alike = sum(np.square(np.bincount(groups, each)).sum() for each in residuals.T)
        evidence = (loss(0) - loss(slope)) / max(alike / ((residuals * (Y - folds.constant)).sum() + 1e-9), 1)
        self._slope = slope * expit(evidence - _DOUBT)

    def __call__(self, answers: Array) -> Floats:
        return self._stretched(self._pooled(answers), self._slope)

    def _pooled(self, answers: Array) -> Floats:
        mean = np.tensordot(self.shares, answers, 1)
        return mean if self._prior is None else np.log(np.maximum(_all_classes(mean) / self._prior, self._floor))

    def _stretched(self, pooled: Floats, slope: float) -> Floats:
        return slope * pooled if self._prior is None else softmax(slope * pooled + np.log(self._prior), axis=1)


def _all_classes(chances: Array) -> Array:
    return np.concatenate([1 - chances, chances], axis=-1) if chances.shape[-1] == 1 else chances
