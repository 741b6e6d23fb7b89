"""The one record for a gain and the one for an outlook, and the gains that curves show as measured."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.core.curve import Curve
from samplewise.core.evidence import Evidence
from samplewise.core.uncertainty import difference, estimate
from samplewise.core.words import number
from samplewise.insight import moves

WORTHWHILE = 0.05
"""A share of the error that is worth a finding, as for a segment that lags or a remedy that costs."""
STALLED = WORTHWHILE / 2
"""A doubling of the rows that gains less leaves little hope of that, as gains shrink."""
Z90 = 1.6449
_HALF_SLACK, _NARROWEST = 3, 4 / 3  # a size stands for half the largest within this factor, on a grid this wide
_LUCK = 0.5
"""The most standard errors by which a measured lead is put down to luck, as the best of a few models has had."""
_LEAST_NOISE = 0.004
"""Two models that agree on every row of a table may still differ by about this share on other rows."""


@dataclass(frozen=True)
class Gain:
    """A share of the error that goes (of its root, under squared loss). It is negative if the error grows.

    Attributes
    ----------
    share
        The true gain is as likely to be above this as below.
    low, high
        The ends of its 90% interval.
    from_size, to_size
        For a gain from more rows, the training rows before and after; else None.
    """

    share: float
    low: float
    high: float
    from_size: int | None = None
    to_size: int | None = None

    @classmethod
    def of_falls(cls, falls: Floats, *sizes: int) -> "Gain":
        """The gain when the log of the error falls by a median, a low and a high amount."""
        share, low, high = (0.0 - np.expm1(-falls)).tolist()
        return cls(share, low, high, *sizes)

    def falls(self) -> Floats:
        """The amounts that `of_falls` takes."""
        return -np.log1p(-np.array([self.share, self.low, self.high]))

    def __str__(self) -> str:
        return f"{self.share:z.0%} (90%: {self.low:z.0%} to {self.high:z.0%})"


@dataclass(frozen=True)
class Outlook:
    """Where a course of action is expected to lead.

    Attributes
    ----------
    risk
        On new rows. The true value is as likely to be above this as below.
    low, high
        The ends of its 90% interval, which counts the doubt about today's risk too. NaN where too little is known.
    gain
        The share of today's error that goes, with an interval of its own.
    size
        The training rows, where the course is to add some.
    leader
        The name of the model that is expected to be the best there.
    clear
        Whether no other model's interval overlaps the leader's.
    forecasts
        Each model's own forecast for that size, by name.
    """

    risk: float
    low: float
    high: float
    gain: Gain
    size: int | None = None
    leader: str | None = None
    clear: bool = False
    forecasts: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        if math.isnan(self.low):
            return f"{number(self.risk)}, a gain of {self.gain.share:.0%}"
        return f"{number(self.risk)} (90%: {number(self.low)} to {number(self.high)}), a gain of {self.gain}"


def can_be_negative(curve: Curve) -> bool:
    """Such a loss has no zero to take a share from, until it is measured from that of perfect predictions."""
    return bool((curve.risk < 0).any())


def recent_gain(curve: Curve) -> Gain | None:
    """From the size nearest to half the largest; None if the grid has no size near that."""
    points = np.flatnonzero(np.isfinite(curve.risk))
    last = points[-1]
    if curve.setup.repeats == 1 or can_be_negative(curve):
        return None
    distance = np.abs(np.log(2 * curve.sizes[points[:-1]] / curve.sizes[last]))
    if curve.sizes[last] < _NARROWEST * curve.sizes[points[0]] or distance.min() > np.log(_HALF_SLACK):
        return None
    half = points[np.argmin(distance)]
    before = curve.risk[half]
    change, least, most = moves.growth(curve, int(half), int(last), level=0.9)
    share, low, high = (
        curve.scale.gain(before, before + step) if np.isfinite(step) else np.nan for step in (change, most, least)
    )
    return Gain(share, low, high, int(curve.sizes[half]), int(curve.sizes[last]))


def log_gap(first: Curve, second: Curve, size: int) -> tuple[float, float]:
    """By how much the log error of `first` is above that of `second` on the same draws, and its standard error."""
    offset = _LEAST_NOISE ** (first.scale.power or 1) * (first.setup.baseline or max(first.last_risk, second.last_risk))
    heights = [max(risk_at(curve, size) + offset, 1e-300) for curve in (first, second)]
    ends = [_log_evidence(curve, size, height) for curve, height in zip((first, second), heights, strict=True)]
    power = first.scale.power or 1
    return math.log(heights[0] / heights[1]) / power, math.hypot(_error_of_gap(*ends) / power, _LEAST_NOISE)


def gain_over(first: Curve, second: Curve, size: int) -> Gain:
    """What `second` takes off the error of `first`, less the part of a lead that is likely to be luck."""
    gap, error = log_gap(first, second, size)
    centre = gap - _LUCK * error * math.tanh(gap / (2 * error)) if math.isfinite(error) else gap
    return Gain.of_falls(
        centre + Z90 * error * np.array([0, -1, 1]) if math.isfinite(error) else np.array([gap, -np.inf, np.inf])
    )


def risk_at(curve: Curve, size: float) -> float:
    """Straight in log n between the sizes with a finite risk, and level outside them."""
    known = np.isfinite(curve.risk)
    return float(np.interp(math.log(size), np.log(curve.sizes[known]), curve.risk[known]))


def _log_evidence(curve: Curve, size: int, height: float) -> Evidence | None:
    """The draws at the usable size nearest to `size`, as shares of `height`."""
    if curve.evidence is None:
        return None
    distance = np.where(np.isfinite(curve.risk), np.abs(np.log(curve.sizes / size)), np.inf)
    end = curve.evidence.columns([int(distance.argmin())])
    return replace(
        end, **{name: getattr(end, name) / height for name in ("repeat_risks", "row_effects", "training_effects")}
    )


def _error_of_gap(first: Evidence | None, second: Evidence | None) -> float:
    """Curves with different numbers of repeats still share their test rows, and their first draws."""
    if first is None or second is None:
        return math.nan
    if first.row_effects.shape != second.row_effects.shape or first.repeats_per_draw != second.repeats_per_draw:
        return math.hypot(estimate(first).error[0], estimate(second).error[0])
    shared = min(len(first.repeat_risks), len(second.repeat_risks))
    first, second = (
        replace(
            end,
            repeat_risks=end.repeat_risks[:shared],
            repeat_weights=end.repeat_weights[:shared],
            training_effects=end.training_effects[: shared // 2],
        )
        for end in (first, second)
    )
    return float(estimate(difference(first, second), training=False).error[0])
