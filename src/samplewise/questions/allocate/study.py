"""The trials behind one allocation, most needed first, and the answer that they add up to."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.core.curve import Curve
from samplewise.core.setup import ENOUGH_GROUPS
from samplewise.core.words import listed
from samplewise.insight.forecast import cautions
from samplewise.insight.forecast.history import read_history
from samplewise.insight.gain import Outlook
from samplewise.measure.running.budget import OutOfBudget
from samplewise.questions.allocate.allocation import Allocation
from samplewise.questions.allocate.choice import Candidate, Chooser
from samplewise.questions.allocate.market import MOST_STRAY_ROWS, Market
from samplewise.questions.allocate.objective import Objective
from samplewise.questions.allocate.prospects import Change, Prospects
from samplewise.questions.allocate.trials import Trials, Untestable
from samplewise.sources.columns import NO_LABEL

_AS_GOOD = 0.8
"""Weights that buy this share of what rows would leave a difference that a table can seldom tell from none."""


class Study:
    def __init__(self, curve: Curve, chooser: Chooser, trials: Trials) -> None:
        self._curve, self._chooser, self._trials, self._market = curve, chooser, trials, chooser.market
        self._aim = Prospects(chooser.objective, curve)
        self._overall = Prospects(Objective("overall", chooser.market), curve)
        self._notes: list[str] = []

    def allocation(self, *, can_weigh: bool) -> Allocation:
        market, aim, objective = self._market, self._aim, self._chooser.objective.name
        plan = usual = self._chooser.simple()[0]
        effects = self._effects(plan)
        reweighted = None if objective == "overall" else self._reweighted(can_weigh)
        with self._attempt("Other plans were not all tried"):
            for better in self._chooser.improvements(self._trials):
                plan, effects = better, self._effects(better)

        bought, usual_growth = int(plan.rows.sum()), aim.growth(market.add)
        proportional, expected, advantage, overall = aim.outcome(usual_growth), None, None, None
        if effects:
            growth = aim.growth(bought)
            expected = aim.outcome(growth.then(effects[0]))
            # Both forecasts continue one curve, so only the ends' differences are in doubt.
            extra = np.subtract(growth, usual_growth)
            advantage = aim.saving(proportional.risk, effects[0].then(Change(extra[0], *np.abs(extra[1:]))))
            overall = self._overall.outcome(self._overall.growth(bought).then(effects[1]))
        on_labels = on_set_aside(market) if plan.strategy != "proportional" or objective != "overall" else ()
        priced = bool((market.prices != 1).any())
        return Allocation(
            rows=market.by_label(plan.rows),
            strategy=plan.strategy,
            shown_better=plan is not usual and plan.strategy != "worst-first",
            by_class=self._chooser.by_class,
            objective=objective,
            risk_today=aim.today,
            expected=expected,
            proportional=proportional,
            advantage=advantage,
            overall=None if objective == "overall" else overall,
            reweighted=reweighted,
            reweighting_suffices=bool(expected and reweighted and _suffices(reweighted, expected)),
            weights=market.by_label(self._weights()) if reweighted else None,
            add=market.add,
            proportional_rows=market.by_label(market.proportional),
            rows_today=market.by_label(market.counts),
            costs=market.by_label(market.prices) if priced else None,
            cost=float(plan.rows @ market.prices) if priced else None,
            notes=(*self._curve.notes, *self._notes, *on_labels, *self._cautions(bought)),
            curve=self._curve,
        )

    def _effects(self, plan: Candidate) -> list[Change] | None:
        """Of the plan's mix, on the objective and on the overall risk."""
        if (plan.rows == self._market.proportional).all():
            return [Change(0, 0, 0)] * 2
        with self._attempt(f"There is no expected result for the {plan.strategy} plan"):
            counts, rows, by_class = self._market.after(plan.rows), int(plan.rows.sum()), self._chooser.by_class
            views = self._aim, self._overall
            return [view.mix_effect(self._trials, counts, rows, by_class=by_class) for view in views]
        return None

    def _reweighted(self, can_weigh: bool) -> Outlook | None:
        if not can_weigh:
            self._notes.append("Reweighting was not tried: the model takes no row weights, or has them in fit_params.")
            return None
        with self._attempt("Reweighting was not tried"):
            return self._aim.outcome(self._aim.between(self._trials.today(), self._trials.weighted(self._weights())))
        return None

    def _weights(self) -> Floats:
        """By label, so that each segment counts as in the balanced objective. Their mean is 1, as is any set aside."""
        market = self._market
        counts = np.bincount(market.places, market.counts * market.wanted)
        shares = market.claims / market.claims.sum()
        return np.where(market.wanted, (shares * counts.sum() / np.maximum(counts, 1))[market.places], 1)

    def _cautions(self, bought: int) -> Iterator[str]:
        market, objective = self._market, self._chooser.objective
        by_segment = objective.name != "overall"
        if market.shunned:
            yield (
                f"The plan buys nothing from {listed(map(repr, market.shunned))}: those labels are worse than the "
                "rest, and the model does better without them. To see how much, give them to review as a batch."
            )
        size = self._aim.rows + max(bought, market.add)
        yield from cautions.about_reach(read_history(self._curve), size)
        if not self._aim.has_interval:
            setup = self._curve.setup
            yield (
                f"The expected results are rough guesses and have no intervals: they rest on a segment with fewer than "
                f"{ENOUGH_GROUPS} {'test blocks' if setup.time else 'groups' if setup.groups else 'rows'}."
            )
        if by_segment and market.segments.pooled and (pooled := int(market.claims[-1])):
            yield (
                f"Each of the tiny segments ({pooled:,} in the plan) counts as much as a large one, and is "
                "taken to have their joint risk. If they matter less, give them one label."
            )

    @contextmanager
    def _attempt(self, failure: str) -> Iterator[None]:
        try:
            yield
        except OutOfBudget:
            self._notes.append(f"{failure}: the budget ran out.")
        except Untestable:
            self._notes.append(f"{failure}: the table has too few rows to fit and score that trial.")


def on_set_aside(market: Market) -> Iterator[str]:
    if NO_LABEL in market.set_aside:
        yield "Rows without a label are not planned for: nobody can order them."
    if strays := [label for label in market.set_aside if label not in (NO_LABEL, *market.unscored, *market.shunned)]:
        yield (
            f"A label on {MOST_STRAY_ROWS} rows or fewer is too small to judge, and is not planned for: "
            f"{listed(map(repr, strays))}. If you do want such rows, give the label a cost."
        )
    if market.unscored:
        yield f"Nothing shows what rows of {listed(map(repr, market.unscored))} would buy, so the plan leaves them out."


def _suffices(reweighted: Outlook, expected: Outlook) -> bool:
    return reweighted.gain.low > 0 and reweighted.gain.share >= _AS_GOOD * expected.gain.share
