"""Picks the rule for an estimator. Only exact types are claimed, since a subclass may fit differently."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression, QuantileRegressor, Ridge

from samplewise.core.arrays import Ints
from samplewise.core.rationals import rational
from samplewise.exact.arithmetic import to_fmpq
from samplewise.exact.problem import Problem
from samplewise.exact.rules.absolute import TwoSlopes, WeightedMedian
from samplewise.exact.rules.base import Rule
from samplewise.exact.rules.fitted import Fitted
from samplewise.exact.rules.squares import Squares
from samplewise.learners.least_absolute import LeastAbsolute
from samplewise.learners.least_squares import LeastSquares


def choose_rule(estimator: Any, problem: Problem, sizes: Ints) -> Rule:
    if not problem.loss.by_row:
        return Fitted(problem, sizes, estimator)
    if _is_least_squares(estimator, problem):
        alpha = getattr(estimator, "alpha", 0)
        if not isinstance(alpha, Real) or not 0 <= float(alpha) < np.inf:
            raise ValueError(f"alpha must be a finite number of at least 0, not {alpha!r}.")
        return Squares(problem, sizes, to_fmpq(rational(alpha)), bool(estimator.fit_intercept))
    if type(estimator) is LeastAbsolute:
        return _absolute(problem, sizes)
    if _is_median_slope(estimator, problem):
        rule = _absolute(problem, sizes)
        rule.notes.append("Among tied slopes this curve takes the smallest; QuantileRegressor may take any.")
        return rule
    return Fitted(problem, sizes, estimator)


def _absolute(problem: Problem, sizes: Ints) -> WeightedMedian:
    rule = WeightedMedian(problem, sizes)
    # The recurrence passes through every size, which does not pay for a few very large ones.
    worth_walking = sizes[-1] <= min(200 * len(sizes), 10_000_000)
    return TwoSlopes(problem, sizes) if worth_walking and TwoSlopes.suits(rule) else rule


def _is_least_squares(estimator: Any, problem: Problem) -> bool:
    if type(estimator) is Ridge:
        direct = estimator.solver in ("auto", "cholesky", "svd")
        return direct and not estimator.positive and np.ndim(estimator.alpha) == 0
    if type(estimator) is LinearRegression:
        return not estimator.positive and not _near_rank_cutoff(estimator, problem)
    return type(estimator) is LeastSquares


def _near_rank_cutoff(estimator: LinearRegression, problem: Problem) -> bool:
    """LinearRegression ignores directions much weaker than the strongest, which least squares does not."""
    X = problem.source.X[problem.rows]
    singular = np.linalg.svd(X - X[0] if estimator.fit_intercept else X, compute_uv=False)
    weak = singular[1:] < 100 * getattr(estimator, "tol", 1e-6) * singular[0]
    return bool((weak & (singular[1:] > 1e-14 * singular[0])).any())


def _is_median_slope(estimator: Any, problem: Problem) -> bool:
    return (
        type(estimator) is QuantileRegressor
        and (estimator.quantile, estimator.alpha, estimator.fit_intercept) == (0.5, 0, False)
        and problem.source.X.shape[1] == 1
    )
