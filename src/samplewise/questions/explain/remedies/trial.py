"""Measures one candidate on the original's draws: first at a few sizes, and at more only if it can be used."""

from enum import Enum

import numpy as np

from samplewise.core.curve import Curve
from samplewise.insight import moves
from samplewise.insight.gain import WORTHWHILE
from samplewise.insight.shape import diagnose
from samplewise.measure.plans import THINNING, Plan
from samplewise.measure.splice import overlaid
from samplewise.questions.explain.case import CHEAP, FEW_REPEATS, Case, measured_sizes, place
from samplewise.questions.explain.remedies.candidates import Candidate
from samplewise.questions.explain.remedies.constant import predicts_a_constant
from samplewise.questions.explain.remedies.gains import SAME, gains, in_words, price_of
from samplewise.questions.explain.results import Remedy

_SURE = 0.99  # several candidates are tried, so a gain must hold at more than the usual level
_MANY_REPEATS = 150  # a rise that took more, above any default, comes from rare draws
_MOST_TAME_REPEATS = 60  # under a ceiling no rare draw can carry a rise, and more repeats only chase a tiny one
_WANTED_Z = 4  # the candidate needs enough repeats to show such a rise this clearly
_TAIL_SHARE = 1 / 3  # of the repeats, under heavy tails: with fewer a winsorised peak is lower, too
_SKETCH_POINTS = 4  # beside the ends of the rises: enough to show a new rise elsewhere
_FEWER_REPEATS = (FEW_REPEATS, 10, 4)  # away from the rise, a rough figure is better than none


class Refusal(Enum):
    NO_GAIN = "with no clear gain"
    CONSTANT = "but giving all rows, or nearly all, the same prediction"
    COSTLY = f"but over {WORTHWHILE:.0%} worse at the largest size"
    FAILS = "but failing at the largest size"
    OUTDONE = "but leaving the worst rise, and no cheaper than one that removes it"


