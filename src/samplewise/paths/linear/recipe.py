"""What a supported linear estimator computes, apart from its penalty."""

from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Any

from sklearn.linear_model import LinearRegression

from samplewise.learners.least_squares import LeastSquares
from samplewise.paths.steps import EPSILON, Preparation, unwrap


@dataclass(frozen=True)
class Recipe:
    """Estimators with equal recipes can share a design and its factors.

    Attributes:
        minimum_norm: Directions below the cut-off are dropped. Otherwise the estimator solves the normal
            equations, and only it can say what comes out when they are singular.
        tolerance: The cut-off as a share of the largest singular value; None for machine precision.
        keeps_rounding: The estimator subtracts the means once, and does not remove the error that this leaves.
    """

    preparation: Preparation
    intercept: bool
    minimum_norm: bool
    tolerance: float | None = None
    keeps_rounding: bool = False

    def cutoff(self, rows: int, columns: int) -> float:
        if not self.minimum_norm:
            return 0.0
        return max(rows, columns) * EPSILON if self.tolerance is None else self.tolerance

    def clearance(self, rows: int, columns: int) -> float:
        """Eigenvalues of the Gram matrix above this share of its trace are well clear of the cut-off."""
        return (4 * self.cutoff(rows, columns)) ** 2

    @property
    def is_shift_invariant(self) -> bool:
        return self.intercept or self.preparation.centre

    @property
    def has_fixed_features(self) -> bool:
        """Whether a row's features stay the same as the prefix grows, up to a shift that does not matter."""
        return not self.preparation.scale and (self.intercept or not self.preparation.centre)


def recipe_of(estimator: Any) -> Recipe | None:
    preparation, model = unwrap(estimator)
    if getattr(model, "positive", False) or not isinstance(getattr(model, "alpha", 0), Real):
        return None
    if not preparation.suits(model.fit_intercept):
        return None
    intercept = bool(model.fit_intercept)
    if type(model) is LinearRegression:
        tolerance = float(model.tol) if _tol_is_the_cutoff() else None
        sensible = tolerance is None or 1e-12 <= tolerance < 1
        return (
            Recipe(preparation, intercept, True, tolerance, intercept and not preparation.centre) if sensible else None
        )
    if type(model) is LeastSquares:
        return Recipe(preparation, intercept, True)
    direct = model.solver in ("auto", "cholesky", "svd") and getattr(model, "class_weight", None) is None
    return Recipe(preparation, intercept, False) if direct else None


def alpha_of(estimator: Any) -> float:
    return float(getattr(unwrap(estimator)[1], "alpha", 0.0))


@cache
def _tol_is_the_cutoff() -> bool:
    """Older versions of scikit-learn cut dense input off at machine precision, whatever `tol` says."""
    model = LinearRegression(fit_intercept=False)
    return hasattr(model, "tol") and model.set_params(tol=0.1).fit([[1, 0], [0, 0.01]], [1, 1]).rank_ == 1
