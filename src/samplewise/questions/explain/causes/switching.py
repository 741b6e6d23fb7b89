"""The learner flips among a few fixed solutions. Their changing odds must account for the rise."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from samplewise.core.arrays import Floats, Ints
from samplewise.core.curve import Curve
from samplewise.core.words import counted, listed, number
from samplewise.insight.moves import ROUNDING
from samplewise.questions.explain.case import (
    HIDDEN_REPEATS,
    MANY_POINTS,
    MOST_FITS,
    REACH,
    Case,
    Suspicion,
    measured_sizes,
)
from samplewise.questions.explain.causes.base import Explanation
from samplewise.questions.explain.causes.solution_census import Census, counted_over_fits, summed_over_sets
from samplewise.questions.explain.lab import Lab
from samplewise.questions.explain.remedies.candidates import intercept
from samplewise.questions.explain.results import Cause

_FEW = 6  # more solutions than this are a continuum, not a choice
_COVERED, _COVERED_AT_A_GLANCE = 0.9, 0.75  # the share of fits that they must make up; a glance is noisier
_GLANCE_REPEATS, _GLANCE_ROWS = 24, 500  # four fits per solution, which is enough to see them recur
_CENSUS_REPEATS, _CENSUS_SIZES = 100, 10  # these give each probability to within 0.1
_EVERY_SIZE_TO = 36  # room for the three rises that make a period, if that is up to 12 rows
_STEP = 0.1  # of the range of the risks: a wider gap parts two clusters
_PRESENT, _LASTING = 0.005, 3  # a solution at fewer sizes is a stage of a continuous change, not one to flip to
_TOLERANCE = 0.3  # how far the rise that the odds give may miss the measured one
_MOST_SUMMED = 100  # exact sizes, which is the default length of an exact curve


def suspect(lab: Lab, curve: Curve) -> Suspicion | None:
    """A sparse grid misses flips, but fits that score alike give them away."""
    # Error counts also tie when the fits differ, unless the test rows are the whole distribution.
    if curve.evidence is None or (curve.scale.bounded and not lab.source.support):
        return None
    sizes = measured_sizes(curve)
    risks = curve.evidence.repeat_risks[:, np.isfinite(curve.risk)]
    draws = risks[: len(risks) // 2 * 2].reshape(-1, 2 * len(sizes))
    if draws.shape[1] < 2 * _FEW:
        return None
    # Where one solution is rare, most draws never leave the other, and say nothing either way.
    varied = draws[np.ptp(draws, axis=1) > ROUNDING * np.abs(draws).max(axis=1)]
    if not len(varied) or np.mean([_has_few_levels(draw) for draw in varied]) < 0.5:
        return None
    first, last = int(sizes[0]), int(min(sizes[-1], sizes[0] + _EVERY_SIZE_TO))
    return Suspicion(first, last, HIDDEN_REPEATS, tuple(range(first, last + 1)), hidden=True)


def _has_few_levels(risks: Floats) -> bool:
    """Whether the fits on one test set fall into a few tight clusters. One wild fit makes no cluster."""
    gaps, reach = np.diff(np.sort(risks)), np.ptp(risks)
    steps = gaps > _STEP * reach
    members = np.bincount(np.cumsum([0, *steps]))
    few = len(members) <= min(_FEW, len(risks) / 4)
    spread = gaps[~steps].sum()
    return bool(few and (spread <= ROUNDING * reach or (spread <= _STEP * reach and (members > 2).sum() > 1)))


def explain(case: Case) -> Cause | None:
    """Each census must bear it out before the next and costlier one is taken."""
    cause = None
    for census in _censuses(case):
        if (cause := _from_census(case, census)) is None:
            break
    return cause


def _from_census(case: Case, census: Census) -> Cause | None:
    probabilities, risks = census.probabilities[:_FEW], census.risks[:_FEW]
    lasting = np.flatnonzero((probabilities > _PRESENT).sum(axis=1) >= min(_LASTING, len(census.sizes)))
    probabilities, risks = probabilities[lasting], risks[lasting]
    start, end = (int(np.argmin(np.abs(census.sizes - size))) for size in case.ends)
    covered = probabilities.sum(axis=0)
    if len(lasting) < 2 or min(covered[start], covered[end], np.median(covered)) < _COVERED:
        return None
    shift = probabilities[:, end] - probabilities[:, start]
    explained, whole = shift @ (risks - risks.min()), census.mean_risk[end] - census.mean_risk[start]
    if not (whole > 0 and abs(explained - whole) <= _TOLERANCE * whole):
        return None
    names = [_name(k, census.details[solution]) for k, solution in enumerate(lasting)]
    culprit = int(np.argmax(shift * (risks - risks.min())))
    summary = (
        f"The model flips among {counted(len(lasting), 'solution')}, with risks of "
        f"{listed(map(number, risks))}. More rows change only the odds. {case.story}, as the chance of "
        f"the one with risk {number(risks[culprit])} goes from {probabilities[culprit, start]:.0%} to "
        f"{probabilities[culprit, end]:.0%}."
    )
    period = case.periodic.period if case.periodic else None
    if period:
        summary += f" Such a rise comes every {period:.3g} rows."
    table = [
        {"solution": k + 1, **census.details[solution], "risk": float(risks[k])}
        | {"probability_before": float(probabilities[k, start]), "probability_after": float(probabilities[k, end])}
        for k, solution in enumerate(lasting)
    ]
    evidence = case.span | {
        "period": period,
        "share_of_rise_explained": float(explained / whole),
        "solutions": table,
    }
    lines = {name: (census.sizes, line) for name, line in zip(names, probabilities, strict=True)}
    return Cause("switching", summary, evidence, lines=lines, lines_label="probability")


def _censuses(case: Case) -> Iterator[Census]:
    """None at all if a first glance at the top of the rise shows too many solutions."""
    lab, top = case.lab, np.array([case.rise.to_size])
    # Scores tell fits apart that predict alike. But only flips of the prediction can make a rise come back.
    count = partial(counted_over_fits, lab, by_scores=not case.periodic)
    few = case.plan.at(top).times(min(case.plan.repeats, _GLANCE_REPEATS))
    glance = summed_over_sets(lab, top) if lab.exact else count(few, _GLANCE_ROWS)
    if glance.probabilities[:_FEW].sum() < _COVERED_AT_A_GLANCE:
        return
    if lab.exact:
        if not case.periodic:
            yield summed_over_sets(lab, _sizes(case, _LASTING))
        yield summed_over_sets(lab, _sizes(case, _MOST_SUMMED))
        return
    plan = case.plan.at(_sizes(case, MANY_POINTS if case.periodic else _CENSUS_SIZES))
    plan = plan if lab.one_period else plan.times(min(plan.repeats, _CENSUS_REPEATS))
    yield count(lab.within(plan, lab.allowance(MOST_FITS)))


def _sizes(case: Case, points: int) -> Ints:
    start, end = case.ends
    measured = measured_sizes(case.curve)
    near = measured[:points] if case.periodic else case.plan.at(measured[measured <= REACH * end]).thinned(points).sizes
    between = np.linspace(start, end, 2 * _LASTING).round().astype(np.int64)
    return np.unique([*near, *between])


def _name(position: int, details: dict) -> str:
    coef = details.get("coef")
    return f"solution {position + 1}" + (f" (slope {number(coef)})" if isinstance(coef, float) else "")


_UNLESS = ("drift", "variance-collapse", "interpolation")
SWITCHING = Explanation("switching", explain, (intercept,), suspect, unless=_UNLESS, recurs=True)
