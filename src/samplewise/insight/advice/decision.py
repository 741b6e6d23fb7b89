"""The one decision: whether to collect rows, switch model, do both or stop."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from samplewise.insight.advice.money import Prices, best_rows, offer_of
from samplewise.insight.advice.prospect import USUAL_REACH
from samplewise.insight.advice.results import UNSURE, Action, Advice, Reason
from samplewise.insight.advice.standing import Standing
from samplewise.insight.forecast import Forecast, forecast
from samplewise.insight.gain import Gain, Outlook

_REACH_IN_TIME = 2  # rows in time order come no faster than they did, and ten times the history may be a century
_ROWS_TO_TELL = 4
_MOST_UNMEASURED = 2.5
"""Curves that end more than this factor short of today's rows are no ground for stopping."""
_STEADY_WOBBLES, _UNSURE_WOBBLES = 3.0, 0.5
"""A gain within the first many wobbles of its threshold calls for more repeats. Within the second, the seed decides.

The gain from 10 repeats lies over three wobbles from that of 40 about one time in twenty.
"""
_STEADY_SIGNAL = 1.0
_AMPLE_REPEATS = 40
"""The seed then moves the gain far less than the table's own luck does, so a close call is made all the same."""


def advise(standing: Standing, add: int | None = None, prices: Prices | None = None) -> Advice:
    """About `add` new rows. By default they are the best purchase if there are prices, or else nine times today's."""
    prospect, prices = standing.prospect, prices or Prices()
    usual = prospect.today * ((_REACH_IN_TIME if standing.curve.setup.time else USUAL_REACH) - 1)
    rows = add or (prices.value_per_point and not standing.obstacle and best_rows(prospect, prices)) or usual
    reason, later = standing.obstacle or _on_rows(standing, rows, prices), _later(standing, prospect.today + rows)
    switch = standing.given is not None and standing.model != standing.given
    return Advice(
        action=_action(reason, switch=switch and not standing.is_glimpse),
        reason=reason,
        model=standing.model,
        model_later=later.leader or standing.model,
        switch_gain=standing.gains[standing.model]
        if switch and standing.model in standing.gains
        else Gain(0.0, 0.0, 0.0),
        rival_gains=standing.gains,
        rows_gain=later.gain,
        later=replace(later, forecasts={}),
        size=prospect.today + rows,
        size_today=prospect.today,
        size_measured=standing.measured,
        unfinished=standing.unfinished,
        leader=standing.leader,
        risk_today=prospect.risk + prospect.origin,
        risk_later={
            name: later.risk if name == later.leader else max(float(each.risk[0]), later.risk)
            for name, each in later.forecasts.items()
        },
        rows_to_tell=prospect.today * _ROWS_TO_TELL if reason == "too-close" else standing.rows_to_tell,
        standing=standing,
        forecasts=later.forecasts,
    )


def is_unsteady(standing: Standing) -> bool:
    """Whether more repeats could well change the decision: it takes both a gain and a signal, and one is in doubt."""
    if standing.obstacle not in (None, "no-signal", "wrong-measure"):
        return False
    gain, signal = standing.prospect.margin, standing.signal - standing.signal_to_collect
    doubt = _STEADY_WOBBLES * standing.wobble
    return gain > -doubt and signal > -_STEADY_SIGNAL and (gain < doubt or signal < _STEADY_SIGNAL)


def _on_rows(standing: Standing, rows: int, prices: Prices) -> Reason:
    """Without prices the question is whether rows help, which does not depend on how many are on offer."""
    margin, is_rough = standing.prospect.margin, (standing.curve.setup.repeats or 0) < _AMPLE_REPEATS
    if prices.value_per_point:
        reason: Reason = "rows-help" if (offer_of(standing.prospect, rows, prices).net or 0) > 0 else "not-worth-it"
    elif is_rough and abs(margin) < _UNSURE_WOBBLES * standing.wobble:
        reason = "too-close"
    else:
        reason = "rows-help" if margin > 0 else "levelled-off"
    is_short = standing.unfinished or standing.prospect.today > _MOST_UNMEASURED * standing.measured
    return "cut-short" if standing.is_glimpse or (is_short and reason != "rows-help") else reason


def _action(reason: Reason, *, switch: bool) -> Action:
    if reason == "rows-help":
        return "switch-and-collect" if switch else "collect"
    if switch and reason != "distrusted":
        return "switch"
    return "unsure" if reason in UNSURE else "stop"


def _later(standing: Standing, size: int) -> Outlook:
    """The lowest of several forecasts is too low, so they say only who leads. The model of today leads in a tie."""
    forecasts: dict[str, Forecast] = {}
    for name, curve in standing.curves.items():
        with suppress(ValueError):  # too few points
            forecasts |= {name: forecast(curve, [size])} if curve.last_size == standing.measured else {}
    later = standing.prospect.outlook(size)
    if standing.model not in forecasts or math.isnan(later.risk):
        return later
    own = forecasts[standing.model]
    better = [name for name, each in forecasts.items() if each.risk[0] < np.mean([own.risk[0], own.low[0]])]
    leader = min(better, key=lambda name: forecasts[name].risk[0], default=standing.model)
    clear = all(forecasts[leader].high[0] < each.low[0] for name, each in forecasts.items() if name != leader)
    return replace(later, leader=leader, clear=clear, forecasts=forecasts)
