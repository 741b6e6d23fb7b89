"""How the members' answers become one, judged on the rows that they did not see."""

import numpy as np
from scipy.optimize import minimize_scalar, nnls
from scipy.special import expit, softmax

from samplewise.core.arrays import Array, Floats, Ints

_EVENNESS = 10  # the pull towards equal shares, in rows
_USUAL_SLOPE, _SLOPE_PRECISION = 1.05, 8
_DOUBT = 2  # the log of the prior odds against any signal


class Pool:
    """A weighted mean, stretched from the constant until it is calibrated, and drawn back if it may be chance.

    `answers` is (members, rows, outputs). Two classes have one output. `constant` is 0 for a quantity.
    """

    def __init__(self, answers: Array, Y: Array, constant: Floats, weights: Floats, groups: Ints) -> None:
        errors = ((answers - Y) * np.sqrt(weights)[:, None]).reshape(len(answers), -1)
        products, identity = errors @ errors.T, np.eye(len(answers))
        root = np.linalg.cholesky(products / (products.diagonal().min() + 1e-9) + _EVENNESS / len(Y) * identity)
        shares = nnls(root.T, np.linalg.solve(root, np.ones(len(answers))))[0]
        self.shares, self._constant, self._floor = shares / shares.sum(), constant, 1 / (len(Y) + 20)
        truth = _all_classes(Y) if constant.any() else Y
        pooled = self._pooled(answers)

        def loss(slope: float) -> float:
            said = self._stretched(pooled, slope)
            if constant.any():
                return -weights @ np.log(np.einsum("ij,ij->i", said, truth) + 1e-300)
            return weights.sum() / 2 * np.log(weights @ np.square(said - truth)[:, 0] + 1e-9)

        def cost(slope: float) -> float:
            return loss(slope) + _SLOPE_PRECISION * (slope - _USUAL_SLOPE) ** 2

        slope = minimize_scalar(cost, bounds=(0, 3), options={"xatol": 0.01}).x
        # Rows of a group that err alike, and unequal weights, are less evidence than their number.
        residuals = (Y - constant) * weights[:, None]
        alike = sum(np.square(np.bincount(groups, each)).sum() for each in residuals.T)
        evidence = (loss(0) - loss(slope)) / max(alike / ((residuals * (Y - constant)).sum() + 1e-9), 1)
        self._slope = slope * expit(evidence - _DOUBT)

    def __call__(self, answers: Array) -> Floats:
        return self._stretched(self._pooled(answers), self._slope)

    def _pooled(self, answers: Array) -> Floats:
        mean = np.tensordot(self.shares, answers, 1)
        if not self._constant.any():
            return mean
        return np.log(np.maximum(_all_classes(mean) / _all_classes(self._constant), self._floor))

    def _stretched(self, pooled: Floats, slope: float) -> Floats:
        if not self._constant.any():
            return slope * pooled
        return softmax(slope * pooled + np.log(_all_classes(self._constant)), axis=1)


def _all_classes(chances: Array) -> Array:
    return np.concatenate([1 - chances, chances], axis=-1) if chances.shape[-1] == 1 else chances
