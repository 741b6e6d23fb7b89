"""Measures one candidate on the original's draws, and says whether it can be used."""

from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np

from samplewise.core.arrays import Array
from samplewise.core.curve import Curve
from samplewise.insight import moves
from samplewise.insight.gain import WORTHWHILE
from samplewise.insight.shape import diagnose
from samplewise.measure.plans import THINNING, Plan
from samplewise.measure.splice import overlaid
from samplewise.questions.explain.case import CHEAP, FEW_REPEATS, POINTS, Case, largest_climb, measured_sizes
from samplewise.questions.explain.lab import MANY_ROWS
from samplewise.questions.explain.remedies.candidates import Candidate
from samplewise.questions.explain.remedies.gains import Gains, gains, in_words, luck_against, price_of
from samplewise.questions.explain.results import Remedy
from samplewise.sources.base import Source

_SURE = 0.99  # several candidates are tried, so a gain must hold at more than the usual level
_WANTED_Z = 4  # a candidate needs enough repeats to show a rise from rare draws this clearly
_TOKEN = 0.1  # predictions with less than this share of the spread of both the target and the original's tell nothing


class Refusal(Enum):
    NO_GAIN = "with no clear gain"
    CONSTANT = "but giving all rows, or nearly all, the same prediction"
    COSTLY = f"but over {WORTHWHILE:.0%} worse at the largest size"
    FAILS = "but failing at the largest size"
    OUTDONE = "but leaving the worst rise, and no cheaper than one that removes it"


@dataclass(frozen=True, eq=False)
class Trial:
    """A candidate's curve. It was proposed for `case`, which is one of `cases`."""

    candidate: Candidate
    case: Case
    cases: list[Case]
    curve: Curve
    gains: Gains

    @property
    def price(self) -> Gains:
        return price_of(self.case.curve, self.curve, self.gains)

    @property
    def mean_change(self) -> float:
        """Each size counts from -1 to 1, so that one wild size cannot outvote a cost at all the others."""
        before, after = self.case.curve.risk[np.isin(self.case.curve.sizes, self.curve.sizes)], self.curve.risk
        return float(np.nanmean((after - before) / (abs(before) + abs(after) + moves.rounding_error(self.case.curve))))

    @cached_property
    def cures_all(self) -> bool:
        is_gone = all(case.is_gone_from(self.curve) for case in self.cases)
        return is_gone and not (climbs(self.curve) or diagnose(self.curve).rises)

    def refusal_by_price(self) -> Refusal | None:
        """A distribution has no size of its own, so there a price is only shown."""
        is_costly = self.case.lab.source.pool and self.price.mean > WORTHWHILE
        return Refusal.FAILS if np.isnan(self.price.mean) else Refusal.COSTLY if is_costly else None

    def without_luck(self, field: list["Trial"]) -> "Trial":
        """A gain that is known closely, as that of a small change is, cannot owe more to luck than its margin."""
        others = [each.curve for each in field if each.candidate is not self.candidate]
        lucky = np.fmin(luck_against(self.curve, others) + self.candidate.luck, self.gains.mean - self.gains.low)
        return replace(self, gains=Gains(*(each - lucky for each in self.gains)))

    def remedy(self) -> Remedy:
        found, original, cures = self.candidate, self.case.curve, self.cures_all
        summary = in_words(self.case, self.curve, self.gains, cures)
        figures = (*self.gains, *self.price, original.scale.after(original.last_risk, -self.price.mean))
        return Remedy(found.name, found.estimator, self.curve, found.code, summary, cures, *figures, found.arguments)


