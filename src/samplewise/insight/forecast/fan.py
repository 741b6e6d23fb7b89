"""The forecast and its interval at every size: the measured points, then their continuation."""

import math
from dataclasses import dataclass

import numpy as np

from samplewise.core.arrays import Floats, Ints
from samplewise.insight.forecast.history import History
from samplewise.insight.forecast.power_law import fit_power_laws
from samplewise.insight.forecast.window import window_of

# Doublings past the last size. Nothing changes after the last, a million times the rows.
AHEAD = 20 * np.linspace(0, 1, 401) ** 2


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


def fan_of(history: History) -> Fan:
    descent = history.descent
    change = fit_power_laws(window_of(descent), 1.0).change(AHEAD)[0]
    spread = 0.06 * np.sqrt(AHEAD) - 0.5 * change
    logs = np.array([change, change - spread, change + spread])
    risk, low, high = history.risk[-1] + (history.risk[-1] - descent.origin) * np.expm1(logs)
    risk = np.clip(risk, history.bottom, history.ceiling)
    # The curve's own uncertainty moves its whole continuation, independently of the error of extrapolating.
    low = np.maximum(risk - np.hypot(risk - low, history.risk[-1] - history.low[-1]), history.bottom)
    high = np.minimum(risk + np.hypot(high - risk, history.high[-1] - history.risk[-1]), history.ceiling)
    # A fall towards the bottom squeezes the interval, but looking further never makes anyone surer.
    width = np.maximum.accumulate(high - low)
    high = np.minimum(np.maximum(low + width, high), history.ceiling)
    low = np.clip(high - width, history.bottom, low)
    return Fan(
        np.append(history.sizes, history.sizes[-1] * np.exp2(AHEAD[1:])),
        np.append(history.risk, risk[1:]),
        np.append(history.low, low[1:]),
        np.append(history.high, high[1:]),
        last=len(history.sizes) - 1,
    )
