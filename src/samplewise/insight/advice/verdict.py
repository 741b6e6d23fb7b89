"""The decision in the shorter form that is given for one model alone."""

from dataclasses import dataclass

from samplewise.core.curve import Curve
from samplewise.insight.advice.results import Advice
from samplewise.insight.gain import Gain, recent_gain

_NEAR_FLOOR = 1.1  # a squared loss this close to the estimated noise has under 5% of its root to lose
_VERDICTS = {
    "rows-help": ("collect", "falling"),
    "levelled-off": ("change-model", "stalled"),
    "older-rows-idle": ("change-model", "stalled"),
    "not-worth-it": ("stop", "stalled"),
    "no-error": ("stop", "at-floor"),
    "no-signal": ("change-model", "no-better-than-constant"),
    "wrong-measure": ("change-model", "no-better-than-constant"),
    "rising": ("change-model", "rising"),
    "older-rows-hurt": ("change-model", "rising"),
}


@dataclass(frozen=True)
class Verdict:
    """What to do next about one model, if no other were to be had.

    Attributes
    ----------
    action
        "collect", "change-model", "stop" or "unsure".
    reason
        "falling", "stalled", "rising", "no-better-than-constant", "at-floor" or "too-noisy".
    confidence
        "high", "moderate" or "low": whether the measured curve and the forecast's whole interval both bear it out.
    recent
        What the last doubling of the rows gained, as measured.
    """

    action: str
    reason: str
    confidence: str
    recent: Gain | None


def verdict_of(advice: Advice | None, curve: Curve) -> Verdict:
    """`advice` is from this curve alone, or about its model."""
    recent = recent_gain(curve)
    if advice is None or advice.reason not in _VERDICTS:
        return Verdict("unsure", "too-noisy", "low", recent)
    (action, reason), gain, enough = _VERDICTS[advice.reason], advice.rows_gain, advice.standing.prospect.worth
    floor = curve.noise_floor.value if curve.noise_floor and curve.scale.noise_is_floor else 0
    if action == "change-model" and reason == "stalled" and curve.last_risk <= _NEAR_FLOOR * floor:
        return Verdict("stop", "at-floor", "moderate", recent)
    support = {
        "falling": (recent is not None and recent.low > 0, gain.low > 0),
        "stalled": (recent is not None and recent.high < enough, gain.high < 2 * enough),
    }.get(reason, (True, curve.method != "imported"))
    return Verdict(action, reason, ("low", "moderate", "high")[sum(support)], recent)
