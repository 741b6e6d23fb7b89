"""The two public questions."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from samplewise.core.arrays import Ints
from samplewise.core.curve import Curve
from samplewise.core.findings import Finding
from samplewise.core.sizes import is_number
from samplewise.core.words import number
from samplewise.insight.forecast import cautions
from samplewise.insight.forecast.fan import fan_of
from samplewise.insight.forecast.history import FEWEST_POINTS, History, read_history
from samplewise.insight.forecast.results import Backtest, Forecast, RowsNeeded

_LARGEST_SIZE = 10**18
_BACKTEST_REACH = 4
_USUAL_REACH = (2, 10)


def forecast(curve: Curve, at: ArrayLike) -> Forecast:
    """The risk to expect at other training sizes, with 90% intervals.

    Parameters
    ----------
    curve
        A measured, exact or imported learning curve with at least four sizes.
    at
        A number of rows, or a list of them. Inside the measured range the curve is interpolated.

    Returns
    -------
    Forecast
        The risk at each size asked for, with a back-test.

    Examples
    --------
    >>> import samplewise as sw
    >>> curve = sw.Curve.from_points([50, 100, 200, 400, 800], [0.31, 0.25, 0.205, 0.176, 0.153])
    >>> ahead = sw.forecast(curve, [800, 1600])
    >>> ahead.risk.round(2).tolist()
    [0.15, 0.14]
    """
    history = read_history(curve)
    sizes = _check_at(at, int(history.sizes[0]))
    fan = fan_of(history)
    risk, low, high = fan.at(sizes)
    backtest = _backtest(history)
    notes = (
        *cautions.about_curve(curve, history),
        *cautions.about_reach(history, sizes.max()),
        *cautions.about_backtest(backtest),
    )
    return Forecast(
        sizes=sizes, risk=risk, low=low, high=high, findings=_findings(notes), backtest=backtest, curve=curve, fan=fan
    )


def look_ahead(curve: Curve) -> Forecast:
    """The forecast that answers give by default: at 2 and 10 times the largest size."""
    return forecast(curve, np.multiply(_USUAL_REACH, curve.last_size or 1))


def rows_needed(curve: Curve, risk: float) -> RowsNeeded:
    """The training size at which the forecast comes down to `risk`, with a 90% interval.

    Parameters
    ----------
    curve
        A measured, exact or imported learning curve with at least four sizes.
    risk
        The goal, in the units of the curve's loss: 0.05 for an error rate of 5%.

    Returns
    -------
    RowsNeeded
        The size, or infinity if the goal is out of reach.

    Examples
    --------
    >>> import samplewise as sw
    >>> curve = sw.Curve.from_points([50, 100, 200, 400, 800], [0.31, 0.25, 0.205, 0.176, 0.153])
    >>> 1000 < sw.rows_needed(curve, 0.14).size < 2000
    True
    >>> sw.rows_needed(curve, 0.01).size
    inf
    """
    history = read_history(curve)
    goal = _check_goal(risk, history, curve.loss)
    fan = fan_of(history)
    size, low, high = (fan.size_for(goal, line) for line in (fan.risk, fan.low, fan.high))
    notes = cautions.about_curve(curve, history)
    if math.isfinite(size):
        notes += cautions.about_reach(history, size)
    if history.risk[-1] <= goal:
        notes.append(f"The curve already meets the goal, with {number(history.risk[-1])} at its last size.")
    else:
        notes += cautions.about_backtest(_backtest(history))
        if (met := history.sizes[history.risk <= goal]).size:
            notes.append(f"The curve met the goal at {met[-1]:,} rows, but is above it at larger sizes.")
    return RowsNeeded(
        risk=goal, size=size, low=low, high=high, floor=fan.floor, findings=_findings(notes), curve=curve, fan=fan
    )


def _findings(cautions: Iterable[str]) -> tuple[Finding, ...]:
    return tuple(Finding("forecast", caution) for caution in cautions)


def _backtest(history: History) -> Backtest | None:
    """Hide the last two doublings, or as much of them as leaves enough points on the descent."""
    shown = int(np.searchsorted(history.sizes, history.sizes[-1] / _BACKTEST_REACH, side="right"))
    before_descent = len(history.sizes) - len(history.descent.sizes)
    shown = max(shown, before_descent + FEWEST_POINTS)
    if shown >= len(history.sizes):
        return None
    hidden = history.part(slice(shown, None))
    risk, low, high = fan_of(history.part(slice(shown))).at(hidden.sizes)
    return Backtest(hidden.sizes, risk, low, high, hidden.risk, int(history.sizes[shown - 1]))


def _check_at(at: ArrayLike, smallest: int) -> Ints:
    given = np.atleast_1d(np.asarray(at, dtype=object))
    if given.ndim != 1 or not given.size or not all(map(is_number, given)):
        raise ValueError(f"at must be a number of rows or a flat list of them, such as [2000, 5000], not {at!r}.")
    sizes = given.astype(float)
    rows = np.rint(sizes)
    allowed = (rows >= smallest) & (rows <= _LARGEST_SIZE)
    if not allowed.all():
        raise ValueError(
            f"Cannot forecast at {sizes[~allowed][0]:g} rows. Give a number of rows (not a factor) from "
            f"{smallest:,}, the curve's smallest usable size, up to {_LARGEST_SIZE:.0e}."
        )
    return rows.astype(np.int64)


def _check_goal(risk: float, history: History, loss: str) -> float:
    if not is_number(risk) or not math.isfinite(risk):
        raise ValueError(f"The goal must be one finite risk, such as 0.05, not {risk!r}.")
    goal = float(risk)
    if goal < 0 <= history.bottom:
        raise ValueError(f"The goal cannot be negative, but is {goal:g}. Give a risk, not a negated score.")
    if goal > history.ceiling:
        raise ValueError(
            f"Under {loss} loss a risk is at most {history.ceiling:g}, but the goal is {goal:g}. Write 5% as 0.05."
        )
    return goal
