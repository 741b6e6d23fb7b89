"""Takes a second look, on fresh draws, wherever a measured curve may rise.

The first curve only chooses where to look. Pairs of sizes that are measured again are judged by the fresh
draws alone, so choosing the most suspicious stretch adds no false rises.
"""

from dataclasses import replace

import numpy as np

from samplewise.core.arrays import Ints
from samplewise.core.curve import Curve
from samplewise.core.words import counted, listed
from samplewise.insight import moves
from samplewise.insight.shape import Rise, diagnose
from samplewise.measure.plans import THINNING, Plan
from samplewise.measure.running.budget import OutOfBudget
from samplewise.measure.splice import overlaid, side_by_side, superseded
from samplewise.questions.explain.case import (
    CHEAP,
    FEW_REPEATS,
    MOST_FITS,
    REACH,
    STEP,
    Suspicion,
    measured_sizes,
    place,
)
from samplewise.questions.explain.causes import screen
from samplewise.questions.explain.causes.rare_rows import rare_rows
from samplewise.questions.explain.lab import Lab

_SUSPICIOUS = 0.005  # the unadjusted p-value that earns a second look; few healthy curves reach it
_SETTLED = 0.001  # the adjusted p-value from which a rise needs none; a fiftieth of the usual level
_MOST_REPEATS = 4_000  # a hundred times a small table's default
_WHOLE_GRID = 1.5  # a curve on one set of draws is worth this many times the cost of its suspected stretches


def refine(lab: Lab, curve: Curve) -> tuple[Curve, list[Plan]]:
    """The curve to report and the plans behind it. A clear curve in which neither look shows a rise is kept."""
    if lab.exact:
        return curve, [_beside_exact(lab, curve)]
    rises = diagnose(curve).evidence
    if lab.one_period:
        if any(lab.follows(curve, rise.from_size, rise.to_size) for rise in rises):
            lab.note("With time there is only one test period, so the rise was not tested again on fresh samples.")
        return curve, [lab.main]
    with lab.attempt("the check of a suspected rise"):
        settled = [rise for rise in rises if _is_settled(curve, rise)]
        # Under a ceiling, a rise that can hide is small beside one that is plain to see.
        found = [*_visible(curve, rises), *(() if settled and curve.scale.bounded else screen(lab, curve))]
        found = [each for each in found if each.split or lab.follows(curve, each.from_size, each.to_size)]
        # What hides within a settled rise may be most of it.
        if suspicions := [each for each in found if each.hidden or not any(_is_about(each, rise) for rise in settled)]:
            return _look_again(lab, curve, suspicions)
    return curve, [lab.main]


def _is_settled(curve: Curve, rise: Rise) -> bool:
    """Whether it is beyond doubt. Only a peak that can soar is sharp enough for a grid to miss much of it."""
    top = place(curve, rise.to_size)
    near = curve.sizes[max(top - 1, 0) : top + 2]
    is_placed = curve.scale.bounded or ((near[1:] <= STEP * near[:-1]) | (np.diff(near) == 1)).all()
    return bool(is_placed and rise.p_value < _SETTLED)


def _is_about(suspicion: Suspicion, rise: Rise) -> bool:
    return rise.from_size < suspicion.to_size <= REACH * rise.to_size


