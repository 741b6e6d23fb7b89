"""All that the curves say, before any number of new rows or any price is named."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from samplewise.core.curve import Curve
from samplewise.core.findings import Finding
from samplewise.insight import moves
from samplewise.insight.advice.choice import AS_GOOD, can_catch_up, choose, is_ahead
from samplewise.insight.advice.prospect import Prospect
from samplewise.insight.advice.window import best_history
from samplewise.insight.forecast.fan import AHEAD, falls_of
from samplewise.insight.forecast.history import FEWEST_POINTS, TO_90, read_history
from samplewise.insight.gain import STALLED, Gain, can_be_negative, gain_over, log_gap, recent_gain
from samplewise.insight.shape import diagnose

Obstacle: TypeAlias = Literal[
    "distrusted", "few-events", "too-few-sizes", "cut-short", "no-error", "no-signal", "wrong-measure", "rising",
    "older-rows-hurt", "older-rows-idle",
]  # fmt: skip

_FEWEST_EVENTS, _EVENTS_TO_TELL = 10, 50
"""With fewer rows outside the commonest class, the measured gaps and slopes are mostly noise."""
_FEWEST_HALVINGS = 2
"""A curve must reach this far back to show how it bends."""
_SIGNAL_Z, _FAINT_SIGNAL_Z = 2.0, 1.0
"""Standard errors by which the best model beats the constant. Shuffled targets get rows under one time in twenty."""
_LARGE_LEAD, _MOSTLY = 0.05, 0.9
_RARE = 0.1
"""Where the constant's error rate is lower, an error rate says little."""
_NEGLIGIBLE = 1e-4  # of the baseline: a typical error of a hundredth of the target's spread
_NEAR_FLOOR = 1.05  # a squared loss this close to the known noise has under 2.5% of its root to lose
_GLIMPSE = 20
_SEED_EFFECT = 0.5
"""The share of a chance move in the last two doublings' fall that the forecast for ten times the rows takes over."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Standing:
    """Several models' curves, read together.

    Attributes:
        given: The model that the user came with, if any.
        model: The one to use today.
        leader: The one with the lowest measured risk.
        gains: What each other model takes off the error of the given one, or else off that of `model`.
        measured: The size at which the models are compared.
        unfinished: The models whose curves were cut off before that, although they could still have won.
        obstacle: What settles the answer, or leaves none, whatever rows would gain.
        signal: The standard errors by which the leader beats ignoring the features.
        wobble: How far another seed typically moves the gain from ten times the rows.
    """

    curves: dict[str, Curve]
    constant: Curve | None
    given: str | None
    model: str
    leader: str
    gains: dict[str, Gain]
    measured: int
    unfinished: list[str]
    prospect: Prospect
    obstacle: Obstacle | None
    rows_to_tell: int | None
    signal: float
    wobble: float

    @property
    def curve(self) -> Curve:
        return self.curves[self.model]

    @property
    def is_glimpse(self) -> bool:
        """Whether the curves end so far short of today's rows that neither their fall nor their order need last."""
        return self.prospect.today > _GLIMPSE * self.measured

    @property
    def signal_to_collect(self) -> float:
        """Beside a forecast gain. Fitting noise leaves a model behind the constant, but not on a score such as AUC."""
        scale = self.prospect.scale
        return _SIGNAL_Z if scale.score and not scale.error_rate else _FAINT_SIGNAL_Z

    @property
    def as_good_as(self) -> str | None:
        """The best of the less simple models, if it may be as good as `model`, which was then chosen for simplicity."""
        names = list(self.curves)
        later = [
            name for name in names[names.index(self.model) + 1 :] if name in self.gains and self.gains[name].high > 0
        ]
        return max(later, key=lambda name: self.gains[name].share, default=None)


