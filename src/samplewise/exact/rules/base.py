"""A rule stands for an estimator on one problem: it turns count vectors into models."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from samplewise.core.arrays import Floats, Ints
from samplewise.exact.arithmetic import ROUNDING
from samplewise.exact.counts import NEGLIGIBLE, VANISHING, Batch, likely_vectors
from samplewise.exact.effort import MOST_CELLS, MOST_SECONDS, expected_vectors, too_large
from samplewise.exact.problem import Problem
from samplewise.exact.split import Split
from samplewise.exact.tally import BatchScores

# The relative errors allowed for in floating-point work that we cannot see into: a fit, or a user's loss.
RISK_ALLOWANCE, PREDICTION_ALLOWANCE = 1e-9, 1e-12
ALLOWED = (
    "The bounds allow a relative error of 1e-9 in the risk and 1e-12 in predictions, and the signs of the "
    "steps rest on that allowance."
)
ASSUMED_CEILING = 1e250
"""Stands in for an unknown ceiling on the risk. Only probabilities near `VANISHING` are multiplied by it."""
_SECONDS_PER_LEVEL = 1e-4


class Rule(ABC):
    proves: bool = False
    """Whether all errors are bounded, so that the signs of steps are proved."""
    bounded: bool = False
    """Whether `ceiling` is known, so that unlikely count vectors can be pruned."""
    seconds_to_start: float = 1e-3
    """The rough cost before the first count vector."""

    def __init__(self, problem: Problem, sizes: Ints) -> None:
        self.problem, self.sizes = problem, sizes
        self.split = Split(problem)
        self.notes: list[str] = []

    @property
    @abstractmethod
    def ceiling(self) -> float:
        """No count vector gives a larger risk."""

    @abstractmethod
    def seconds_per_vector(self, sizes: Ints) -> Floats | float:
        """A rough cost, the same on every machine."""

    @abstractmethod
    def tally(self, batch: Batch) -> BatchScores: ...

    @abstractmethod
    def risks_under(self, counts: Ints, shares: Floats) -> Floats:
        """The risk of each fit, as (rows of `shares`, vectors), were those the points' probabilities.

        A fit depends on its counts alone, so one set of fits serves every row. It is NaN if the fit fails.
        """

    @abstractmethod
    def solutions(self) -> list[dict[str, Any]]:
        """One record per distinct model at the rule's one size."""

    def allowance(self, risk: Floats) -> Floats:
        """How far floating-point work may move a risk. Errors in predictions follow the size of y."""
        scale, risk = self.problem.scale, np.abs(risk)
        if scale.error_rate:
            return RISK_ALLOWANCE * risk
        on_numbers = scale.power or not self.problem.task.classifier
        error = PREDICTION_ALLOWANCE * (self.problem.largest_y if on_numbers else 1)
        return RISK_ALLOWANCE * risk + (error * (2 * np.sqrt(risk) + error) if scale.power == 2 else error)

    def final_notes(self) -> list[str]:
        """What to distrust, once every size is done."""
        return self.notes

    def tallies(self, sizes: Ints, cutoff: float) -> Iterator[BatchScores]:
        return map(self.tally, likely_vectors(self.problem.exact_p, sizes, cutoff))

    def seconds(self, sizes: Ints, cutoff: float) -> float:
        """The rough cost of an enumeration; infinite if one size would not fit in memory."""
        vectors = expected_vectors(self.problem.p, sizes, cutoff)
        if vectors.max() * len(self.split.mass) > MOST_CELLS:
            return np.inf
        levels = self.problem.points * len(sizes) if self.problem.points > 2 else 0
        return float(np.sum(vectors * self.seconds_per_vector(sizes))) + _SECONDS_PER_LEVEL * levels

    @cached_property
    def least_seconds(self) -> float:
        """The rough cost of the whole curve, pruned as far as is sound."""
        return self.seconds(self.sizes, NEGLIGIBLE if self.bounded else VANISHING)

    def can_finish(self) -> bool:
        return self.least_seconds <= MOST_SECONDS

    def cutoff(self) -> float:
        """How far to prune: not at all where that is cheap or unsound. Refuses what is too large."""
        if not self.can_finish():
            raise too_large(self.problem.points, self.sizes)
        return NEGLIGIBLE if self.bounded and self.seconds(self.sizes, VANISHING) > 0.1 else VANISHING


class RationalRule(Rule):
    """A linear learner whose fit to any count vector is known as rationals."""

    seconds_per_solve: float
    """The rough cost of `exact_risk`."""

    def __init__(self, problem: Problem, sizes: Ints) -> None:
        super().__init__(problem, sizes)
        self.proves = bool(problem.scale.power or problem.scale.error_rate)
        self.rounding = (problem.points + 8) * ROUNDING
        """The relative error of a risk that is computed from rounded residuals."""
        if not self.proves:
            self.notes.append(f"This loss is computed in floating point. {ALLOWED}")

    @abstractmethod
    def exact_risk(self, counts: Sequence[int]) -> fmpq: ...

    @abstractmethod
    def is_flat(self) -> bool:
        """True if all fits plainly have the same risk."""

    def judge(self, residuals: Floats) -> tuple[Floats, Floats | None]:
        """The losses and the gaps of models whose residuals have the shape (points, models)."""
        if power := self.problem.scale.power:
            return residuals * residuals if power == 2 else np.abs(residuals) ** power, residuals
        predictions = residuals + self.problem.y[:, None]
        return self.problem.losses(predictions), self.split.gaps(predictions)