class Trial:
    """`plans[0]` covers every size. If `case.plan` is another, it has the better draws around the rise."""

    def __init__(self, candidate: Candidate, case: Case, cases: list[Case], plans: list[Plan]) -> None:
        self._candidate, self._case, self._cases, self._lab = candidate, case, cases, case.lab
        self._rest = None if case.plan is plans[0] else plans[0]

    def sketch(self) -> Remedy | Refusal:
        lab, case, estimator = self._lab, self._case, self._candidate.estimator
        if not self._candidate.widens and predicts_a_constant(case, estimator):
            return Refusal.CONSTANT
        if exact := lab.exactly(estimator, lab.source, case.curve.sizes, lab.loss):
            return self._judged(exact)
        near = self._thinned(case.plan, _SKETCH_POINTS if self._rest is None else 0).times(self._fewest_repeats())
        if self._cost(near) > 2 * CHEAP and not self._gains_on_rise(self._measure(near.at([case.rise.to_size]))):
            return Refusal.NO_GAIN
        return self._judged(self._curve(near, _SKETCH_POINTS, FEW_REPEATS))

    def completed(self, sketch: Remedy) -> Remedy | Refusal:
        """With as many of the repeats, and then of the sizes, as the rise is worth."""
        if sketch.curve.evidence is None:
            return sketch
        case, fewest = self._case, self._fewest_repeats()
        allowed = self._lab.allowance(max(2 * self._lab.main_cost, CHEAP) if case.matters else self._lab.main_cost)
        for points in (len(case.curve.sizes), *THINNING[: 2 if case.matters else 1]):
            for repeats in (case.plan.repeats, fewest):
                near = self._thinned(case.plan, points).times(repeats)
                rest = self._rest and self._thinned(self._rest, points, near.sizes)
                if sum(self._cost(plan) for plan in (near, rest) if plan) <= allowed:
                    same = repeats == fewest and np.isin((rest or near).sizes, sketch.curve.sizes).all()
                    return sketch if same else self._judged(self._curve(near, points, case.plan.repeats))
        return sketch

    def _judged(self, curve: Curve) -> Remedy | Refusal:
        case, candidate = self._case, self._candidate
        if not (self._gains_on_rise(curve) and mean_risk(case.curve, curve) < mean_risk(case.curve, case.curve)):
            return Refusal.NO_GAIN
        found = gains(case.curve, curve)
        price = price_of(case.curve, curve, found)
        if np.isnan(price.share):
            return Refusal.FAILS
        # A distribution has no size of its own, so there a price is only shown.
        if self._lab.source.pool and price.share > WORTHWHILE:
            return Refusal.COSTLY
        cured = all(removes(curve, each) for each in self._cases) and not (diagnose(curve).rises or climbs(curve))
        summary = " ".join(filter(None, [in_words(case, curve, found, cured), candidate.caution]))
        name, estimator, code = candidate.name, candidate.estimator, candidate.code
        return Remedy(name, estimator, curve, code, summary, cured, *found, *price, candidate.flags)

    def _gains_on_rise(self, curve: Curve) -> bool:
        original, top = self._case.curve, place(curve, self._case.rise.to_size)
        return bool(gains(original, curve, _SURE).low[top] > moves.rounding_error(original))

    def _curve(self, near: Plan, points: int, most_repeats: int) -> Curve:
        """On the draws that showed the rise, and on the first draws elsewhere."""
        if self._rest is None:
            return self._measure(near)
        curve, rest = self._measure(near), self._thinned(self._rest, points, near.sizes)
        options = [rest.times(min(rest.repeats, most_repeats, repeats)) for repeats in (rest.repeats, *_FEWER_REPEATS)]
        rest = next((plan for plan in options if self._cost(plan) <= self._lab.allowance()), options[-1])
        return overlaid(self._measure(rest), curve)

    def _thinned(self, plan: Plan, points: int, also: np.ndarray | tuple = ()) -> Plan:
        """It keeps the ends of every rise, and the largest size."""
        ends = [self._case.curve.last_size, *(size for each in self._cases for size in each.ends)]
        sizes = np.intersect1d(plan.sizes, measured_sizes(self._case.curve))
        return plan.at(sizes).thinned(points, [*np.intersect1d(sizes, ends), *also])

    def _fewest_repeats(self) -> int:
        """Never too few to show the rise."""
        case, plan = self._case, self._case.plan
        fewest = plan.repeats if self._lab.one_period else min(plan.repeats, FEW_REPEATS)
        if plan.repeats <= _MANY_REPEATS or self._lab.exact:
            return fewest
        start, top = case.points(case.curve)
        share = (_WANTED_Z / max(moves.z_score(case.curve, start, top), _WANTED_Z)) ** 2
        if case.curve.heavy_tail is not None and case.curve.heavy_tail[top] and not plan.split:
            share = max(share, _TAIL_SHARE)
        wanted = 2 * int(plan.repeats * share / 2)
        return max(min(wanted, _MOST_TAME_REPEATS) if case.curve.scale.bounded and not plan.split else wanted, fewest)

    def _cost(self, plan: Plan) -> float:
        return self._lab.cost(plan, self._candidate.estimator, inner=self._candidate.inner)

    def _measure(self, plan: Plan) -> Curve:
        name, estimator, inner = self._candidate.name, self._candidate.estimator, self._candidate.inner
        return self._lab.measure(f"Trying a remedy: {name}", plan, estimator, inner=inner)[0]


def is_free(remedy: Remedy) -> bool:
    """Whether it is no worse at the largest size, to within what anyone would notice."""
    return remedy.price <= SAME


def removes(curve: Curve, case: Case) -> bool:
    return bool(np.isin(case.ends, measured_sizes(curve)).all()) and case.is_gone_from(curve)


def climbs(curve: Curve) -> bool:
    """Whether its largest climb would be noticed. That takes less evidence than `diagnose` needs to claim a rise."""
    level = moves.steady_level(curve)
    top = int(np.nanargmax(level - np.fmin.accumulate(level)))
    foot = int(np.nanargmin(level[: top + 1]))
    is_large = level[top] - level[foot] > WORTHWHILE * abs(level[foot])
    return bool(is_large and moves.growth(curve, foot, top)[1] > moves.rounding_error(curve))


def mean_risk(original: Curve, changed: Curve) -> float:
    """Over the original's sizes. Where `changed` has no figure, the original's stands in."""
    risk = np.array(original.risk)
    at = np.searchsorted(original.sizes, changed.sizes)
    risk[at] = np.where(np.isnan(changed.risk), risk[at], changed.risk)
    return float(risk[~np.isnan(original.risk)].mean())


def mean_relative_change(original: Curve, changed: Curve) -> float:
    """Each size counts from -1 to 1, so that one wild size cannot outvote a cost at all the others."""
    before, after = original.risk[np.searchsorted(original.sizes, changed.sizes)], changed.risk
    scale = np.abs(before) + np.abs(after) + moves.rounding_error(original)
    return float(np.nanmean((after - before) / scale))
