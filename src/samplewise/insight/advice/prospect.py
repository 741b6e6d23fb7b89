"""What more rows should do for the best model: the whole distribution of the gain, and of the risk then."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from samplewise.core.arrays import Array, Floats
from samplewise.core.losses import Scale
from samplewise.insight.forecast.fan import AHEAD, Fan, with_doubt
from samplewise.insight.gain import Gain, Outlook

USUAL_REACH = 10
_WORTH, _WORTH_IN_ERROR_RATE = 0.04, 0.06
"""In cross-validation these best told a true gain over 7% from one under 3%. An error rate more often falls by luck."""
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

    @property
    def worth(self) -> float:
        """Without prices, the gain from ten times the rows that is worth having."""
        return _WORTH_IN_ERROR_RATE if self.scale.error_rate else _WORTH

    @property
    def margin(self) -> float:
        """By how much the forecast exceeds that."""
        return self.gain(USUAL_REACH * self.today).share - self.worth

    def outlook(self, size: int) -> Outlook:
        risk, low, high = map(float, self.fan.at(size))
        return Outlook(risk, low, high, self.gain(size), size)

    def points_saved(self, sizes: Array) -> Floats:
        """Equally likely amounts by which the error falls, in points, as (sizes, amounts)."""
        centre, low, high = self._falls_at(sizes)[..., None]
        falls = centre + _DEVIATES * np.where(_DEVIATES < 0, centre - low, high - centre)
        return -np.expm1(-falls / (self.scale.power or 1)) * self.scale.error(self.risk) / self.scale.point

    def chance_of(self, goal: float, sizes: Array) -> Floats:
        """That the risk is at most `goal`."""
        risk, low, high = self.fan.at(sizes)
        return expit(_TAIL * (goal - risk) / np.maximum(np.where(goal < risk, risk - low, high - risk), 1e-300))

    @cached_property
    def fan(self) -> Fan:
        risks = self.risk * np.exp(-np.where(AHEAD > 0, self.falls, 0))
        risk, low, high = with_doubt(risks, self.doubt, 0, self.scale.ceiling - self.origin)
        if self.risk > self.doubt[0]:  # luck takes a share off today's risk, and so can't take a later one to zero
            luck = np.log1p(-self.doubt[0] / self.risk)
            low = np.maximum(low, risk * np.exp(-np.hypot(np.log(risks[2] / risks[0]), luck)))
        return Fan(self.today * np.exp2(AHEAD), risk + self.origin, low + self.origin, high + self.origin, last=0)

    def _falls_at(self, sizes: Array | int) -> Floats:
        """Straight in the risk, as `fan` is, so that the two agree."""
        ahead = np.log2(np.divide(sizes, self.today))
        return -np.log([np.interp(ahead, AHEAD, left) for left in np.exp(-self.falls)])
