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
from samplewise.insight.shape import Rise, diagnose, stake
from samplewise.measure.plans import THINNING, Plan
from samplewise.measure.running.budget import OutOfBudget
from samplewise.measure.splice import overlaid, side_by_side, superseded
from samplewise.questions.explain.case import CHEAP, MOST_FITS, Suspicion, measured_sizes, place
from samplewise.questions.explain.causes import screen
from samplewise.questions.explain.causes.rare_rows import rare_rows
from samplewise.questions.explain.lab import Lab

_SUSPICIOUS = 0.005  # the unadjusted p-value that earns a second look; few healthy curves reach it
_FEWEST_REPEATS, _MOST_REPEATS = 40, 4_000  # from a small table's default to a hundred times that
_SETTLED = 0.001  # the adjusted p-value from which a rise needs no second look; a fiftieth of the usual level
_LITTLE = 0.25  # nor does one with a smaller stake, which ended at under a twentieth of the rows
_FINE_GRID = 1.25  # a top with neighbours within this factor, as on a default one-pass grid, needs no finer sizes
_LEAST = 200  # fits for a look at a rise of little concern, about those of a quick first curve
_HOPELESS = 1 / 4  # with a smaller share of the repeats that it needs, a look at a hidden rise would show nothing
_SPARE = 3  # where repeats are all but free, a weak hump need not hang on a guess of how many it takes
_WHOLE_GRID = 1.5  # a curve on one set of draws is worth this many times the cost of its suspected stretches
_BEFORE, _PAST, _FAR_PAST = 1.5, 2.5, 8  # factors on the ends of a stretch; the last is for a top that is a guess
_FINEST_RATIO, _MOST_STEPS = 1.2, 4  # on each side of the top, which places it within a tenth of its size


def refine(lab: Lab, curve: Curve) -> tuple[Curve, list[Plan]]:
    """The curve to report and the plans behind it. A clear curve in which neither look shows a rise is kept."""
    if lab.exact:
        return curve, [_beside_exact(lab, curve)]
    if lab.one_period:
        if diagnose(curve).rises:
            lab.note("With time there is only one test period, so the rise was not tested again on fresh draws.")
        return curve, [lab.main]
    with lab.attempt("a second look at a suspected rise"):
        settled = [rise for rise in diagnose(curve).evidence if _is_settled(curve, rise)]
        # Under a ceiling, a rise that can hide is small beside one that is plain to see.
        suspicions = [*_visible(curve), *(() if settled and curve.scale.bounded else screen(lab, curve))]
        suspicions = [each for each in suspicions if not any(_is_about(curve, each, rise) for rise in settled)]
        if worthwhile := [each for each in suspicions if _is_worth_a_look(lab, curve, each)]:
            return _look_again(lab, curve, worthwhile)
        for each in suspicions:
            text = (
                f"Rare draws may raise the risk from {each.from_size:,} to {each.to_size:,} rows. That is far below "
                f"the largest size, so it was not checked. To check it, end the sizes near {_PAST * each.to_size:,.0f}."
            )
            lab.note(text, "info")
    return curve, [lab.main]


def _is_settled(curve: Curve, rise: Rise) -> bool:
    """Whether the first curve says enough of a rise: it is beyond doubt, or of little concern."""
    top = place(curve, rise.to_size)
    near = curve.sizes[max(top - 1, 0) : top + 2]
    # Only a peak that can soar is sharp enough for a grid to miss much of it.
    is_placed = curve.scale.bounded or ((near[1:] <= _FINE_GRID * near[:-1]) | (np.diff(near) == 1)).all()
    return bool(is_placed and (rise.p_value < _SETTLED or stake(curve, rise.from_size, rise.to_size) < _LITTLE))


def _is_about(curve: Curve, suspicion: Suspicion, rise: Rise) -> bool:
    """What hides within a rise that matters may be most of it."""
    if suspicion.hidden and stake(curve, rise.from_size, rise.to_size) == 1:
        return False
    return rise.from_size < suspicion.to_size <= _PAST * rise.to_size


def _allowed(lab: Lab, curve: Curve, suspicion: Suspicion) -> float:
    """The fits for a second look: in proportion to what the rise would mean, but as many as the first curve took."""
    most = lab.allowance(np.inf if suspicion.hidden and not curve.scale.bounded else max(2 * lab.main_cost, MOST_FITS))
    share = stake(curve, suspicion.from_size, suspicion.to_size)
    return lab.allowance(max(share * most, lab.main_cost, _LEAST))


def _is_worth_a_look(lab: Lab, curve: Curve, suspicion: Suspicion) -> bool:
    start, end = suspicion.from_size, suspicion.to_size
    if not suspicion.hidden or stake(curve, start, end) == 1:
        return True
    needed = replace(lab.main, sizes=np.array([start, end]), horizon=end, split=suspicion.split)
    return _HOPELESS * lab.cost(needed.times(suspicion.repeats)) <= _allowed(lab, curve, suspicion)


