"""The accounts of one step of the periodic curve."""

from dataclasses import dataclass

import numpy as np
from flint import arb, ctx

from samplewise.core.result import Result
from samplewise.core.words import number
from samplewise.exact.effort import MOST_SECONDS
from samplewise.exact.problem import Problem, check_size
from samplewise.exact.rules.absolute import TwoSlopes
from samplewise.exact.walk import SECONDS_PER_STEP, largest_count
from samplewise.learners.least_absolute import LeastAbsolute
from samplewise.sources.discrete import Discrete


@dataclass(frozen=True, repr=False)
class Ledger(Result):
    """How the chance of the steep slope moves from `size` − 1 to `size`: after = before − lost + added.

    A count is the number of training rows that are the point with the lesser slope. Low counts give the
    steep slope.

    Attributes
    ----------
    size
        The size that the step arrives at.
    slopes
        The lesser slope and the steep one.
    risks
        Their risks under absolute loss.
    before
        The chance of the steep slope at `size` − 1.
    after
        Its chance at `size`.
    lost
        What the counts that already gave the steep slope lose.
    new_count
        The count that gives the steep slope for the first time at `size`, or None.
    added
        Its probability, or 0. Of this, `lost` is exactly the share `new_count` / `size`.
    risk_change
        The step of the risk.
    """

    size: int
    slopes: tuple[float, float]
    risks: tuple[float, float]
    before: float
    after: float
    lost: float
    new_count: int | None
    added: float
    risk_change: float

    def __repr__(self) -> str:
        joins = "no count joins" if self.new_count is None else f"count {self.new_count:,} joins"
        return (
            f"Ledger(size {self.size - 1:,} to {self.size:,}, chance of slope {self.slopes[1]:g})\n"
            f"  before  {number(self.before, 4)}\n"
            f"  lost    {number(self.lost, 4)}  by the old counts\n"
            f"  added   {number(self.added, 4)}  {joins}\n"
            f"  after   {number(self.after, 4)}  the risk changes by {number(self.risk_change)}"
        )


def step_ledger(discrete: Discrete, *, size: int) -> Ledger:
    """Why the curve of `LeastAbsolute` on two points moves as it does from `size` − 1 to `size`.

    Parameters
    ----------
    discrete
        Two points with one feature, x ≠ 0 and different slopes y/x.
    size
        The size that the step arrives at, 2 or more.

    Returns
    -------
    Ledger
        What the step to this size loses and adds.

    Examples
    --------
    >>> import samplewise as sw
    >>> sw.step_ledger(sw.Discrete([1, "1/10"], [1, 1], [0.1, 0.9]), size=12)
    Ledger(size 11 to 12, chance of slope 10)
      before  0.3138
      lost    0.03138  by the old counts
      added   0.3766  count 1 joins
      after   0.6590  the risk changes by 0.0311
    """
    n, largest = int(check_size(size)[0]), int(MOST_SECONDS / SECONDS_PER_STEP)
    if not 2 <= n <= largest:
        raise ValueError(f"size is where the step arrives, and must be from 2 to {largest:,}, not {n:,}.")
    rule = TwoSlopes(Problem(LeastAbsolute(), discrete, "absolute"), np.array([n - 1, n]))
    if not TwoSlopes.suits(rule):
        raise ValueError(
            "A ledger needs exactly two points, with x ≠ 0 and different slopes y/x. For any other "
            "distribution, compare solutions(...) at the two sizes."
        )
    old, new = largest_count(rule.threshold, n - 1), largest_count(rule.threshold, n)
    with ctx.workprec(128):
        p = arb(rule.problem.exact_p[rule.order[0]])

        def probability(count: int, rows: int) -> arb:
            return arb.bin_uiui(rows, count) * p**count * (1 - p) ** (rows - count)

        # The sets at the largest old count leave the old counts when the next row is that point again.
        lost = p * probability(old, n - 1)
        added = probability(new, n) if new > old else arb(0)
        risk_change = (added - lost) * (rule.exact_risks[1] - rule.exact_risks[0])
    before, after = rule.walk.probabilities[:, 1].tolist()
    return Ledger(
        size=n,
        slopes=(float(rule.slopes[0]), float(rule.slopes[1])),
        risks=(float(rule.exact_risks[0]), float(rule.exact_risks[1])),
        before=before,
        after=after,
        lost=float(lost),
        new_count=new if new > old else None,
        added=float(added),
        risk_change=float(risk_change),
    )