def standing_of(
    curves: Mapping[str, Curve],
    given: str | None = None,
    *,
    constant: Curve | None = None,
    findings: Sequence[Finding] = (),
) -> Standing | None:
    """The curves are on the same draws, from the simplest model on. `constant` is that of ignoring the features.

    Advice speaks in shares of the error, so there is none for a loss with no known zero.
    """
    heights = {name: _above_perfect(curve) for name, curve in curves.items() if curve.last_size}
    if not heights or any(map(can_be_negative, heights.values())):
        return None
    measured = max(curve.last_size for curve in heights.values())
    running = {name: curve for name, curve in heights.items() if curve.last_size == measured}
    model, leader = choose(running, given, measured), min(running, key=lambda name: running[name].last_risk)
    first = heights[given] if given in heights else running[model]
    dropped = [each.values["model"] for each in findings if each.kind == "rival-dropped"]
    stopped = {name: curve for name, curve in heights.items() if name not in dropped and curve.sizes[-1] < measured}
    unfinished = [name for name, curve in stopped.items() if can_catch_up(curve, running[leader])]
    signal = _signal(running[leader], constant and _above_perfect(constant))
    prospect = _prospect(list(running.values()), running[model], signal > _SIGNAL_Z)
    standing = Standing(
        curves=dict(curves),
        constant=constant,
        given=given,
        model=model,
        leader=leader,
        gains={name: gain_over(first, curve, first.last_size) for name, curve in running.items() if curve is not first},
        measured=measured,
        unfinished=unfinished,
        prospect=prospect,
        obstacle=None,
        rows_to_tell=None,
        signal=signal,
        wobble=_wobble(running[leader]),
    )
    ahead = any(is_ahead(stopped[name], running[leader]) for name in unfinished)
    is_short = ahead or running[model].sizes[-1] > measured or running[model].setup.repeats == 1
    if any(each.severity == "critical" for each in (*findings, *curves[model].findings)):
        return replace(standing, obstacle="distrusted")
    if events := _few_events(running[model]):
        return replace(
            standing, obstacle="few-events", rows_to_tell=math.ceil(prospect.today * _EVENTS_TO_TELL / events)
        )
    return replace(standing, obstacle="cut-short" if is_short else _obstacle(running[model], standing))


def _above_perfect(curve: Curve) -> Curve:
    """A score in money has no zero of its own, so its error is what it falls short of perfect predictions."""
    if not (origin := curve.setup.perfect_risk) or curve.evidence is None:
        return curve
    columns = {name: getattr(curve, name) - origin for name in ("risk", "low", "high", "train_risk", "median")}
    weights = np.reshape(curve.evidence.repeat_weights or 1.0, (-1, 1))
    evidence = replace(curve.evidence, repeat_risks=curve.evidence.repeat_risks - origin * weights, second_look=None)
    baseline = None if curve.setup.baseline is None else curve.setup.baseline - origin
    return replace(curve, **columns, evidence=evidence, setup=replace(curve.setup, baseline=baseline))


def _signal(best: Curve, constant: Curve | None) -> float:
    """Without the constant's own draws the gap is not paired, and counts as shown unless it is slight."""
    baseline = best.setup.baseline or (constant.last_risk if constant else None)
    if not baseline:
        return math.inf
    lead = math.log(baseline / max(best.last_risk, 1e-300)) / (best.scale.power or 1)
    error = log_gap(best, constant, best.last_size)[1] if constant else AS_GOOD
    return lead / (error if math.isfinite(error) else AS_GOOD)


def _prospect(curves: Sequence[Curve], advised: Curve, has_signal: bool) -> Prospect:
    """Today is the whole table. Where the model is no better than the constant, the constant's risk is today's."""
    setup, measured = advised.setup, advised.last_size
    today = max(setup.rows or 0, measured)
    so_far, falls = 0.0, np.full((3, len(AHEAD)), np.nan)
    if _shows_a_bend(advised):
        histories, start = [read_history(c).descent for c in curves if _shows_a_bend(c)], math.log2(today / measured)
        so_far = np.interp(start, AHEAD, falls_of(histories, lowest=True)[0])
        falls = falls_of(histories, lowest=True, start=start)
    if not has_signal:  # nothing shows that there is anything to learn
        falls[1] = np.minimum(falls[1], 0)
    last = np.searchsorted(advised.sizes, measured)
    risk = min(advised.last_risk * math.exp(-so_far), setup.baseline or math.inf)
    below, above = TO_90 * np.nan_to_num(
        [advised.risk[last] - advised.low[last], advised.high[last] - advised.risk[last]]
    )
    return Prospect(today, falls * (risk > 0), risk, (below, above), advised.scale, setup.perfect_risk or 0.0)


