"""What new rows cost and return, and how many to buy."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from samplewise.core.arrays import Floats, Ints
from samplewise.insight.advice.prospect import Prospect
from samplewise.insight.gain import Outlook

REACH = 25
"""Forecasts were checked up to so many times today's rows, so no larger purchase is proposed."""
LIKELY = 0.8
_LADDER = (0.5, 1, 3, 9)
"""New rows, as multiples of today's."""
_SMALLEST_BATCH = 0.02
"""Of today's rows. What fewer would buy could never be seen."""
_CLOSE_CALL = (0.25, 0.75)
_SLIM_RETURN = 0.1  # of the cost; far less than the forecast's own error
_FIRST_BATCH = (0.5, 1)
"""Of today's rows. Fewer than half as many again do not show how the curve goes on."""


def is_price(value: Any) -> bool:
    return isinstance(value, Real) and 0 < float(value) < math.inf


@dataclass(frozen=True)
class Prices:
    cost_per_row: float | None = None
    value_per_point: float | None = None

    def __post_init__(self) -> None:
        for name, price in vars(self).items():
            if price is not None and not is_price(price):
                raise ValueError(f"The {name.replace('_', ' ')} must be a positive number, not {price!r}.")
        if self.value_per_point and not self.cost_per_row:
            raise ValueError("The value of a point needs the cost per row too (--cost-per-row), to be set against.")


@dataclass(frozen=True)
class Offer:
    """One step of the ladder of budgets. What needs a price that was not given is None.

    Attributes
    ----------
    rows, cost
        New rows, and their price.
    later
        The best model's risk with them, and the gain.
    net
        Their expected worth less their cost.
    chance
        The probability that they are worth their price.
    break_even
        The value of a point at which they just pay; infinite if no gain is expected.
    """

    rows: int
    cost: float | None
    later: Outlook
    net: float | None
    chance: float | None
    break_even: float | None


@dataclass(frozen=True, kw_only=True)
class Purchase:
    """The new rows that the advice is about, in money. What needs a price or a goal that was not given is None.

    A point is 0.01 of a rate or a score such as the AUC, and one unit of the target for RMSE and MAE.

    Attributes
    ----------
    cost_per_row, value_per_point
        As given.
    rows, cost, net, chance, break_even
        As in `Offer`, for the new rows behind `advice.size`.
    best_rows
        The number of new rows with the highest expected net; 0 if none pays.
    first_batch
        Where the purchase is a close call, a smaller one to buy first and judge by.
    ladder
        A few budgets, from the smallest.
    goal_rows, goal_cost
        The new rows that reach the goal with an even chance, and their price: 0 if it is met, infinite if no rows do.
    goal_low, goal_high
        The same with a chance of 5% and of 95%.
    goal_likely_rows
        The same with a chance of 80%.
    goal_best_chance
        The chance of reaching the goal with 25 times today's rows, the most that is proposed.
    """

    cost_per_row: float | None
    value_per_point: float | None
    rows: int
    cost: float | None
    net: float | None
    chance: float | None
    break_even: float | None
    best_rows: int | None
    first_batch: int | None
    ladder: list[Offer]
    goal_rows: float | None = None
    goal_cost: float | None = None
    goal_low: float | None = None
    goal_high: float | None = None
    goal_likely_rows: float | None = None
    goal_best_chance: float | None = None

    @property
    def barely_pays(self) -> bool:
        return self.net is not None and 0 < self.net < _SLIM_RETURN * (self.cost or 0)


def purchase(prospect: Prospect, rows: int, prices: Prices, goal: float | None, *, rows_help: bool) -> Purchase:
    """Without `rows_help`, something other than their price speaks against rows, and none are proposed."""
    offer, best = offer_of(prospect, rows, prices), None
    if prices.value_per_point:
        best = best_rows(prospect, prices, rows) if rows_help else 0
    steps = [_round(prospect.today * share) for share in _LADDER]
    marked = [count for count in (rows, best) if count]
    ladder = sorted({*marked, *(step for step in steps if all(abs(math.log(step / count)) > 0.3 for count in marked))})
    return Purchase(
        **vars(prices),
        **{name: value for name, value in vars(offer).items() if name != "later"},
        best_rows=best,
        first_batch=_first_batch(prospect.today, offer) if rows_help else None,
        ladder=[offer_of(prospect, count, prices) for count in ladder] if np.isfinite(prospect.falls).all() else [],
        **({} if goal is None else _for_goal(prospect, goal, prices)),
    )


def offer_of(prospect: Prospect, rows: int, prices: Prices) -> Offer:
    later, saved = prospect.outlook(prospect.today + rows), prospect.points_saved(np.array([prospect.today + rows]))[0]
    if not prices.cost_per_row or np.isnan(saved).any():
        return Offer(rows, prices.cost_per_row and rows * prices.cost_per_row, later, None, None, None)
    cost = rows * prices.cost_per_row
    break_even = cost / float(saved.mean()) if saved.mean() > 0 else math.inf
    if not prices.value_per_point:
        return Offer(rows, cost, later, None, None, break_even)
    nets = prices.value_per_point * saved - cost
    return Offer(rows, cost, later, float(nets.mean()), float(np.mean(nets > 0)), break_even)


def best_rows(prospect: Prospect, prices: Prices, also: int | None = None) -> int:
    assert prices.cost_per_row and prices.value_per_point
    counts = np.union1d(_candidates(prospect.today), [also] if also else []).astype(np.int64)
    nets = (
        prices.value_per_point * prospect.points_saved(prospect.today + counts).mean(axis=1)
        - prices.cost_per_row * counts
    )
    return int(counts[nets.argmax()]) if nets.max() > 0 else 0


def _candidates(today: int) -> Ints:
    return np.unique([_round(rows) for rows in np.geomspace(_SMALLEST_BATCH * today, (REACH - 1) * today, 150)])


def _round(rows: float) -> int:
    """To two digits, as one would order them."""
    return max(int(float(f"{rows:.2g}")), 1)


def _first_batch(today: int, offer: Offer) -> int | None:
    is_close = offer.chance is not None and _CLOSE_CALL[0] < offer.chance < _CLOSE_CALL[1]
    rows = min(offer.rows / 3, _FIRST_BATCH[1] * today)
    return _round(rows) if is_close and rows >= _FIRST_BATCH[0] * today else None


def _for_goal(prospect: Prospect, goal: float, prices: Prices) -> dict[str, Any]:
    counts = np.append(0, _candidates(prospect.today))
    chances: Floats = prospect.chance_of(goal, prospect.today + counts)
    if np.isnan(chances).any():
        return {}
    low, rows, likely, high = (
        float(counts[np.argmax(chances >= least)]) if chances.max() >= least else math.inf
        for least in (0.05, 0.5, LIKELY, 0.95)
    )
    return {
        "goal_rows": rows,
        "goal_cost": prices.cost_per_row and rows * prices.cost_per_row,
        "goal_low": low,
        "goal_high": high,
        "goal_likely_rows": likely,
        "goal_best_chance": float(chances[-1]),
    }
