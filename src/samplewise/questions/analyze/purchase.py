"""What the advised rows would cost, and with `time`, how much history is worth keeping."""

import math
from dataclasses import dataclass

from samplewise.core.curve import Curve
from samplewise.insight.advice import Advice, best_history
from samplewise.sources.base import Source


@dataclass(frozen=True)
class Purchase:
    """The rows that the advice is about, and those that a goal takes with the best model. Costs need `cost_per_row`.

    Attributes
    ----------
    rows, cost
        The new rows behind `advice.size`, and their price.
    goal_rows, goal_low, goal_high
        The new rows that reach the goal, with a 90% interval: 0 if it is met, infinite if it is out of reach.
    goal_cost
        The price of `goal_rows`.
    """

    cost_per_row: float | None
    rows: int
    cost: float | None
    goal_rows: float | None = None
    goal_low: float | None = None
    goal_high: float | None = None
    goal_cost: float | None = None


@dataclass(frozen=True)
class Window:
    """With `time`: the number of newest rows on which the advised model did best.

    Attributes
    ----------
    since
        The time of the oldest of them, counting back from the table's last row.
    older_rows_hurt
        Whether all the rows are shown to be worse.
    """

    rows: int
    since: str | float | None
    older_rows_hurt: bool


def purchase(advice: Advice, goal: float | None, cost_per_row: float | None) -> Purchase:
    def price(rows: float) -> float | None:
        return None if cost_per_row is None else math.inf if math.isinf(rows) else rows * cost_per_row

    rows = advice.size - advice.size_today
    if goal is None:
        return Purchase(cost_per_row, rows, price(rows))
    needed, low, high = (max(size - advice.size_today, 0) for size in advice.rows_for(goal))
    return Purchase(cost_per_row, rows, price(rows), needed, low, high, price(needed))


def best_window(curve: Curve, source: Source) -> Window:
    rows, older_rows_hurt = best_history(curve)
    return Window(rows, source.time_of_newest(rows), older_rows_hurt)
