"""Enough rows for a risk model? Whether its probabilities can be trusted, and from how many rows on."""

import math
from dataclasses import dataclass, replace

import numpy as np

from samplewise.core.arrays import Floats, Ints
from samplewise.core.calibration import GOOD_SLOPE, Slopes
from samplewise.core.evidence import Evidence
from samplewise.core.result import Result
from samplewise.core.uncertainty import combined, difference, estimate
from samplewise.core.words import counted, number
from samplewise.insight.forecast.fan import Fan

_LEVEL = 0.9  # of the interval on the rows, as of every forecast
_LAW_HOLDS_FROM = 0.65  # at lower slopes, simulated fits overfit by more than k / n
_LAW_ERROR = 0.25  # standard deviation of log k between the sizes of real tables
_LEAST_DOUBT = 0.25  # the share of the standard error that simulated tables keep at a slope of 1
_PACE_SPAN, _PACE_REACH = 4, 10  # the pace over the last fourfold rows is carried to tenfold


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Calibration(Result):
    """How far a classifier's probabilities can be trusted, at each training size.

    Attributes
    ----------
    sizes
        The training sizes at which there is a slope.
    slope, low, high
        The mean calibration slope on new rows, with a 95% interval. At 1 the probabilities are as spread out as they
        should be, and below 1 too extreme.
    instability
        The mean gap between the probabilities that two fits on different rows give one row. NaN above half the pool.
    classes
        With more than two, the slope is about the probability of the likeliest class.
    finding
        At the last size: "too extreme" (below 0.9), "too timid" (above 1 / 0.9), "sound" (between them) or "unclear".
    rows, rows_low, rows_high
        The training rows from which the mean slope is at least 0.9, with a 90% interval. Infinite if none is in sight.
    """

    sizes: Ints
    slope: Floats
    low: Floats
    high: Floats
    instability: Floats
    classes: int
    finding: str
    rows: float
    rows_low: float
    rows_high: float

    @property
    def needs_attention(self) -> bool:
        """Whether probabilities of two classes, which people use as risks, are shown to be off."""
        return self.classes == 2 and self.finding in ("too extreme", "too timid")

    def __repr__(self) -> str:
        reach = f"from about {counted(int(self.rows), 'row')}" if math.isfinite(self.rows) else "not in sight"
        now = f"slope {number(self.slope[-1], 2)} at {counted(int(self.sizes[-1]), 'row')}"
        return f"Calibration({self.finding!r}, {now}, {GOOD_SLOPE} {reach})"


def judge_calibration(slopes: Slopes, *, self_calibrating: bool) -> Calibration:
    """`self_calibrating` is for a logistic regression tested on rows like its own, whose slope must tend to 1."""
    known = np.flatnonzero(np.isfinite(slopes.slope))
    if not len(known) or 2 * slopes.sizes[known[-1]] < slopes.sizes[-1]:
        raise ValueError(
            "The probabilities are constant, or split the test rows without overlap, so they have no slope."
        )
    self_calibrating &= slopes.classes == 2
    sizes, slope, evidence = slopes.sizes[known], slopes.slope[known], slopes.evidence.columns(known)
    # Where rows take turns, one that raises the slope when tested on lowers it when trained on. What is left is the
    # doubt about the strength of the signal, whose square sets the gap to 1.
    cancels = self_calibrating and evidence.shared_row_variance > 0
    doubt = np.minimum(_LEAST_DOUBT + 2 * np.abs(1 - slope), 1) if cancels else np.ones(len(sizes))
    margin = estimate(evidence).margin() * doubt
    if not np.isfinite(margin[-1]):
        raise ValueError("It takes several repeats to judge the probabilities.")
    low, high = slope - margin, slope + margin
    by_law = _rows_by_law(sizes, slope, evidence, doubt) if self_calibrating else None
    rows, rows_low, rows_high = by_law or _rows_by_pace(sizes, slope, evidence)
    return Calibration(
        sizes=sizes,
        slope=slope,
        low=low,
        high=high,
        instability=slopes.instability[known],
        classes=slopes.classes,
        finding=_finding(low[-1], high[-1]),
        rows=rows,
        rows_low=rows_low,
        rows_high=rows_high,
    )


def _finding(low: float, high: float) -> str:
    if high < GOOD_SLOPE:
        return "too extreme"
    if low > 1 / GOOD_SLOPE:
        return "too timid"
    return "sound" if low >= GOOD_SLOPE and high <= 1 / GOOD_SLOPE else "unclear"


def _rows_by_law(sizes: Ints, slope: Floats, evidence: Evidence, doubt: Floats) -> tuple[float, ...] | None:
    """Maximum likelihood gives 1 / slope = 1 + k / n. None where a penalty, or a lack of signal, hides k."""
    first = min(np.flatnonzero(slope < _LAW_HOLDS_FROM).max(initial=-1) + 1, len(sizes) - 1)
    used = np.arange(first, len(sizes))
    if (slope - estimate(evidence).margin(_LEVEL))[used].min() <= 0:
        return None
    # Each size's k has a variance in proportion to the size, so the weights are 1 / n.
    mass = (1 / sizes[used]).sum()
    k = (1 / slope[used] - 1).sum() / mass
    spread = estimate(combined([evidence.columns([i]) for i in used], (doubt / slope**2)[used] / mass))
    if 3 * k <= spread.error[0]:  # the interval would span four powers of ten
        return None
    reach = replace(spread, error=np.hypot(spread.error / k, _LAW_ERROR)).margin(_LEVEL)[0]
    return tuple(math.ceil(k / (1 / GOOD_SLOPE - 1) * math.exp(way * reach)) for way in (0, -1, 1))


def _rows_by_pace(sizes: Ints, slope: Floats, evidence: Evidence) -> tuple[float, ...]:
    """Where the slope and its band cross, carried on at its recent pace. The worst case is that it stalls."""
    earlier = int(np.abs(np.log(sizes * _PACE_SPAN / sizes[-1])).argmin())
    rise = estimate(difference(evidence.columns([-1]), evidence.columns([earlier])))
    stretch = math.log(_PACE_REACH) / (math.log(sizes[-1] / sizes[earlier]) or math.inf)
    gain, leeway, margin = rise.mean[0], rise.margin(_LEVEL)[0], estimate(evidence).margin(_LEVEL)
    ahead = ((slope, gain * (gain > leeway)), (slope + margin, max(gain + leeway, 0)), (slope - margin, 0))
    lines = [-np.append(line, line[-1] + stretch * more) for line, more in ahead]  # a fan's lines fall
    fan = Fan(np.append(sizes, _PACE_REACH * sizes[-1]), lines[0], lines[1], lines[2], last=len(sizes) - 1)
    return tuple(fan.size_for(-GOOD_SLOPE, line) for line in lines)
