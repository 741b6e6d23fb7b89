"""The decision, and the thresholds that it rests on."""

import math
from collections.abc import Mapping

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.core.curve import Curve
from samplewise.insight.advice.outlook import outlook_of
from samplewise.insight.advice.race import can_catch_up
from samplewise.insight.advice.results import Action, Advice, Reason, Saving, gain_after
from samplewise.insight.advice.window import best_history
from samplewise.insight.forecast.fan import AHEAD
from samplewise.insight.hindsight import lessons
from samplewise.insight.hindsight.standings import FAMILIES, Standings, standings_of, to_error

WORTH_COLLECTING, WORTH_IN_ERROR_RATE = 0.04, 0.06
"""The forecast gain from ten times the rows that is worth having. Fewer rows must buy as much for each doubling.

In cross-validation these best told a true gain over 7% from one under 3%. An error rate more often falls by luck.
"""
WORTH_SWITCHING = 0.01
"""A rival that gains less is no better in practice."""
SWITCH_CAUTION = 0.6
"""The share of its 90% margin by which a rival must beat that. More caution gives fewer false switches, more regret."""
FEWEST_EVENTS = 10
"""With fewer rows of the rarest class, the measured gaps and slopes are mostly noise."""
FEW_EVENTS = 15
"""With fewer than this, only a gain whose whole interval is worth having is believed."""
_EVENTS_TO_TELL = 50
_CLOSE = 0.06
"""A gain within this share of the threshold decides nothing, if its interval reaches twice as far."""
_ROWS_TO_TELL = 4
_FEWEST_HALVINGS = 2
"""A curve must reach this far back to show how it bends."""
_RARE = 0.1
"""Where the constant's error rate is lower, and no model takes this share off it, an error rate says little."""
_MOST_UNMEASURED = 2
"""Curves that end more than this factor short of the pool are no ground for stopping."""


def advise(curves: Mapping[str, Curve], given: str, size: int, pool: int | None = None) -> Advice:
    """The advice to a user of the model `given` who has `pool` training rows, and could have `size`.

    The curves are on the same draws, under one loss. A rival whose curve ends before the others is out of the race.
    By default the pool is where the curves end.
    """
    if given not in curves or not curves[given].last_size:
        raise ValueError(f"Advice needs a curve of the given model, {given!r}, with a finite risk.")
    if any((curve.risk < 0).any() for curve in curves.values()):
        raise ValueError("Advice speaks in shares of the error, which a loss with negative values does not have.")
    measured = max(curve.last_size for curve in curves.values())
    today = max(measured, pool or 0)
    if size < today:
        raise ValueError(f"Advice is about more rows than today's {today:,}, not {size:,}.")
    running = {name: curve for name, curve in curves.items() if curve.last_size == measured}
    rivals = {name: curve for name, curve in running.items() if name != given}
    rival_gains = _rival_gains({given: curves[given], **rivals})
    clear = [name for name, gain in rival_gains.items() if _is_clear(gain)]
    model = max(clear, key=lambda name: rival_gains[name].share, default=given)

    outlook = outlook_of(running, _standings(running, measured), size)
    best, later = running[outlook.best], np.array([size])
    falls = _seen_from(math.log2(today / measured), outlook.falls) * to_error(best.scale)
    octaves, risk_today = math.log2(size / today), float(outlook.fan.at(np.array([today]))[0][0])
    rows_gain = gain_after(falls, octaves)
    reason, rows_to_tell = _reason(best, curves[model], curves[outlook.best_later], risk_today, rows_gain, octaves)
    unfinished = [
        name
        for name, curve in curves.items()
        if name not in running and all(can_catch_up(curve, leader, size) for leader in running.values())
    ]
    overtaken = any(curves[name].last_risk < best.last_risk for name in unfinished)
    if overtaken or (reason in ("levelled-off", "too-close") and (unfinished or today > _MOST_UNMEASURED * measured)):
        reason, rows_to_tell = "cut-short", None
    return Advice(
        action=_action(reason, switch=model != given),
        reason=reason,
        model=model,
        model_later=outlook.best_later if risk_today else model,
        switch_gain=rival_gains.get(model, Saving(0.0, 0.0, 0.0)),
        rival_gains=rival_gains,
        rows_gain=rows_gain,
        size=int(size),
        size_today=today,
        size_measured=measured,
        unfinished=unfinished,
        leader=outlook.best,
        risk_today=risk_today,
        risk_later={name: float(fan.at(later)[0][0]) for name, fan in outlook.fans.items()},
        rows_to_tell=rows_to_tell,
        fan=outlook.fan,
        fans=outlook.fans,
        given=given,
        curves=dict(curves),
        _falls=falls,
    )


