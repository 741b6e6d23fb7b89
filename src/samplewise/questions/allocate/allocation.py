"""The record that `allocate` returns."""

import math
from dataclasses import dataclass
from typing import Any

from samplewise.core.curve import Curve
from samplewise.core.result import Result, unlisted
from samplewise.core.words import counted, labelled, listed, number
from samplewise.insight.gain import WORTHWHILE, Gain, Outlook
from samplewise.questions.allocate.choice import Strategy

_SLIGHT = 0.01  # a smaller gain hardly shows in the three digits of an error


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Allocation(Result):
    """How many rows of each segment to get, and what that should buy. Risks are values of the objective.

    Attributes
    ----------
    rows
        The new rows, by label. Every segment is listed, even a tiny one or one that gets none.
    strategy
        One of "proportional" (today's proportions), "top-up" (towards equal counts), "by-cost" (one of
        those two, with more of the cheap rows) and "worst-first" (half for a segment that is clearly the worst).
    shown_better
        Whether the table showed that this plan beats the simple one that is usual for the objective.
    by_class
        Whether the segments are the classes.
    objective
        "overall", "balanced" or "worst".
    risk_today
        The objective for a model that is trained on the whole table.
    expected
        With `rows`. None if the budget or the table was too small to measure it.
    proportional
        With `proportional_rows` instead.
    advantage
        What `rows` take off the error that `proportional_rows` would leave. None where `expected` is.
    overall
        The risk over all rows, in today's proportions, with `rows`. It can rise while the objective falls. None if
        it is the objective.
    reweighted
        With no new rows, if the present ones get `weights` in the fit. None if that was not tried.
    reweighting_suffices
        Whether the weights clearly gain, and buy at least four fifths of what `rows` would.
    weights
        The weight of one row, by label.
    add
        The rows asked for.
    proportional_rows
        Those rows in today's proportions, by label.
    rows_today
        The rows in hand, by label.
    costs
        The price of one row, by label; None if none were given.
    cost
        The price of `rows`, which is at most that of `add` rows in today's proportions.
    notes
        Plain sentences on anything to distrust, after those of the curve.
    curve
        The learning curve in today's proportions, with its segments.
    """

    rows: dict[Any, int]
    strategy: Strategy
    shown_better: bool
    by_class: bool
    objective: str
    risk_today: float
    expected: Outlook | None
    proportional: Outlook
    advantage: Gain | None
    overall: Outlook | None
    reweighted: Outlook | None
    reweighting_suffices: bool
    weights: dict[Any, float] | None
    add: int
    proportional_rows: dict[Any, int]
    rows_today: dict[Any, int]
    costs: dict[Any, float] | None
    cost: float | None
    notes: tuple[str, ...]
    curve: Curve = unlisted()

    def name_of(self, label: Any) -> str:
        """A label as it reads after a number: 30 of 'north', or 30 of class 1."""
        return labelled(label, "class" if self.by_class else "segment")

    @property
    def by_need(self) -> list[Any]:
        """The labels, from the one that gets most rows."""
        return sorted(self.rows, key=lambda label: -self.rows[label])

    @property
    def buys_little(self) -> bool:
        """Whether the expected gain is too small to matter."""
        gain = self.expected.gain if self.expected else None
        return bool(gain and (gain.high < WORTHWHILE or (gain.share < _SLIGHT and not math.isnan(gain.high))))

    @property
    def harms_overall(self) -> bool:
        """Whether the risk over all rows is expected to rise by enough to matter."""
        return bool(self.overall and self.overall.gain.share <= -WORTHWHILE)

    def __repr__(self) -> str:
        wanted = (f"{self.rows[label]:,} of {self.name_of(label)}" for label in self.by_need if self.rows[label])
        lines = [f"Allocation({counted(sum(self.rows.values()), 'row')}, {self.objective!r}, {self.strategy!r})"]
        if self.reweighting_suffices:
            lines.append("Reweight first: that buys about as much as the new rows.")
        lines.append(f"Get {listed(wanted)}.")
        lines.append(f"Risk today: {number(self.risk_today)}")
        outcomes = {
            "With this plan": self.expected,
            "In today's proportions": self.proportional,
            "With weights alone": self.reweighted,
            "Overall risk with this plan": self.overall,
        }
        lines += [f"{name}: {outcome}" for name, outcome in outcomes.items() if outcome]
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])
