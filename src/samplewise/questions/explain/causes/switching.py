"""The learner flips among a few fixed solutions. Their changing odds must account for the rise."""

from dataclasses import replace

import numpy as np
import pandas as pd

from samplewise.core.arrays import Floats, Ints
from samplewise.core.curve import Curve
from samplewise.core.rows import Rows
from samplewise.core.words import counted, listed, number
from samplewise.exact.solutions import solutions
from samplewise.insight.moves import ROUNDING
from samplewise.measure.plans import View
from samplewise.questions.enumeration import exact_cost
from samplewise.questions.explain.case import HIDDEN_REPEATS, MANY_POINTS, MOST_FITS, Case, Suspicion, measured_sizes
from samplewise.questions.explain.lab import MANY_ROWS, Lab
from samplewise.questions.explain.results import Cause
from samplewise.sources.base import Draw, Request, Source
from samplewise.sources.nesting import encoded

_FEW = 6  # more solutions than this are a continuum, not a choice
_COVERED = 0.9  # the share of fits that they must make up
_SAME = 0.02  # measured fits are one solution if they differ by less than this share of the spread of their risks
_CENSUS_REPEATS = 100  # these give each probability to within 0.1
_APART = 0.1  # of the range of the risks: a wider gap parts two clusters
_LASTING = 3  # a solution at fewer sizes is a stage of a continuous change, not one to flip to
_TOLERANCE = 0.3  # how far the rise that the odds give may miss the measured one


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
    first, last = int(sizes[0]), int(min(sizes[-1], sizes[0] + MANY_POINTS))
    return Suspicion(first, last, HIDDEN_REPEATS, tuple(range(first, last + 1)), hidden=True)


def _has_few_levels(risks: Floats) -> bool:
    """Whether the fits on one test set fall into a few tight clusters. One wild fit makes no cluster."""
    gaps, reach = np.diff(np.sort(risks)), np.ptp(risks)
    steps = gaps > _APART * reach
    members = np.bincount(np.cumsum([0, *steps]))
    few = len(members) <= min(_FEW, len(risks) / 4)
    spread = gaps[~steps].sum()
    return bool(few and (spread <= ROUNDING * reach or (spread <= _APART * reach and (members > 2).sum() > 1)))


def explain(case: Case) -> Cause | None:
    """A glance at the top of the rise, which is noisier, is enough to see far too many solutions."""
    if _solutions(case, _fits(case, np.array([case.rise.to_size]), _CENSUS_REPEATS // 4))[1].sum() < _COVERED**2:
        return None
    near = measured_sizes(case.curve)[:MANY_POINTS] if case.period else case.around().sizes
    sizes = np.union1d(near, np.linspace(*case.ends, 2 * _LASTING).round().astype(np.int64))
    fits = _fits(case, sizes, _CENSUS_REPEATS)
    found, probabilities = _solutions(case, fits)
    lasting = (probabilities > 0).sum(axis=1) >= min(_LASTING, len(sizes := fits["size"].unique()))
    found, probabilities = found[lasting], probabilities[lasting]
    start, end = (int(np.argmin(np.abs(sizes - size))) for size in case.ends)
    covered, risks = probabilities.sum(axis=0), found["risk"].to_numpy()
    if len(found) < 2 or min(covered[start], covered[end], np.median(covered)) < _COVERED:
        return None
    shares = (probabilities[:, end] - probabilities[:, start]) * (risks - risks.min())
    mean_risk = (fits["risk"] * fits["probability"]).groupby(fits["size"]).sum().to_numpy()
    if not abs(shares.sum() - (whole := mean_risk[end] - mean_risk[start])) < _TOLERANCE * whole:
        return None
    culprit, period = int(np.argmax(shares)), case.period
    flips = f"The model flips among {counted(len(found), 'solution')}, with risks of {listed(map(number, risks))}."
    gist = f"{flips} More rows change only the odds."
    summary = (
        f"{gist} {case.story}, as the chance of the one with risk {number(risks[culprit])} "
        f"goes from {probabilities[culprit, start]:.0%} to {probabilities[culprit, end]:.0%}."
    ) + (f" Such a rise comes every {period:.3g} rows." if period else "")
    table = found.assign(probability_before=probabilities[:, start], probability_after=probabilities[:, end])
    evidence = {
        "period": period,
        "share_of_rise_explained": shares.sum() / whole,
        "solutions": table.to_dict("records"),
    }
    lines = {f"solution {k + 1} (risk {number(risks[k])})": (sizes, line) for k, line in enumerate(probabilities)}
    return Cause("switching", summary, case.span | evidence, lines=lines, lines_label="probability", gist=gist)


def _fits(case: Case, sizes: Ints, repeats: int) -> pd.DataFrame:
    """The size, probability and risk of each. All are scored on the same rows, so their risks tell them apart."""
    lab = case.lab
    if lab.exact and (points := lab.source.support):
        lab.budget.spend(exact_cost(lab.estimator, points, sizes, lab.loss))
        return pd.concat(solutions(lab.estimator, points, size=n, loss=lab.loss).assign(size=n) for n in sizes.tolist())
    plan = case.plan.at(sizes).times(case.plan.repeats if lab.one_period else min(case.plan.repeats, repeats))
    source = _OnProbe(lab.source, encoded(lab.sample(lab.population, MANY_ROWS), lab.task))
    draws = lab.measure("Counting solutions", lab.within(plan, lab.allowance(MOST_FITS)), source=source).evidence
    assert draws is not None
    risks = draws.repeat_risks
    return pd.DataFrame(
        {"size": sizes.repeat(len(risks)), "probability": 1 / len(risks), "risk": risks.T.ravel()}
    ).dropna()


def _solutions(case: Case, fits: pd.DataFrame) -> tuple[pd.DataFrame, Floats]:
    """The likeliest few, and the probability of each at each size."""
    risks, (sizes, points) = fits["risk"].to_numpy(), np.unique(fits["size"], return_inverse=True)
    spread = 0 if case.lab.exact else np.ptp(np.quantile(risks, [_SAME, 1 - _SAME]))
    reach, order = _SAME * spread + ROUNDING * np.abs(risks).max(), np.argsort(risks)
    left, firsts, lines = fits["probability"].to_numpy(copy=True), list[int](), []
    starts, ends = np.searchsorted(risks[order], [risks - reach, risks + reach])
    while len(firsts) < _FEW and left.any():
        below = np.append(0, np.cumsum(left[order]))
        firsts.append(int(np.argmax((below[ends] - below[starts]) * (left > 0))))
        is_same = np.abs(risks - risks[firsts[-1]]) <= reach
        lines.append(np.bincount(points, left * is_same, len(sizes)))
        left[is_same] = 0
    found = fits.iloc[firsts].drop(columns=["size", "probability"]).dropna(axis=1, how="all")
    return found.sort_values("risk"), np.array(lines, float)[np.argsort(risks[firsts])]


class _OnProbe(View):
    def __init__(self, source: Source, probe: Rows) -> None:
        super().__init__(source)
        self._probe = probe

    def draw(self, request: Request, number: int) -> Draw:
        return replace(self._source.draw(request, number), test=self._probe, test_units=None)
