"""Starts from a simple plan, and leaves it only for one that the table shows to be better."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from samplewise.core.arrays import Ints
from samplewise.core.evidence import Evidence
from samplewise.core.uncertainty import difference, estimate
from samplewise.questions.allocate.market import Market
from samplewise.questions.allocate.objective import Objective, last_evidence
from samplewise.questions.allocate.trials import Trials

Strategy = Literal["proportional", "top-up", "by-cost", "worst-first"]

_CLEAR = 0.01
"""The p-value that a plan needs. It is chosen on the rows that test it, and in hindsight 0.05 gained nothing."""
_CLEARLY_WORST = 0.025
"""In hindsight, favouring the segment that looks worst paid from about here on."""


class Candidate(NamedTuple):
    strategy: Strategy
    rows: Ints


@dataclass(frozen=True, eq=False)
class Chooser:
    """With `by_class`, the mix also sets the model's prior, which outweighs what cheap rows would add."""

    market: Market
    objective: Objective
    by_class: bool

    def simple(self) -> list[Candidate]:
        """The first is the one to beat."""
        market = self.market
        even = np.ones(len(market.counts))
        alike = market.towards(even * market.counts) if market.shunned else market.proportional
        plans = [Candidate("top-up", market.towards(even)), Candidate("proportional", alike)]
        if self.objective.name == "overall":
            plans.reverse()
        if np.ptp(market.prices[market.wanted]):
            # Optimum allocation in stratified sampling: counts go as one over the square root of the price.
            mix = (market.counts if self.objective.name == "overall" else even) / np.sqrt(market.prices)
            plans.insert(self.by_class, Candidate("by-cost", market.towards(mix)))
        return [plan for plan in plans if plan.rows.any()]  # one dear row may cost more than all the money

    def improvements(self, trials: Trials) -> Iterator[Candidate]:
        """Each is better than the one before."""
        best, *others = self.simple()
        for plan in others:
            if self._p_value(trials, plan, best) < _CLEAR:
                yield (best := plan)
        # The trial only has to agree: that a segment stays the worst is the evidence.
        leaning = self._worst_first(trials, best) if self.objective.name == "worst" else None
        if leaning and self._p_value(trials, leaning, best) < 0.5:
            yield leaning

    def _worst_first(self, trials: Trials, base: Candidate) -> Candidate | None:
        """Half the money goes to a segment that is clearly the worst even under `base`, if there is one."""
        market, counts = self.market, self.market.after(base.rows)
        curves = self.objective.parts(trials.mixed(counts * trials.reach(counts)))
        if len(curves) < 2:
            return None
        second, worst = sorted(curves, key=lambda label: curves[label].last_risk)[-2:]
        if _p_above(last_evidence(curves[worst]), last_evidence(curves[second])) >= _CLEARLY_WORST:
            return None
        chosen = market.wanted & (market.places == market.segments.labels.index(worst))
        rows = (base.rows + chosen * market.money / (chosen @ market.prices)) / 2
        return Candidate("worst-first", market.towards(market.counts + rows))

    def _p_value(self, trials: Trials, plan: Candidate, over: Candidate) -> float:
        """Against `plan` being no better. Both are shrunk by one factor, until the table can supply them."""
        if (plan.rows == over.rows).all() or not plan.rows.any():
            return 1.0
        both = self.market.after(over.rows), self.market.after(plan.rows)
        before, after = (self.objective.at_end(trials.mixed(counts * trials.reach(*both))) for counts in both)
        return _p_above(before, after)


def _p_above(first: Evidence, second: Evidence) -> float:
    return float(estimate(difference(first, second)).p_above_zero()[0])
