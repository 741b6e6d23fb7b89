"""The decision that a curve and its forecast support: collect data, change the model, or stop."""

from dataclasses import dataclass

import numpy as np

from samplewise.core.curve import Curve
from samplewise.insight import moves
from samplewise.insight.forecast import Forecast
from samplewise.insight.shape import Diagnosis

WORTHWHILE = 0.05
"""More rows are worth collecting if ten times as many are forecast to cut the error by this share."""
STALLED = WORTHWHILE / 2  # a doubling that gains less leaves little hope of that, as gains shrink
_UNSETTLED = 3 * WORTHWHILE  # if the last doubling may have gained this much, no one can say that it stalled
_DECISIVE = 0.01  # the p-value of a rise that earns high confidence
_MANY_TWINS = 0.1  # with this share of repeated rows, a gain may come from memorising them
_NEAR_FLOOR = 1.1  # a squared loss this close to the noise has less than WORTHWHILE of its root to lose
_NEGLIGIBLE = 1e-4  # of the baseline: a typical error of a hundredth of the target's spread
_LIKE_CONSTANT = 0.97  # of the baseline, which is itself known only to a few percent
_BEATS_CONSTANT = 0.8  # of the baseline; a forecast needs a wider margin than a measurement
_FLATTERING = ("rare-class", "trained")  # under these notes a low risk proves nothing
_HALF_SLACK, _NARROWEST = 3, 4 / 3  # a size stands for half the largest within this factor, on a grid this wide


@dataclass(frozen=True)
class Gain:
    """The share of the error that went from `from_size` to `to_size`, with a 95% interval or NaN."""

    from_size: int
    to_size: int
    share: float
    low: float
    high: float


@dataclass(frozen=True)
class Verdict:
    """What to do next.

    Attributes
    ----------
    action
        "collect", "change-model", "stop" or "unsure".
    reason
        "falling", "stalled", "rising", "no-better-than-constant", "at-floor" or "too-noisy".
    confidence
        "high", "moderate" or "low": whether the measured curve and the forecast both bear it out.
    recent
        What the last doubling of the rows gained, as measured.
    """

    action: str
    reason: str
    confidence: str
    recent: Gain | None


def can_be_negative(curve: Curve) -> bool:
    """Such a loss has no zero to take a share from, so nothing says whether a fall is worth its rows."""
    return bool((curve.risk < 0).any())


def judge(curve: Curve, diagnosis: Diagnosis, outlook: Forecast | None) -> Verdict:
    """`outlook` ends with the forecast for ten times the largest size."""
    points = np.flatnonzero(np.isfinite(curve.risk))
    last, recent = points[-1], recent_gain(curve)
    if diagnosis.last_move == "rise" or diagnosis.shape == "periodic":
        decisive = not diagnosis.evidence[-1].p_value > _DECISIVE and curve.method != "imported"
        if diagnosis.shape == "periodic" or recent is None or recent.high < STALLED or recent.share < 0:
            return Verdict("change-model", "rising", "high" if decisive else "moderate", recent)
    if can_be_negative(curve):
        falls = diagnosis.last_move == "fall"
        return Verdict("collect" if falls else "unsure", "falling" if falls else "too-noisy", "low", None)
    if _at_floor(curve, last):
        if any(note.kind in _FLATTERING for note in curve.findings):
            return Verdict("unsure", "too-noisy", "low", recent)
        return Verdict("stop", "at-floor", "high" if curve.noise_floor is None else "moderate", recent)
    if recent is None:
        return Verdict("unsure", "too-noisy", "low", recent)
    falling, stalled = recent.low > 0, recent.high < STALLED
    promising, assured = recent.share >= STALLED, False
    if outlook is not None:
        promising = curve.scale.gain(curve.risk[last], outlook.risk[-1]) >= WORTHWHILE
        assured = outlook.high[-1] < curve.risk[last] and (curve.setup.repeated_rows or 0) < _MANY_TWINS
    if _no_better_than_constant(curve, last, outlook):
        return Verdict("change-model", "no-better-than-constant", "high" if stalled else "moderate", recent)
    # A forecast alone does not send anyone to collect data: the measured curve must leave room for it.
    if promising and (falling or recent.share >= STALLED):
        confidence = ("low", "moderate", "high")[int(falling) + int(falling and assured)]
        return Verdict("collect", "falling", confidence, recent)
    if recent.high > _UNSETTLED:
        return Verdict("unsure", "too-noisy", "low", recent)
    confidence = ("low", "moderate", "high")[int(recent.high < WORTHWHILE) + int(stalled and not promising)]
    return Verdict("change-model", "stalled", confidence, recent)


def _no_better_than_constant(curve: Curve, last: int, outlook: Forecast | None) -> bool:
    """A falling curve may only be catching up with a model that ignores the features."""
    baseline = curve.setup.baseline
    if not baseline or curve.risk[last] < _LIKE_CONSTANT * baseline:
        return False
    return outlook is None or not (outlook.high[-1] < baseline and outlook.risk[-1] < _BEATS_CONSTANT * baseline)


def _at_floor(curve: Curve, last: int) -> bool:
    # Without the target's own scale, an unbounded loss has none: its first fits may be wild.
    tame = curve.scale.bounded or curve.method == "exact"
    scale = curve.setup.baseline or curve.setup.typical_risk or (moves.risk_scale(curve) if tame else 0)
    if curve.risk[last] <= _NEGLIGIBLE * scale:
        return True
    if not curve.scale.noise_is_floor:
        return False
    if curve.noise is not None:
        return bool(curve.risk[last] <= _NEAR_FLOOR * curve.noise[last])
    return curve.noise_floor is not None and bool(curve.risk[last] <= _NEAR_FLOOR * curve.noise_floor.value)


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
    change, least, most = moves.growth(curve, int(half), int(last))
    shares = (
        curve.scale.gain(before, before + step) if np.isfinite(step) else np.nan for step in (change, most, least)
    )
    return Gain(int(curve.sizes[half]), int(curve.sizes[last]), *shares)