def _seen_from(octaves: float, falls: Floats) -> Floats:
    """What is left of the falls after so many doublings. Rows that the user has already are no gain from new ones."""
    later = np.array([np.interp(AHEAD + octaves, AHEAD, line) for line in falls])
    left = later - later[:, :1]
    return np.array([left[0], left.min(axis=0), left.max(axis=0)])


def _standings(curves: Mapping[str, Curve], size: int) -> Standings:
    families = [curve.setup.family or (name if name in FAMILIES else None) for name, curve in curves.items()]
    return standings_of(list(curves.values()), families, size)


def _rival_gains(curves: Mapping[str, Curve]) -> dict[str, Saving]:
    """Each later model against the first, at the first one's last size."""
    given, *rivals = curves
    gaps, margins = (part[0, 0, 1:] for part in lessons.shipped().gaps(_standings(curves, curves[given].last_size)))
    falls = np.column_stack([gaps, gaps - margins, gaps + margins]) * to_error(curves[given].scale)
    return dict(zip(rivals, map(Saving.of_falls, falls), strict=True))


def _is_clear(gain: Saving) -> bool:
    return (1 - gain.share) ** (1 - SWITCH_CAUTION) * (1 - gain.low) ** SWITCH_CAUTION < 1 - WORTH_SWITCHING


def _reason(
    best: Curve, advised: Curve, later: Curve, risk: float, gain: Saving, octaves: float
) -> tuple[Reason, int | None]:
    """With the table rows that would tell, where these don't."""
    setup, events = best.setup, best.setup.rarest_class_rows
    rows = setup.rows or best.last_size
    effort = min(octaves / math.log2(10), 1)
    enough = 1 - (1 - (WORTH_IN_ERROR_RATE if best.scale.error_rate else WORTH_COLLECTING)) ** effort
    if events and events < (FEWEST_EVENTS if gain.low > enough else FEW_EVENTS):
        return "few-events", math.ceil(rows * _EVENTS_TO_TELL / events)
    if not risk:
        return "no-error", None
    if best.sizes[np.isfinite(best.risk)][0] > best.last_size / 2**_FEWEST_HALVINGS:
        return "too-few-sizes", None
    if setup.time:
        if best_history(advised)[1]:
            return "older-rows-hurt", None
        if all(best_history(curve)[0] < curve.last_size for curve in (advised, later)):
            return "older-rows-idle", None
    if abs(gain.share - enough) < _CLOSE * enough and gain.high > 2 * enough:
        return "too-close", rows * _ROWS_TO_TELL
    guesses = best.scale.error_rate and setup.baseline and setup.baseline < min(_RARE, risk / (1 - _RARE))
    if gain.share > enough and not (guesses and gain.low <= 0):
        return "rows-help", None
    return "wrong-measure" if guesses else "levelled-off", None


def _action(reason: Reason, *, switch: bool) -> Action:
    if reason == "rows-help":
        return "switch-and-collect" if switch else "collect"
    if switch:
        return "switch"
    return "unsure" if reason in ("few-events", "too-close", "too-few-sizes", "cut-short") else "stop"