def _shows_a_bend(curve: Curve) -> bool:
    sizes = curve.sizes[np.isfinite(curve.risk)]
    return len(sizes) >= FEWEST_POINTS and sizes[0] <= sizes[-1] / 2**_FEWEST_HALVINGS


def _few_events(curve: Curve) -> int | None:
    events = curve.setup.minority_rows
    return events if events and events < _FEWEST_EVENTS else None


def _obstacle(curve: Curve, standing: Standing) -> Obstacle | None:
    setup = curve.setup
    if _is_at_floor(curve):
        return "no-error"
    is_rising = _shows_a_bend(curve) and not setup.time and _ends_rising(curve)
    has_signal = standing.signal > (standing.signal_to_collect if standing.prospect.margin > 0 else _SIGNAL_Z)
    # A model that rises far above the constant is at fault itself, and says nothing of the features.
    if not has_signal and not (is_rising and standing.signal < -_SIGNAL_Z):
        if standing.is_glimpse or _has_untested_lead(standing.curves[standing.leader]):
            return "cut-short"
        return "wrong-measure" if curve.scale.error_rate and (setup.baseline or 1) < _RARE else "no-signal"
    if not _shows_a_bend(curve):
        return "too-few-sizes"
    if setup.time:
        rows, hurt = best_history(curve)
        is_idle = rows < curve.last_size and best_history(standing.curves[standing.leader])[0] < curve.last_size
        return "older-rows-hurt" if hurt else "older-rows-idle" if is_idle else None
    return "rising" if is_rising else None


def _has_untested_lead(best: Curve) -> bool:
    """Whether a lead over the constant is large, and in doubt with much of the table never tested on."""
    setup = best.setup
    tested = (setup.test_rows or 0) * math.ceil((setup.repeats or 0) / 2)
    is_large = best.last_risk < (setup.baseline or 0) * (1 - _LARGE_LEAD) ** (best.scale.power or 1)
    return is_large and not (setup.own_test or setup.time) and tested < _MOSTLY * (setup.rows or 0)


def _is_at_floor(curve: Curve) -> bool:
    # Without the target's own scale, an unbounded loss has none: its first fits may be wild.
    tame = curve.scale.bounded or curve.method == "exact"
    scale = curve.setup.baseline or curve.setup.typical_risk or (moves.risk_scale(curve) if tame else 0)
    known = curve.noise is not None and curve.scale.noise_is_floor
    noise = _NEAR_FLOOR * curve.noise[np.isfinite(curve.risk)][-1] if known else 0
    return bool(curve.last_risk <= max(_NEGLIGIBLE * scale, noise))


def _ends_rising(curve: Curve) -> bool:
    diagnosis, recent = diagnose(curve), recent_gain(curve)
    still_falls = recent is not None and recent.share >= 0 and not recent.high < STALLED
    return diagnosis.shape == "periodic" or (diagnosis.last_move == "rise" and not still_falls)


def _wobble(curve: Curve) -> float:
    """The two repeats of a pair share their test rows, so their gap is the luck of the training rows alone."""
    near = np.isfinite(curve.risk) & (curve.sizes >= curve.last_size // 4) & (curve.sizes <= curve.last_size // 2)
    if curve.evidence is None or curve.evidence.repeats_per_draw == 1 or not (near.any() and curve.risk[near].all()):
        return 0.0
    risks = curve.evidence.repeat_risks[:, near] / curve.risk[near]
    gaps = risks[1::2] - risks[: len(risks) // 2 * 2 : 2]
    return _SEED_EFFECT * math.sqrt(np.sum(gaps**2) / max(gaps.size, 1) / len(risks)) / (curve.scale.power or 1)
