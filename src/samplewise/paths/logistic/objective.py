"""The function that `LogisticRegression` minimises, on the same scale, so that its `tol` means the same here."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from scipy.linalg import blas, lapack
from scipy.sparse import issparse

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.paths.inputs import row_pieces

MOST_FACTORED = 2_000
"""Coefficients. Their Hessian then takes 16 MB."""
_JITTER = 1e-5
"""Share added to the Hessian's diagonal, well above the rounding of single precision."""
_SMALLEST_ROOT = 1e-12
"""Products of smaller numbers are subnormal in single precision, and slow."""


class Objective(ABC):
    """The mean log loss plus an L2 penalty, for (scores, columns) coefficients.

    Args:
        features: Dense or sparse, with a column of ones for an intercept.
        shares: Each row's weight; they sum to one.
        penalty: Each column's.
    """

    def __init__(self, features: Any, scores: int, shares: Floats, penalty: Floats) -> None:
        self._features, self._transposed, self._sparse = features, features.T, issparse(features)
        self._shares, self.penalty, self._shape = shares, penalty, (scores, len(penalty))

    @abstractmethod
    def at(self, coefficients: Floats) -> tuple[float, Floats]:
        """The value and the gradient."""

    @abstractmethod
    def _hessian(self) -> Array:
        """The lower triangle of the loss's Hessian at the last point, in Fortran order."""

    def scores(self, coefficients: Floats) -> Floats:
        if self._sparse:
            return np.ascontiguousarray((self._features @ coefficients.T).T)
        return coefficients.dot(self._transposed)

    def _sum_rows(self, weights: Floats) -> Floats:
        return (self._transposed @ weights.T).T if self._sparse else weights.dot(self._features)

    @property
    def factor_cost(self) -> float:
        """What `factor` costs, in evaluations. Both are rough counts of nanoseconds."""
        rows, scores, unknowns = len(self._shares), self._shape[0], self._shape[0] * self._shape[1]
        if unknowns > MOST_FACTORED:
            return np.inf
        evaluation = 5e4 + 8 * rows * scores + self._features.size * (2.0 if self._sparse else 0.4) * (1 + scores / 4)
        return (3e4 + rows * unknowns * (1 + unknowns / 70) + unknowns**2 * (3 + unknowns / 120)) / evaluation

    def factor(self) -> Array | None:
        """A Cholesky factor of the Hessian at the last point. It only steers steps, so single precision will do."""
        hessian = self._hessian()
        diagonal = hessian.T.reshape(-1)[:: len(hessian) + 1].reshape(self._shape)
        # An intercept gets the penalty too, since adding a constant to every class's changes nothing.
        diagonal += _JITTER * diagonal + self.penalty[0]
        lower, failed = lapack.spotrf(hessian, lower=1, overwrite_a=1, clean=0)
        return None if failed else lower

    def _gram(self, roots: Floats) -> Array:
        """The Gram matrix of the features, repeated for each score and weighted by its row of `roots`."""
        unknowns, single = self._shape[0] * self._shape[1], (roots + _SMALLEST_ROOT).astype(np.float32)
        gram = np.zeros((unknowns, unknowns), dtype=np.float32, order="F")
        for part in row_pieces(len(self._shares), unknowns // 2 + 1):
            rows = self._features[part].toarray() if self._sparse else self._features[part]
            rows = (single[:, None, part] * rows.T.astype(np.float32, order="C")).reshape(unknowns, -1)
            gram = blas.ssyrk(1.0, rows.T, 1.0, gram, trans=1, lower=1, overwrite_c=1)
        return gram


class Binomial(Objective):
    """Two classes share one score: the log odds of the second."""

    def __init__(self, features: Any, labels: Ints, shares: Floats, penalty: Floats) -> None:
        super().__init__(features, 1, shares, penalty)
        self._signs = 1.0 - 2.0 * labels[None]
        self._signed_shares = self._signs * shares

    def at(self, coefficients: Floats) -> tuple[float, Floats]:
        odds_against = np.exp(self.scores(coefficients) * self._signs)
        total = odds_against + 1.0
        self._misses = odds_against / total
        pull = coefficients * self.penalty
        value = blas.ddot(np.log(total[0]), self._shares) + 0.5 * blas.ddot(coefficients, pull)
        return value, self._sum_rows(self._misses * self._signed_shares) + pull

    def _hessian(self) -> Array:
        return self._gram(np.sqrt(self._misses * (1.0 - self._misses) * self._shares))


class Multinomial(Objective):
    def __init__(self, features: Any, labels: Ints, classes: int, shares: Floats, penalty: Floats) -> None:
        super().__init__(features, classes, shares, penalty)
        self._own = labels * len(labels) + np.arange(len(labels))

    def at(self, coefficients: Floats) -> tuple[float, Floats]:
        scores = self.scores(coefficients)
        scores -= scores.take(self._own)
        self._odds = np.exp(scores, out=scores)
        self._total = np.add.reduce(self._odds)
        residuals = self._odds * (self._shares / self._total)
        residuals.reshape(-1)[self._own] -= self._shares
        pull = coefficients * self.penalty
        value = blas.ddot(np.log(self._total), self._shares) + 0.5 * blas.ddot(coefficients.ravel(), pull.ravel())
        pull += self._sum_rows(residuals)
        return value, pull

    def _hessian(self) -> Array:
        """Probabilities sum to one, so a class's own block is minus the sum of its blocks with the others."""
        hessian = self._gram(self._odds * (np.sqrt(self._shares) / self._total))
        blocks, each = hessian.T.reshape(self._shape * 2), np.arange(self._shape[0])
        blocks[each, :, each] = 0
        own = blocks.sum(axis=0).transpose(1, 0, 2) + np.einsum("aibj->aij", blocks)
        hessian *= -1
        blocks[each, :, each] = own
        return hessian