def _beside_exact(lab: Lab, curve: Curve) -> Plan:
    """The draws for a remedy that cannot be summed. Plain ones could miss a rare point, and so flatter it."""
    with lab.attempt("the search for rare points"):
        if diagnose(curve).rises and (rare := rare_rows(lab)):
            return replace(lab.main, repeats=lab.main.repeats // 2 or 1, split=rare.split)
    return lab.main


def _visible(curve: Curve, rises: list[Rise]) -> list[Suspicion]:
    """Each significant rise, and the likeliest of the others."""
    points = np.flatnonzero(np.isfinite(curve.risk))
    if curve.evidence is None or len(points) < 2:
        return []
    found = moves.compare_measured(curve, curve.evidence, points)
    pairs = [(place(curve, rise.from_size), place(curve, rise.to_size)) for rise in rises]
    apart = np.ones(len(found.first), dtype=bool)
    for start, end in pairs:
        apart &= (curve.sizes[found.first] > 2 * curve.sizes[end]) | (found.second < start)
    if (probabilities := np.where(apart, found.p_rise_alone, 1)).min() < _SUSPICIOUS:
        height = np.where(probabilities < _SUSPICIOUS, found.level[found.second] - found.level[found.first], -np.inf)
        pairs.append((found.first[np.argmax(height)], found.second[np.argmax(height)]))
    return [Suspicion(int(curve.sizes[i]), int(curve.sizes[j]), moves.repeats_to_show(curve, i, j)) for i, j in pairs]


def _look_again(lab: Lab, curve: Curve, suspicions: list[Suspicion]) -> tuple[Curve, list[Plan]]:
    plan = _plan(lab, curve, suspicions)
    closer = lab.measure("Checking a suspected rise", plan)
    added, first = np.setdiff1d(plan.sizes, curve.sizes), diagnose(curve)
    if np.isin(curve.sizes, plan.sizes).all():
        refined, plans = superseded(curve, closer), [plan]
    else:
        wider = curve
        if len(added):
            filled = lab.measure("Adding sizes", lab.main.at(added))
            wider = replace(curve, **side_by_side([curve, filled], by_size=True))
        refined, plans = overlaid(wider, closer), [lab.main.at(wider.sizes), plan]
    look = f"{plan.repeats:,} fresh repeats from {plan.sizes[0]:,} to {plan.sizes[-1]:,} rows"
    if plan.split:
        look += ", each averaged over whether it holds a rare row"
    if not ((confirmed := diagnose(refined).rises) or first.rises or first.shape == "unclear"):
        lab.note(f"A possible rise was checked with {look}, and was not confirmed.", "detail")
        return curve, [lab.main]
    more = f", and added {counted(len(added), 'size')} ({listed(f'{n:,}' for n in added)})" if len(added) else ""
    note = (
        f"To check a suspected rise, the analysis went beyond the {lab.main.repeats:,} repeats of the first "
        f"curve: it measured {look}{more}. The curve shows the fresh figures at those sizes."
    )
    lab.note(note if confirmed else f"{note} They did not bear the rise out.", "detail")
    return refined, plans


def _plan(lab: Lab, curve: Curve, suspicions: list[Suspicion]) -> Plan:
    """The whole grid if that is cheap, else the suspected stretches, else a few sizes in each."""
    base, is_open_ended = lab.main.repeats, any(s.hidden for s in suspicions) and not curve.scale.bounded
    wanted = np.clip(max(s.repeats for s in suspicions), max(base, 2 * FEW_REPEATS), max(_MOST_REPEATS, base))
    allowed = lab.allowance(np.inf if is_open_ended else max(2 * lab.main_cost, MOST_FITS))
    window = np.unique(np.concatenate([_stretch(curve, suspicion) for suspicion in suspicions]))
    near = lab.fresh(window, 2 * np.ceil(wanted / 2), next((s.split for s in suspicions if s.split), None))
    whole = replace(near.at([*curve.sizes, *window]), test_rows=None)
    if lab.cost(whole) <= min(allowed, max(CHEAP, _WHOLE_GRID * lab.cost(near))):
        return whole
    needed = [size for s in suspicions for size in (s.from_size, s.to_size, *s.sizes)]
    for plan in (near.thinned(points, needed) for points in (len(window), *THINNING)):
        if lab.cost(plan) <= allowed:
            return plan
    plan = lab.within(plan, allowed)
    if plan.repeats < base:
        raise OutOfBudget  # weaker evidence must not overrule the first curve
    return plan


def _stretch(curve: Curve, suspicion: Suspicion) -> Ints:
    """The sizes around a suspected rise, far enough to see it turn, and finer near its top."""
    sizes, top = measured_sizes(curve), suspicion.to_size
    is_a_guess = suspicion.hidden and not suspicion.sizes
    first = max(np.searchsorted(sizes, suspicion.from_size / STEP, side="right") - 1, 0)
    near = sizes[first : np.searchsorted(sizes, top * REACH ** (1 + is_a_guess)) + 1]
    near = np.unique([*near, suspicion.from_size, top, *suspicion.sizes])
    finer = np.round(top * STEP ** np.arange(-3, 4))
    before, after = near[near < top].max(initial=near[0]), near[near > top].min(initial=near[-1])
    fills_a_gap = (finer >= before * np.sqrt(STEP)) & (finer * np.sqrt(STEP) <= after)
    return np.union1d(near, finer[fills_a_gap]).astype(np.int64)