def run_trial(candidate: Candidate, case: Case, cases: list[Case], plans: list[Plan], sketch: bool) -> Trial | Refusal:
    """`plans[0]` covers every size, and a second plan has the better draws around the rises."""
    lab, original = case.lab, case.curve
    model = candidate.estimator if candidate.stand_in is None else candidate.stand_in
    measured = partial(lab.measure, f"Trying a remedy: {candidate.name}", estimator=model, inner=candidate.inner)
    cost = partial(lab.cost, estimator=model, inner=candidate.inner)

    def gains_on_rise(curve: Curve) -> bool:
        return gains(original, curve, _SURE).low[case.points(curve)[1]] > moves.rounding_error(original)

    if not candidate.widens and _predicts_a_constant(case, model):
        return Refusal.CONSTANT
    if not (curve := lab.exactly(model, original.sizes)):
        least = _thinned(plans, case, cases, POINTS // 2, few=True)
        top_alone = least[plans.index(case.plan)].at([case.rise.to_size])
        if sum(map(cost, least)) > 2 * CHEAP and not gains_on_rise(measured(top_alone)):
            return Refusal.NO_GAIN
        # As many of the sizes, and then of the repeats, as twice the work of the main curve buys.
        allowed = lab.allowance(max(2 * lab.main_cost, CHEAP))
        ladder = () if sketch else (len(original.sizes), *THINNING[:2])
        richer = (_thinned(plans, case, cases, points, few=few) for points in ladder for few in (False, True))
        chosen = next((each for each in richer if sum(map(cost, each)) <= allowed), least)
        curve = reduce(overlaid, map(measured, chosen))
    trial = Trial(candidate, case, cases, curve, gains(original, curve))
    if not (gains_on_rise(curve) and (np.nansum(trial.gains.mean) > 0 or trial.mean_change < 0)):
        return Refusal.NO_GAIN
    return trial.refusal_by_price() or trial


def _thinned(plans: list[Plan], case: Case, cases: list[Case], points: int, *, few: bool) -> list[Plan]:
    """They keep the ends of every rise and the largest size, and the first has all the sizes of the second."""
    kept, thinned = [case.curve.last_size, *(size for each in cases for size in each.ends)], []
    for plan in reversed(plans):
        sizes = np.intersect1d(plan.sizes, measured_sizes(case.curve))
        is_costly = plan is not plans[0] and points < POINTS  # a rough curve spends many repeats on the ends alone
        fewer = plan.at(sizes).thinned(0 if is_costly else points, np.intersect1d(sizes, kept))
        thinned.append(fewer.times(_fewest_repeats(case, plan)) if few else fewer)
        kept += fewer.sizes.tolist()
    return thinned[::-1]


def _fewest_repeats(case: Case, plan: Plan) -> int:
    """A rise that took hundreds comes from rare draws, unless the loss has a ceiling: then it is just tiny."""
    fewest = plan.repeats if case.lab.one_period else min(plan.repeats, FEW_REPEATS)
    if plan is not case.plan or plan.repeats < 10 * FEW_REPEATS or case.lab.exact:
        return fewest
    start, top = case.points(case.curve)
    share = (_WANTED_Z / max(moves.z_score(case.curve, start, top), _WANTED_Z)) ** 2
    if case.curve.heavy_tail is not None and case.curve.heavy_tail[top] and not plan.split:
        share = max(share, 1 / 3)  # with fewer repeats a winsorised peak is lower, too
    wanted = 2 * int(plan.repeats * share / 2)
    return max(min(wanted, 3 * fewest) if case.curve.scale.bounded and not plan.split else wanted, fewest)


def _predicts_a_constant(case: Case, estimator: Any) -> bool:
    """Fitted to the whole table, as the user will. A constant suits a constant target, as few points may give."""
    lab = case.lab
    if lab.source.support or (lab.population.y == lab.population.y[0]).all():
        return False

    def answers(model: Any, source: Source) -> Array:
        every = lab.population if source is lab.source else source.population(np.random.default_rng(0))
        rows = lab.sample(every, case.curve.last_size * (2 if source.pool else 1))
        return lab.answers(lab.fit(rows, model), lab.sample(every, MANY_ROWS))

    found, y = answers(*lab.encoded(estimator)), lab.task.encode(lab.sample(lab.population, MANY_ROWS).y)
    if _spread(found) > _TOKEN * _spread(np.eye(found.shape[1])[y] if found.ndim > 1 else y):
        return False
    return _spread(found) <= _TOKEN * _spread(answers(lab.model, lab.source))


def _spread(answers: Array) -> float:
    """Of classes, the share outside the commonest; of numbers, the largest standard deviation of a column."""
    if answers.dtype.kind != "f":
        return float(1 - np.bincount(answers).max() / len(answers))
    return float(np.nan_to_num(np.std(answers - answers[0], axis=0)).max())


def climbs(curve: Curve) -> bool:
    """Whether its largest climb would be noticed. That takes less evidence than `diagnose` needs to claim a rise."""
    foot, top, height = largest_climb(curve)
    return bool(height > WORTHWHILE and moves.growth(curve, foot, top)[1] > moves.rounding_error(curve))
