"""Exact curves for an analysis: where they can be had, at which sizes, and at what cost."""

import math
from typing import Any

import numpy as np

from samplewise.core.arrays import Ints
from samplewise.core.curve import Curve
from samplewise.exact.counts import NEGLIGIBLE, VANISHING
from samplewise.exact.curve import exact_curve
from samplewise.exact.problem import Problem
from samplewise.exact.rules.choose import choose_rule
from samplewise.exact.rules.fitted import Fitted
from samplewise.experiment.parts import overhead
from samplewise.insight.shape import diagnose
from samplewise.learners.fitting import final_step
from samplewise.learners.kinds import is_slow
from samplewise.learners.monotone import Monotone
from samplewise.sources.discrete import Discrete

_SHORT, _LONG = (100, 60, 40), (1_000, 500, 250)
_FITS_BY_DEFAULT, _FITS_WHEN_ASKED = 5_000, 45_000
_SLOW = 50
_RARE = 0.05


def exact_cost(estimator: Any, discrete: Discrete, sizes: Ints, loss: Any) -> float:
    """The work of an enumeration in small fits; infinite for a learner that is no function of the counts."""
    if isinstance(final_step(estimator), Monotone):
        return math.inf
    rule = choose_rule(estimator, Problem(estimator, discrete, loss), sizes)
    seconds = rule.seconds(sizes, NEGLIGIBLE if rule.bounded else VANISHING)
    slowness = _SLOW if is_slow(estimator) else overhead(estimator) if isinstance(rule, Fitted) else 1
    return 1 + 1_000 * seconds * slowness


def enumerated(estimator: Any, discrete: Discrete, sizes: Ints | None, loss: Any, seconds: float | None) -> Curve | str:
    """The exact curve, or the reason why there is none."""
    fits = min(_FITS_BY_DEFAULT if sizes is None else _FITS_WHEN_ASKED, 500 * (seconds or math.inf))
    too_long = "summing over every training set would take too long"
    try:
        if sizes is not None:
            affordable = exact_cost(estimator, discrete, sizes, loss) <= fits
            curve = exact_curve(estimator, discrete, sizes=sizes, loss=loss) if affordable else None
        else:
            curve = _longest(_SHORT, estimator, discrete, loss, fits)
            if curve and curve.sizes[-1] == _SHORT[0] and _has_more_to_show(curve, discrete):
                curve = _longest(_LONG, estimator, discrete, loss, fits) or curve
    except ValueError as error:
        # A mistake in the call comes up again when sampling, and is reported from there.
        return f"the sum was refused ({str(error).split('. ')[0]})"
    if curve is None:
        return "the learner shuffles its rows" if isinstance(final_step(estimator), Monotone) else too_long
    return "the fit depends on the order of the rows" if depends_on_order(curve) else curve


def depends_on_order(curve: Curve) -> bool:
    return bool(curve.setup.order_matters)


def _longest(lengths: tuple[int, ...], estimator: Any, discrete: Discrete, loss: Any, fits: float) -> Curve | None:
    for length in lengths:
        sizes = np.arange(1, length + 1)
        if exact_cost(estimator, discrete, sizes, loss) <= fits:
            return exact_curve(estimator, discrete, sizes=sizes, loss=loss)
    return None


def _has_more_to_show(curve: Curve, discrete: Discrete) -> bool:
    """A rise may yet turn or repeat, and a rare point may not have had its say."""
    diagnosis = diagnose(curve)
    return not diagnosis.period and bool(diagnosis.rises or discrete.p[discrete.p > 0].min() < _RARE)
