"""What more rows should do for the best model: the whole distribution of the gain, and of the risk then."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from samplewise.core.arrays import Array, Floats
from samplewise.core.losses import Scale
from samplewise.insight.forecast.fan import AHEAD, Fan
from samplewise.insight.gain import Gain, Outlook

_TAIL = logit(0.95)
_DEVIATES = logit((np.arange(199) + 0.5) / 199) / _TAIL
"""Equally likely misses of a forecast, where 1 is the end of its 90% interval. Real misses have logistic tails."""


@dataclass(frozen=True, eq=False)
class Prospect:
    """From `today` rows on. Risks are measured from `origin`, that of perfect predictions.

    Attributes:
        falls: Of the log risk, as (median / low / high, `AHEAD`).
        risk: Today's.
        doubt: How far below and above that its 90% interval reaches.
    """

    today: int
    falls: Floats
    risk: float
    doubt: tuple[float, float]
    scale: Scale
    origin: float

    def gain(self, size: int) -> Gain:
        return Gain.of_falls(self._falls_at(size) / (self.scale.power or 1), self.today, size)

    def outlook(self, size: int) -> Outlook:
        risk, low, high = self._levels(size).tolist()
        return Outlook(risk, low, high, self.gain(size), size)

    def points_saved(self, sizes: Array) -> Floats:
        """Equally likely amounts by which the error falls, in points, as (sizes, amounts)."""
        centre, low, high = self._falls_at(sizes)[..., None]
        falls = centre + _DEVIATES * np.where(_DEVIATES < 0, centre - low, high - centre)
        return -np.expm1(-falls / (self.scale.power or 1)) * self.scale.error(self.risk) / self.scale.point

    def chance_of(self, goal: float, sizes: Array) -> Floats:
        """That the risk is at most `goal`."""
        risk, low, high = self._levels(sizes)
        return expit(_TAIL * (goal - risk) / np.maximum(np.where(goal < risk, risk - low, high - risk), 1e-300))

    @property
    def fan(self) -> Fan:
        sizes = self.today * np.exp2(AHEAD)
        risk, low, high = self._levels(sizes)
        return Fan(sizes, risk, low, high, last=0)

    def _falls_at(self, sizes: Array | int) -> Floats:
        return np.array([np.interp(np.log2(np.divide(sizes, self.today)), AHEAD, line) for line in self.falls])

    def _levels(self, sizes: Array | int) -> Floats:
        """The doubt about today's risk moves the whole line, independently of that about the fall."""
        shares = np.where(np.equal(sizes, self.today), 1, np.exp(-self._falls_at(sizes)))
        centre, most, least = self.risk * shares
        below, above = (gap * shares[0] for gap in self.doubt)
        lines = centre, centre - np.hypot(centre - least, below), centre + np.hypot(most - centre, above)
        return np.clip(lines, 0, self.scale.ceiling - self.origin) + self.origin


def seen_from(falls: Floats, measured: int, today: int) -> tuple[float, Floats]:
    """The fall up to today's rows, which the user has already, and what is left of the falls after that."""
    later = np.array([np.interp(AHEAD + math.log2(today / measured), AHEAD, line) for line in falls])
    left = later - later[:, :1]
    return float(later[0, 0]), np.array([left[0], left.min(axis=0), left.max(axis=0)])
