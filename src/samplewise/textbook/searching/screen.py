"""A quick look at one set of points: how far its curve rises, under each of many probabilities.

A fit depends on how often each point was drawn, and not on how likely that was. So the points are fitted once per count
vector, and those fits serve all the probabilities.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from samplewise.core.arrays import Floats, Ints
from samplewise.core.words import counted
from samplewise.exact.counts import count_vectors, every_vector
from samplewise.exact.problem import Problem
from samplewise.exact.rules.base import Rule
from samplewise.exact.rules.choose import choose_rule
from samplewise.exact.rules.fitted import Fitted
from samplewise.learners.families import family_of
from samplewise.learners.fitting import seeded
from samplewise.questions.enumeration import slowness
from samplewise.textbook.searching.space import Points, Shares, Space, distribution

# Seconds here are the rules' estimates, which are the same on every machine, so that a seed gives one answer.
_SECONDS = 20.0  # for all candidates together
_LONGEST_CURVE = 60.0  # for the winner's exact curve
_WANTED, _FEWEST = 150, 20  # candidates: sizes are thinned to afford the first, and fewer than the second is no search
_PER_NUMBER = 500  # candidates for each number to be chosen; twice as many gained under 10% for ridge
_MOST_VECTORS = 3_000  # all of two points up to 75 rows
_TOP_SHARE = 0.7  # of those for the largest size, which leaves room for smaller ones to compare it with
_MOST_SIZES = 100  # to thin out to, or to try in turn on a model that fails
_SECONDS_PER_WEIGHT, _MOST_WEIGHTS = 5e-9, 15_000_000  # a few arrays of that many take half a gigabyte
_BY_ORDER = (
    "This model's fit depends on the order of its rows, as it does with resampling, so it has no exact curve to "
    "search. Try a model that ignores the order, such as one tree in place of a forest."
)


@dataclass(frozen=True)
class Candidate:
    points: Points
    shares: Shares
    ratio: float


def ratios(later: Floats, earlier: Floats) -> Floats:
    """Each size's `later` over the least `earlier` of a smaller size, along the last axis. NaN is passed over."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return later[..., 1:] / np.fmin.accumulate(earlier[..., :-1], axis=-1)


class Screen:
    """`sizes` are those that it can afford to look at, and `allowed` is the number of candidates that it can afford."""

    def __init__(self, estimator: Any, loss: Any, space: Space, sizes: Ints, shares: list[Shares], seed: int) -> None:
        self.estimator, self.loss, self.space, self.shares = estimator, loss, space, shares
        self._refits = isinstance(self._rule(space.example(), sizes), Fitted)
        if self._refits:
            self.estimator = seeded(estimator, seed)
        rule = self._rule(space.example(), sizes)
        slow = slowness(estimator, rule)
        if family_of(estimator).shuffles or _depends_on_order(rule):
            raise ValueError(_BY_ORDER)
        if rule.least_seconds * slow > _LONGEST_CURVE:
            raise _too_large(space, sizes)
        per_vector = float(np.max(rule.seconds_per_vector(sizes))) * slow + _SECONDS_PER_WEIGHT * len(shares)
        self.sizes = _thinned(_workable(rule), space.points, min(_SECONDS / _WANTED / per_vector, _MOST_VECTORS))
        vectors = [count_vectors(size, space.points) for size in self.sizes.tolist()]
        affordable = int(_SECONDS / (rule.seconds_to_start + per_vector * sum(vectors)))
        if affordable < _FEWEST or sum(vectors) * len(shares) > _MOST_WEIGHTS:
            raise _too_large(space, sizes)
        self.allowed = min(affordable, _PER_NUMBER * len(space.choices))
        self._counts = np.column_stack([each for n in self.sizes.tolist() for each in every_vector(n, space.points)])
        self._starts = np.cumsum([0, *vectors[:-1]])
        self._p = np.array(shares, dtype=float)
        orders = special.gammaln(self._counts.sum(axis=0) + 1) - special.gammaln(self._counts + 1).sum(axis=0)
        self._weights = np.exp(orders + np.log(self._p) @ self._counts)

    def look(self, points: Points) -> Candidate | None:
        """The probabilities with the largest rise. None if these points have no exact curve."""
        rule = self._rule(points, self.sizes)
        if isinstance(rule, Fitted) and not self._refits:
            return None  # it would cost as much as a thousand others, and have no proof
        with np.errstate(all="ignore"):
            risks = np.add.reduceat(self._weights * rule.risks_under(self._counts, self._p), self._starts, axis=1)
            doubt = rule.allowance(risks)
        if (risks < -doubt).any():
            raise ValueError("A search compares risks by their ratio, so it needs a loss that is never negative.")
        # Without the doubt, the winner would be a perfect fit, whose risks are all rounding.
        found = ratios(np.maximum(risks - doubt, 0), risks + doubt + np.finfo(float).tiny)
        is_doubtful = isinstance(rule, Fitted) and (rule.trainer.order_matters or rule.trainer.ill_conditioned)
        if np.isnan(found).all() or is_doubtful:
            return None
        row, column = np.unravel_index(np.nanargmax(found), found.shape)
        return Candidate(points, self.shares[row], float(found[row, column]))

    def _rule(self, points: Points, sizes: Ints) -> Rule:
        return choose_rule(self.estimator, Problem(self.estimator, distribution(points), self.loss), sizes)


def _can_fit(rule: Fitted, size: int) -> bool:
    """With about as many copies of each point."""
    points = rule.problem.points
    counts = np.diff(np.arange(points + 1) * size // points)
    return not np.isnan(rule.risks_under(counts[:, None], rule.problem.p[None])).any()


def _depends_on_order(rule: Rule) -> bool:
    if not isinstance(rule, Fitted):
        return False
    _can_fit(rule, rule.problem.points + 1)  # with so few copies of each point, resampling shows
    return rule.trainer.order_matters


def _workable(rule: Rule) -> Ints:
    """The sizes from the first at which the model can be fitted: k-NN needs k rows."""
    if not isinstance(rule, Fitted):
        return rule.sizes
    for i, size in enumerate(rule.sizes[:-1][:_MOST_SIZES].tolist()):
        if _can_fit(rule, size):
            return rule.sizes[i:]
    raise ValueError(f"The model failed at every size up to {size:,}. {rule.failures.get(size, 'Its risk is NaN.')}")


def _thinned(sizes: Ints, points: int, most_vectors: float) -> Ints:
    """As many as have that many count vectors in all, spread in equal ratios; at least two."""
    vectors = special.comb(sizes + points - 1, points - 1)
    if vectors.sum() <= most_vectors:
        return sizes
    last = max(int(np.searchsorted(vectors, _TOP_SHARE * most_vectors, side="right")) - 1, 1)
    for count in range(min(last + 1, _MOST_SIZES), 1, -1):
        marks = np.geomspace(sizes[0], sizes[last], count).round()
        if vectors[kept := np.unique(np.searchsorted(sizes, marks))].sum() <= most_vectors:
            break
    return sizes[kept]


def _too_large(space: Space, sizes: Ints) -> ValueError:
    return ValueError(
        f"This search is too large: {counted(space.points, 'point')} at sizes {sizes[0]:,} to {sizes[-1]:,} make too "
        "many training sets to fit this model to. Ask for fewer points, smaller sizes or a quicker model."
    )