def _beside_exact(lab: Lab, curve: Curve) -> Plan:
    """The draws for a remedy that cannot be summed. Plain ones could miss a rare point, and so flatter it."""
    with lab.attempt("the search for rare points"):
        if diagnose(curve).rises and (rare := rare_rows(lab)):
            return replace(lab.main, repeats=lab.main.repeats // 2 or 1, split=rare.split)
    return lab.main


def _visible(curve: Curve) -> list[Suspicion]:
    """Each significant rise, and the likeliest of the others."""
    points = np.flatnonzero(np.isfinite(curve.risk))
    if curve.evidence is None or len(points) < 2:
        return []
    found = moves.compare_measured(curve, curve.evidence, points)
    pairs = [(place(curve, start), place(curve, end)) for start, end in diagnose(curve).rises]
    apart = np.ones(len(found.first), dtype=bool)
    for start, end in pairs:
        apart &= (curve.sizes[found.first] > 2 * curve.sizes[end]) | (found.second < start)
    if (probabilities := np.where(apart, found.p_rise_alone, 1)).min() < _SUSPICIOUS:
        height = np.where(probabilities < _SUSPICIOUS, found.level[found.second] - found.level[found.first], -np.inf)
        pairs.append((found.first[np.argmax(height)], found.second[np.argmax(height)]))
    return [Suspicion(int(curve.sizes[i]), int(curve.sizes[j]), moves.repeats_to_show(curve, i, j)) for i, j in pairs]


def _look_again(lab: Lab, curve: Curve, suspicions: list[Suspicion]) -> tuple[Curve, list[Plan]]:
    plan = _plan(lab, curve, suspicions)
    (closer,) = lab.measure("Checking a suspected rise", plan, lab.estimator)
    added, first = np.setdiff1d(plan.sizes, curve.sizes), diagnose(curve)
    if np.isin(curve.sizes, plan.sizes).all():
        refined, plans = superseded(curve, closer), [plan]
    else:
        wider = curve
        if len(added):
            filled = lab.measure("Adding sizes", lab.main.at(added), lab.estimator)
            wider = replace(curve, **side_by_side([curve, *filled], by_size=True))
        refined, plans = overlaid(wider, closer), [lab.main.at(wider.sizes), plan]
    look = f"{plan.repeats:,} fresh repeats from {plan.sizes[0]:,} to {plan.sizes[-1]:,} rows"
    if plan.split:
        look += ", each averaged over whether it draws a rare row"
    confirmed = diagnose(refined).rises
    caveat = "" if confirmed else _rise_in_this_table(closer)
    if not (confirmed or first.rises or first.shape == "unclear"):
        lab.note(f"A possible rise was checked with {look}, and was not confirmed.{caveat}")
        return curve, [lab.main]
    more = f", and added {counted(len(added), 'size')} ({listed(f'{n:,}' for n in added)})" if len(added) else ""
    outcome = "" if confirmed else caveat or " They did not bear the rise out."
    note = (
        f"To check a suspected rise, the analysis went beyond the {lab.main.repeats:,} repeats of the first "
        f"curve: it measured {look}{more}. The curve shows the fresh figures at those sizes.{outcome}"
    )
    lab.note(note, "warning" if caveat else "info")
    return refined, plans


def _rise_in_this_table(curve: Curve) -> str:
    """A sentence, if only the doubt about the table's rows keeps a rise from being claimed."""
    assert curve.evidence is not None
    none = curve.evidence.row_effects[:0]
    draws_alone = replace(curve.evidence, row_effects=none, relative_row_effects=none)
    if not (rises := diagnose(replace(curve, evidence=draws_alone)).rises):
        return ""
    start, end = rises[0]
    return (
        f" Within this table the risk does rise from {start:,} to {end:,} rows, "
        "but the table is too small to show that the same holds for new data."
    )


def _plan(lab: Lab, curve: Curve, suspicions: list[Suspicion]) -> Plan:
    """The whole grid if that is cheap, else the suspected stretches, else a few sizes in each."""
    base = lab.main.repeats
    wanted = np.clip(max(s.repeats for s in suspicions), max(base, _FEWEST_REPEATS), max(_MOST_REPEATS, base))
    repeats, allowed = 2 * np.ceil(wanted / 2), max(_allowed(lab, curve, s) for s in suspicions)
    window = np.unique(np.concatenate([_stretch(curve, suspicion) for suspicion in suspicions]))
    near = lab.fresh(window, repeats, next((s.split for s in suspicions if s.split), None))
    whole = replace(near.at([*curve.sizes, *window]), test_rows=None)
    if (cost := lab.cost(whole)) <= min(allowed, max(CHEAP, _WHOLE_GRID * lab.cost(near))):
        return whole.times(_SPARE * repeats) if _SPARE * cost <= min(allowed, CHEAP) else whole
    needed = [size for s in suspicions for size in (s.from_size, s.to_size, *s.sizes)]
    for points in (len(window), *THINNING):
        plan = near.thinned(points, needed)
        if lab.cost(plan) <= allowed:
            return plan
    plan = lab.within(plan, allowed)
    if plan.repeats < base:
        raise OutOfBudget  # weaker evidence must not overrule the first curve
    return plan


def _stretch(curve: Curve, suspicion: Suspicion) -> Ints:
    """The sizes around a suspected rise, far enough to see it turn, and finer near its top."""
    sizes, top = measured_sizes(curve), suspicion.to_size
    reach = top * (_FAR_PAST if suspicion.hidden and not suspicion.sizes else _PAST)
    first = max(np.searchsorted(sizes, suspicion.from_size / _BEFORE, side="right") - 1, 0)
    near = sizes[first : np.searchsorted(sizes, reach) + 1]
    near = np.unique([*near, suspicion.from_size, top, *suspicion.sizes])
    at = int(np.searchsorted(near, top))
    finer = [
        np.geomspace(low, high, min(int(np.ceil(np.log(high / low) / np.log(_FINEST_RATIO))), _MOST_STEPS) + 1)
        for low, high in ((near[max(at - 1, 0)], top), (top, near[min(at + 1, len(near) - 1)]))
    ]
    return np.unique(np.concatenate([near, *finer]).round().astype(np.int64))
