"""The forecast and its interval at every size: the measured points, then their continuation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samplewise.core.arrays import Floats, Ints
from samplewise.core.curve import Curve
from samplewise.insight.forecast.features import describe, settled
from samplewise.insight.forecast.history import History, read_history
from samplewise.insight.forecast.network import predict, shipped
from samplewise.insight.forecast.window import window_of
from samplewise.insight.hindsight import lessons
from samplewise.insight.hindsight.features import FEWEST_ROWS
from samplewise.insight.hindsight.standings import FAMILIES, LAGS, standings_of, to_risk

# Doublings past the last size. Nothing changes after the last, a million times the rows.
AHEAD = 20 * np.linspace(0, 1, 401) ** 2
_LARGEST_CHANGE = 20.0


@dataclass(frozen=True, eq=False)
class Fan:
    """Three lines, straight in log n between `sizes`. Position `last` is the last measured size."""

    sizes: Floats
    risk: Floats
    low: Floats
    high: Floats
    last: int

    def at(self, sizes: Ints) -> tuple[Floats, Floats, Floats]:
        x, known = np.log(sizes), np.log(self.sizes)
        return np.interp(x, known, self.risk), np.interp(x, known, self.low), np.interp(x, known, self.high)

    @property
    def floor(self) -> float:
        return float(self.risk[self.last :].min())

    def size_for(self, goal: float, line: Floats) -> float:
        """Where `line` next comes down to `goal` or, if it is there already, where it last did."""
        above = line > goal
        if above[self.last :].all():
            return math.inf
        if above[self.last]:
            before = self.last + int(np.argmin(above[self.last :])) - 1
        elif above[: self.last].any():
            before = int(np.flatnonzero(above[: self.last])[-1])
        else:
            return int(self.sizes[0])
        share = (line[before] - goal) / (line[before] - line[before + 1])
        size = self.sizes[before] * (self.sizes[before + 1] / self.sizes[before]) ** share
        return math.ceil(size * (1 - 1e-12))


def fan_of(history: History, curve: Curve) -> Fan:
    """`history` holds the points of `curve`, or its first ones."""
    descent, last = history.descent, history.risk[-1]
    if _known_in_hindsight(descent, curve):
        standings = standings_of([curve], [curve.setup.family], int(history.sizes[-1]))
        falls = lessons.shipped().fall(standings, AHEAD)[[0, 2, 1], 0]
        lines = last * np.exp(-falls * to_risk(curve.scale))
    else:
        lines = last + (last - descent.origin) * np.expm1(_log_changes(descent))
    least = min(history.noise, last)
    risk = np.clip(lines[0], max(history.bottom, least), history.ceiling)
    # The curve's own uncertainty moves its whole continuation, independently of the error of extrapolating.
    low = risk - np.hypot(lines[0] - lines[1], last - history.low[-1])
    high = risk + np.hypot(lines[2] - lines[0], history.high[-1] - last)
    bottom = max(history.bottom, least - (last - history.low[-1]))
    low, high = _never_narrowing(low, high, bottom, history.ceiling)
    return Fan(
        np.append(history.sizes, history.sizes[-1] * np.exp2(AHEAD[1:])),
        np.append(history.risk, risk[1:]),
        np.append(history.low, np.minimum(low, risk)[1:]),
        np.append(history.high, np.maximum(high, risk)[1:]),
        last=len(history.sizes) - 1,
    )


def lowest_falls(curves: Sequence[Curve]) -> Floats:
    """How far the log of the lowest of these risks falls past their last size, as (median / low / high, `AHEAD`)."""
    size = max(curve.last_size for curve in curves)
    curves = [curve for curve in curves if curve.last_size == size]
    best = min(curves, key=lambda curve: curve.last_risk)
    if best.setup.rows is None or best.evidence is None:
        return -_log_changes(read_history(best).descent)[[0, 2, 1]]
    standings = standings_of(
        curves, [curve.setup.family if curve.setup.family in FAMILIES else "boosting" for curve in curves], size
    )
    return lessons.shipped().fall(standings, AHEAD)[:, 0] * to_risk(best.scale)


def _known_in_hindsight(descent: History, curve: Curve) -> bool:
    """Whether the curve is like those whose continuation was measured, which then tell more than its shape alone."""
    first, last = descent.sizes[[0, -1]]
    on_table = curve.setup.rows is not None and curve.evidence is not None and descent.bottom == 0
    return on_table and curve.setup.family in FAMILIES and last >= max(FEWEST_ROWS, first * 2 ** LAGS[-1])


def _log_changes(descent: History) -> Floats:
    """Change of the log height from the last point, as (forecast / low / high, `AHEAD`)."""
    window = window_of(descent)
    centre, below, above = predict(shipped(descent.error_rate), describe(window), AHEAD)[:, 0]
    centre += window.shift * settled(AHEAD)
    # Real curves seldom show when a fall will end in a rise, so a forecast that falls does not turn back.
    if np.interp(2, AHEAD, centre) < 0 or (np.diff(descent.risk) <= 0).all():
        centre = np.minimum.accumulate(centre)
    # No curve that was learned from spans less than a doubling.
    doubt = np.clip(window.span, 0.1, 1) ** -0.5
    return np.minimum([centre, centre - doubt * below, centre + doubt * above], _LARGEST_CHANGE)


def _never_narrowing(low: Floats, high: Floats, bottom: float, ceiling: float) -> tuple[Floats, Floats]:
    """A fall towards the bottom squeezes the interval, but looking further should never make anyone surer."""
    low, high = np.maximum(low, bottom), np.minimum(high, ceiling)
    width = np.maximum.accumulate(high - low)
    low = np.maximum(np.minimum((low + high - width) / 2, ceiling - width), bottom)
    return low, np.minimum(low + width, ceiling)
