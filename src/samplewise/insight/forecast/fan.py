"""The forecast and its interval at every size: the measured points, then their continuation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samplewise.core.arrays import Array, Floats
from samplewise.insight.forecast import network
from samplewise.insight.forecast.features import describe
from samplewise.insight.forecast.history import History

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

    def at(self, sizes: Array | int) -> tuple[Floats, Floats, Floats]:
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


def fan_of(history: History) -> Fan:
    descent, last = history.descent, history.risk[-1]
    lines = last + (last - descent.origin) * np.expm1(-falls_of([descent], lowest=False))
    least, doubt = max(history.bottom, min(history.noise, last)), (last - history.low[-1], history.high[-1] - last)
    lines[0] = np.clip(lines[0], least, history.ceiling)
    lines = with_doubt(lines, doubt, max(history.bottom, least - doubt[0]), history.ceiling)
    risk, low, high = np.hstack([[history.risk, history.low, history.high], lines[:, 1:]])
    sizes = np.append(history.sizes, history.sizes[-1] * np.exp2(AHEAD[1:]))
    return Fan(sizes, risk, low, high, last=len(history.sizes) - 1)


def falls_of(histories: Sequence[History], *, lowest: bool, start: float = 0) -> Floats:
    """How far the log risk falls, as (median / low / high, `AHEAD`), from `start` doublings past the last size."""
    description, (layers, stretch) = describe(histories, lowest=lowest), network.shipped()
    mixes = network.mixes(network.outputs(layers, description.features[None])[0])
    terms = network.terms(description, start + AHEAD)
    centre, below, above = ((each - each[0]) @ mix for each, mix in zip(terms, mixes, strict=True))
    centre -= (not lowest) * description.luck * network.settled(AHEAD)
    # Real curves seldom show when they will turn, so a forecast keeps to one direction.
    falling = lowest or np.interp(2, AHEAD, centre) > 0 or (np.diff(histories[0].risk) <= 0).all()
    centre = (np.maximum if falling else np.minimum).accumulate(centre)
    # No curve that was learned from spans less than a doubling.
    doubt = np.clip(-min(history.octaves[0] for history in histories), 0.1, 1) ** -0.5
    setup = histories[0].setup
    less, more = doubt * stretch[3 if setup.time else 0 if lowest else 1 if setup.rows else 2]
    return np.clip([centre, centre - less * below, centre + more * above], -_LARGEST_CHANGE, _LARGEST_CHANGE)


def with_doubt(lines: Floats, doubt: tuple[float, float] | Floats, bottom: float, ceiling: float) -> Floats:
    """From the risks after the median, low and high falls: the risk, and the ends of its interval.

    The `doubt` below and above the first risk moves the whole line, independently of the error of the forecast.
    """
    risk, most, least = lines
    low = np.maximum(risk - np.hypot(risk - least, doubt[0]), bottom)
    high = np.minimum(risk + np.hypot(most - risk, doubt[1]), ceiling)
    # A fall towards the bottom squeezes the interval, but looking further should never make anyone surer.
    width = np.maximum.accumulate(high - low)
    low = np.maximum(np.minimum((low + high - width) / 2, ceiling - width), bottom)
    return np.array([risk, np.minimum(low, risk), np.maximum(np.minimum(low + width, ceiling), risk)])
