"""L-BFGS from a nearby start, preconditioned by the Hessian wherever that repays its cost."""

from collections import deque

import numpy as np
from scipy.linalg import blas

from samplewise.core.arrays import Array, Floats
from samplewise.paths.logistic.objective import Objective

_MOST_EVALUATIONS = 1_000
_REMEMBERED_STEPS = 10
_STEPS_SAVED = 30
"""About how many steps a first factor saves."""
_FEWEST_STEPS_PER_FACTOR = 4
_ARMIJO = 1e-4
_ROUNDING = 1e-13


class Descent:
    """Minimises a series of similar objectives over the same unknowns, and keeps what it learns of their curvature."""

    def __init__(self) -> None:
        self._steps: deque[tuple[Floats, Floats, float]] = deque(maxlen=_REMEMBERED_STEPS)
        self._factor: Array | None = None
        self._age = 0.0

    def minimise(self, objective: Objective, start: Floats, tolerance: float) -> Floats | None:
        """Coefficients at which no entry of the gradient exceeds `tolerance`; None if they were not reached."""
        point, (value, gradient) = start, objective.at(start)
        if not np.isfinite(value):  # a new row lies far on the wrong side
            value, gradient = objective.at(point := np.zeros(start.shape))
        flat, cost, evaluations = gradient.ravel(), objective.factor_cost, 0
        # A factor is renewed once the steps since the last one have cost twice as much as it does.
        due = 2 * cost + _FEWEST_STEPS_PER_FACTOR
        if self._age >= 2 * cost or (self._factor is None and cost < _STEPS_SAVED):
            self._age = due
        while not abs(flat[blas.idamax(flat)]) <= tolerance:
            if self._age >= due:
                self._factor, self._age = objective.factor(), 0
                self._steps.clear()
            move = self._direction(flat)
            slope = blas.ddot(move, flat)
            while True:
                if (evaluations := evaluations + 1) > _MOST_EVALUATIONS or not slope < 0:
                    return None
                new_value, gradient = objective.at(moved := point + move.reshape(start.shape))
                if new_value <= value + _ARMIJO * slope + _ROUNDING:
                    break
                shorter = min(max(0.1, -slope / (2 * (new_value - value - slope))), 0.5)  # the parabola's minimum
                move, slope = move * shorter, slope * shorter
            change = gradient.ravel() - flat
            if (curvature := blas.ddot(move, change)) > 0:
                self._steps.append((move, change, curvature))
            point, value, flat, self._age = moved, new_value, gradient.ravel(), self._age + 1
        return point

    def _direction(self, gradient: Floats) -> Floats:
        """The two-loop recursion."""
        direction, amounts, count = -gradient, [], len(gradient)
        for move, change, curvature in reversed(self._steps):
            amounts.append(blas.ddot(move, direction) / curvature)
            direction = blas.daxpy(change, direction, count, -amounts[-1])
        if self._factor is not None:
            forward = blas.strsv(self._factor, direction, lower=1)
            direction = blas.strsv(self._factor, forward, lower=1, trans=1).astype(float)
        elif self._steps:
            _, change, curvature = self._steps[-1]
            direction *= curvature / blas.ddot(change, change)
        for move, change, curvature in self._steps:
            direction = blas.daxpy(move, direction, count, amounts.pop() - blas.ddot(change, direction) / curvature)
        return direction
