"""Measures one candidate on the original's draws: first around the rise, and everywhere only if it helps."""

import numpy as np

from samplewise.core.curve import Curve
from samplewise.experiment.plans import THINNING, Plan
from samplewise.experiment.splice import overlaid
from samplewise.explain.case import FEW_REPEATS, Case, measured_sizes, place
from samplewise.explain.findings import Remedy
from samplewise.explain.remedies.candidates import Candidate
from samplewise.explain.remedies.gains import gains, in_words
from samplewise.insight import moves
from samplewise.insight.shape import diagnose
from samplewise.measure.budget import OutOfBudget

_SURE = 0.99  # several candidates are tried, so a gain must hold at more than the usual level
_CHEAP = 800  # fits for one candidate, so that a dozen take a third of the default budget
_MANY_REPEATS = 150  # a rise that took more, above any default, comes from rare draws
_WANTED_Z = 4  # the candidate needs enough repeats to show such a rise this clearly
_TAIL_SHARE = 1 / 3  # of the repeats, under heavy tails: with fewer a winsorised peak is lower, too
_DENSE = 60  # a grid of more sizes loses nothing by thinning
_FEWER_REPEATS = (10, 4)  # away from the rise, a rough figure is better than none


def trial(candidate: Candidate, case: Case, cases: list[Case], plans: list[Plan]) -> Remedy | None:
    """None if the candidate does not help."""
    lab = case.lab
    curve = lab.exactly(candidate.estimator, lab.source, case.curve.sizes, lab.loss)
    if curve is None:
        plan = _affordable(candidate, case, cases, is_backed=case.plan is not plans[0])
        glimpse = _measure(candidate, case, plan.at([case.rise.to_size]))
        if not _gains_on_rise(case, glimpse):
            return None
        curve = _completed(candidate, case, plan, plans)
    if not (_gains_on_rise(case, curve) and mean_risk(case.curve, curve) < mean_risk(case.curve, case.curve)):
        return None
    cured = all(removes(curve, each) for each in cases) and not diagnose(curve).rises
    found = gains(case.curve, curve)
    summary = " ".join(filter(None, [in_words(case, curve, found, cured), candidate.caution]))
    return Remedy(candidate.name, candidate.estimator, curve, candidate.code, summary, cured, *found)


def removes(curve: Curve, case: Case) -> bool:
    return bool(np.isin(case.ends, measured_sizes(curve)).all()) and case.is_gone_from(curve)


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


def _gains_on_rise(case: Case, curve: Curve) -> bool:
    return bool(gains(case.curve, curve, _SURE).low[place(curve, case.rise.to_size)] > moves.rounding_error(case.curve))


def _measure(candidate: Candidate, case: Case, plan: Plan) -> Curve:
    return case.lab.measure(f"Trying a remedy: {candidate.name}", plan, candidate.estimator, inner=candidate.inner)[0]


def _affordable(candidate: Candidate, case: Case, cases: list[Case], is_backed: bool) -> Plan:
    """The draws that showed the rise. A costly candidate gets fewer, but never too few to show that rise.

    `is_backed` says that another plan covers the sizes, so that this one can skip some.
    """
    lab, plan = case.lab, case.plan
    fewest = plan.repeats if lab.one_period else min(plan.repeats, FEW_REPEATS)
    if plan.repeats > _MANY_REPEATS and not lab.exact:
        start, top = case.points(case.curve)
        share = (_WANTED_Z / max(moves.z_score(case.curve, start, top), _WANTED_Z)) ** 2
        if case.curve.heavy_tail is not None and case.curve.heavy_tail[top] and not plan.split:
            share = max(share, _TAIL_SHARE)
        fewest = max(2 * int(plan.repeats * share / 2), fewest)
    may_thin = is_backed or len(plan.sizes) > _DENSE
    ends = np.intersect1d(plan.sizes, [each.ends for each in cases])
    for points in (len(plan.sizes), *THINNING):
        thinned = plan.thinned(points, ends)
        each = lab.cost(thinned, candidate.estimator, inner=candidate.inner) / plan.repeats
        repeats = min(plan.repeats, max(fewest, lab.allowance(_CHEAP) / each // 2 * 2))
        if repeats * each <= lab.allowance(2 * _CHEAP if may_thin and points > THINNING[-2] else np.inf):
            return thinned.times(repeats)
    raise OutOfBudget


def _completed(candidate: Candidate, case: Case, plan: Plan, plans: list[Plan]) -> Curve:
    """The curve on the draws that showed the rise, and if affordable on the first draws elsewhere."""
    lab = case.lab
    curve = _measure(candidate, case, plan)
    if case.plan is plans[0]:
        return curve
    for rest in (plans[0], *(plans[0].times(min(plans[0].repeats, repeats)) for repeats in _FEWER_REPEATS)):
        if lab.cost(rest, candidate.estimator, inner=candidate.inner) <= lab.allowance():
            return overlaid(_measure(candidate, case, rest), curve)
    return curve
