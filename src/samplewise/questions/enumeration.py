"""The one rule for when a curve is exact: what the sum or the integral costs, and why it may be refused."""

import math
from typing import Any

import numpy as np

from samplewise.core.arrays import Ints
from samplewise.core.curve import Curve
from samplewise.exact.curve import exact_curve
from samplewise.exact.integral import in_place_of_sum
from samplewise.exact.problem import Problem
from samplewise.exact.rules.base import Rule
from samplewise.exact.rules.choose import choose_rule
from samplewise.exact.rules.fitted import Fitted
from samplewise.insight.shape import diagnose
from samplewise.learners.families import family_of
from samplewise.measure.plans import overhead
from samplewise.measure.running.budget import Budget
from samplewise.sources.discrete import Discrete

_SHORT, _LONG = (100, 60, 40), (1_000, 500, 250)  # default lengths; the longest that is affordable is taken
_FITS_PER_SECOND = 1_000  # a small fit takes about a millisecond
_FITS_BY_DEFAULT, _FITS_WHEN_ASKED = 5_000, 45_000  # a user who names the sizes will wait longer for them
_SLOW = 50  # a slow model's fit on a few rows takes as long as this many small fits
_RARE = 0.05  # a point less likely than this is drawn only a few times along a short curve


class NotSummed(ValueError):
    """Sampling would serve better. The message ends a sentence that says why."""


def exact_cost(estimator: Any, discrete: Discrete, sizes: Ints, loss: Any) -> float:
    """The work of an enumeration in small fits."""
    return _route(estimator, discrete, sizes, loss, math.inf)[1]


def _route(estimator: Any, discrete: Discrete, sizes: Ints, loss: Any, most_fits: float) -> tuple[str, float]:
    """The method for someone who will wait for that many small fits, and its work in them."""
    rule = choose_rule(estimator, Problem(estimator, discrete, loss), sizes)
    if integral := in_place_of_sum(rule, (most_fits - 1) / _FITS_PER_SECOND):
        return "integral", 1 + _FITS_PER_SECOND * integral.seconds
    return "sum", 1 + _FITS_PER_SECOND * rule.least_seconds * slowness(estimator, rule)


def slowness(estimator: Any, rule: Rule) -> float:
    """How many times longer the fits take than the rule expects. It already counts an ensemble's members."""
    if (family := family_of(estimator)).slow:
        return max(_SLOW / family.members, 1)
    return overhead(estimator) if isinstance(rule, Fitted) else 1


def patience(sizes: Ints | None, budget: Budget) -> float:
    """The fits that the first curve of an analysis may take. Half the seconds are kept for follow-ups."""
    return min(_FITS_BY_DEFAULT if sizes is None else _FITS_WHEN_ASKED, _FITS_PER_SECOND * budget.seconds_left / 2)


def summed(
    estimator: Any, discrete: Discrete, sizes: Any, loss: Any, most_fits: float, budget: Budget | None = None
) -> Curve:
    """The exact curve, or a ValueError. With no limit on the fits, any sum that `exact_curve` gives will do."""
    if most_fits == math.inf:
        return exact_curve(estimator, discrete, sizes=sizes, loss=loss)
    if family_of(estimator).shuffles:
        raise NotSummed("the learner shuffles its rows")
    if sizes is None:
        return _at_default_sizes(estimator, discrete, loss, most_fits)
    method, fits = _route(estimator, discrete, sizes, loss, most_fits)
    if fits > most_fits:
        raise NotSummed("summing over every training set would take too long")
    if budget:
        budget.spend(fits)
    curve = exact_curve(estimator, discrete, sizes=sizes, loss=loss, method=method)
    if curve.setup.order_matters:
        raise NotSummed("the fit depends on the order of the rows")
    return curve


def _at_default_sizes(estimator: Any, discrete: Discrete, loss: Any, most_fits: float) -> Curve:
    """A short curve, or a long one if a rise may yet turn or repeat, or a rare point has not had its say."""

    def longest(lengths: tuple[int, ...], wanted: str = "sum") -> int | None:
        routes = ((n, *_route(estimator, discrete, np.arange(n) + 1, loss, most_fits)) for n in lengths)
        return next((n for n, method, fits in routes if method == wanted and fits <= most_fits), None)

    length = longest(_SHORT) or longest(_LONG, "integral") or _SHORT[-1]
    curve = summed(estimator, discrete, np.arange(length) + 1, loss, most_fits)
    diagnosis = diagnose(curve)
    has_more = not diagnosis.period and (diagnosis.rises or discrete.p[discrete.p > 0].min() < _RARE)
    if length == _SHORT[0] and has_more and (longer := longest(_LONG)):
        return summed(estimator, discrete, np.arange(longer) + 1, loss, most_fits)
    return curve
