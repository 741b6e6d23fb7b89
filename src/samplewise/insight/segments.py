"""Which segments lag behind and which still improve, with no more false findings among fifty than among two."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from samplewise.core.curve import Curve
from samplewise.core.evidence import Evidence
from samplewise.core.result import Result, unlisted
from samplewise.core.segments import FEWEST_ROWS
from samplewise.core.uncertainty import combined, difference, estimate
from samplewise.core.words import counted, number
from samplewise.insight.forecast import Forecast, look_ahead
from samplewise.insight.gain import STALLED, WORTHWHILE, Gain, recent_gain
from samplewise.insight.moves import ALPHA


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Segment(Result):
    """One segment of a table. All findings on all segments together are false at most 5% of the time.

    Attributes
    ----------
    rows
        How many of the table's rows it has.
    curve
        Its risk against the training rows of all segments.
    forecast
        Its risk with 2 and 10 times the rows, in today's proportions; None with too few points, rows or groups.
    others
        The risk on the rows of the other segments, at the largest size.
    lags
        Whether its error is shown to be above that of the other rows, and by 5% or more.
    recent
        What the last doubling of the rows gained for it.
    trend
        What that doubling is shown to have done: "improving" or "worsening" (by 2.5% or more), "level"
        (under 5% either way) or "unclear".
    """

    rows: int
    curve: Curve = unlisted()
    forecast: Forecast | None
    others: float
    lags: bool
    recent: Gain | None
    trend: str

    def to_dict(self) -> dict[str, Any]:
        """The keys of its curve, and its own."""
        return self.curve.to_dict() | super().to_dict()

    def __repr__(self) -> str:
        findings = f"{'lagging, ' * self.lags}trend {self.trend}"
        label, risk = self.curve.setup.segment, number(self.curve.last_risk)
        return f"Segment({label!r}, {counted(self.rows, 'row')}, risk {risk}, {findings})"


def judge_segments(whole: Curve) -> dict[Any, Segment]:
    # Each segment can be found to lag, to improve and to worsen, and all these tests share one chance of error.
    alpha = ALPHA / (3 * len(whole.segments) or 1)
    curves = {label: curve for label, curve in whole.segments.items() if curve.last_size}
    return {
        label: _judge(curve, [other for other in curves.values() if other is not curve], alpha)
        for label, curve in curves.items()
    }


def has_interval(curve: Curve) -> bool:
    """A segment without one rests on too few groups, test blocks or repeats for any finding."""
    return bool(np.isfinite(curve.high[curve.sizes == curve.last_size]).all())


def _judge(curve: Curve, others: list[Curve], alpha: float) -> Segment:
    forecast, testable = None, has_interval(curve)
    with suppress(ValueError):
        forecast = look_ahead(curve) if testable and (curve.setup.segment_rows or 0) >= FEWEST_ROWS else None
    recent = recent_gain(curve) if testable else None
    rest, lags = _against(curve, others, alpha) if others else (np.nan, False)
    return Segment(
        rows=curve.setup.segment_rows or 0,
        curve=curve,
        forecast=forecast,
        others=rest,
        lags=lags and testable,
        recent=recent,
        trend=_trend(curve, recent, alpha) if recent else "unclear",
    )


def _against(curve: Curve, others: list[Curve], alpha: float) -> tuple[float, bool]:
    """The risk on the other rows, and whether this segment's is worse."""
    size, scale = curve.last_size, curve.scale
    shares = np.array([other.setup.segment_share for other in others], dtype=float)
    rest = combined([_at(other, size) for other in others], shares / shares.sum())
    risk, gap = float(rest.repeat_risks.mean()), estimate(difference(_at(curve, size), rest))
    # A few other rows that happen to hold no large error show little spread too. If none lags, they vary as these do.
    borrowed = estimate(_at(curve, size), training=False).error * np.sqrt(
        (curve.setup.segment_share or 0) / shares.sum()
    )
    shown = replace(gap, error=np.maximum(gap.error, borrowed)).p_above_zero()[0] < alpha
    return risk, bool(shown and (risk < 0 or scale.gain(curve.last_risk, risk) >= WORTHWHILE))


def _trend(curve: Curve, recent: Gain, alpha: float) -> str:
    assert recent.from_size and recent.to_size
    step = difference(_at(curve, recent.from_size), _at(curve, recent.to_size))
    fall, margin = estimate(step), estimate(step, training=False).margin(1 - 2 * alpha)[0]
    if not margin > 0:  # none of its few rows got another answer, which does not show that none would
        return "unclear"
    if abs(fall.mean[0]) > margin and abs(recent.share) >= STALLED:  # paired fits can show a gain of 0.01%
        return "improving" if fall.mean[0] > 0 else "worsening"
    ends = curve.last_risk + fall.mean[0] + fall.margin(1 - 2 * alpha)[0] * np.array([-1, 1])
    small = all(before > 0 and abs(curve.scale.gain(before, curve.last_risk)) < WORTHWHILE for before in ends)
    return "level" if small else "unclear"


def _at(curve: Curve, size: int) -> Evidence:
    assert curve.evidence is not None
    return curve.evidence.columns(np.flatnonzero(curve.sizes == size))
