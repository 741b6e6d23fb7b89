"""What rows cost, and the whole numbers of them that a sum of money buys."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.segments import Segments
from samplewise.core.sizes import is_number
from samplewise.core.task import label_position
from samplewise.core.words import nearest
from samplewise.sources.columns import NO_LABEL

MOST_STRAY_ROWS = 9
"""So few rows put under two in a test set. Their risk is noise, and topping them up would take the largest share."""
_ROUNDING = 1e-12
_DEAREST = 1e100  # far inside what a float holds, so that sums of money neither overflow nor vanish
MOST_ROWS, _WIDEST_PRICES = 10**9, 1e6
"""With more rows, and prices further apart, a plan could ask for more rows than a float counts exactly."""


@dataclass(frozen=True, eq=False)
class Market:
    """Prices, mixes and rows have one entry for each of the user's own labels, pooled or not.

    Labels that are `set_aside` come along in today's proportions, but no plan asks for them.
    """

    segments: Segments
    prices: Floats
    add: int
    set_aside: tuple[Any, ...] = ()
    unscored: tuple[Any, ...] = ()
    """Those of them for which the loss is not defined."""
    shunned: tuple[Any, ...] = ()
    """Those of them whose rows hurt, which do not even come along."""

    def within(self, scored: Collection[Any]) -> "Market":
        """With every label set aside whose segment is not among these."""
        unscored = self._wanted_in(set(self.segments.labels) - set(scored))
        return replace(self, set_aside=(*self.set_aside, *unscored), unscored=unscored)

    def shunning(self, segments: Collection[Any]) -> "Market":
        """With these measured segments shunned, unless no other would be left."""
        shunned = self._wanted_in(segments)
        market = replace(self, set_aside=(*self.set_aside, *shunned), shunned=shunned)
        return market if market.wanted.any() else self

    def _wanted_in(self, segments: Collection[Any]) -> tuple[Any, ...]:
        places = zip(self.segments.original_labels, self.places, self.wanted, strict=True)
        return tuple(label for label, place, wanted in places if wanted and self.segments.labels[place] in segments)

    @cached_property
    def wanted(self) -> Array:
        aside = set(self.set_aside)
        return np.array([label not in aside for label in self.segments.original_labels])

    @cached_property
    def claims(self) -> Floats:
        """How many wanted labels each measured segment holds."""
        return np.bincount(self.places, self.wanted).astype(float)

    @cached_property
    def counts(self) -> Ints:
        """The rows in hand."""
        codes = self.segments.original_codes
        return np.bincount(codes[codes >= 0], minlength=len(self.prices))

    @cached_property
    def places(self) -> Ints:
        """The measured segment that each label belongs to."""
        segments = self.segments
        places = {label: place for place, label in enumerate(segments.labels)}
        return np.array([places.get(label, len(places) - 1) for label in segments.original_labels])

    def after(self, rows: Ints) -> Floats:
        """The counts of the measured segments, once these rows have joined the table."""
        return np.bincount(self.places, self.counts + rows).astype(float)

    @cached_property
    def proportional(self) -> Ints:
        """`add` rows in today's proportions."""
        return _whole(self.add * self.counts / self.counts.sum(), np.ones(len(self.prices)), self.add)

    @property
    def money(self) -> float:
        return float(self.proportional @ self.prices)

    def by_label(self, values: Array) -> dict[Any, Any]:
        return dict(zip(self.segments.original_labels, values.tolist(), strict=True))

    def towards(self, mix: Floats) -> Ints:
        """What the money buys to bring the table nearest to these proportions, given that no row is thrown away."""
        mix = np.maximum(mix, _ROUNDING)  # a label may be among the test rows alone
        order = np.argsort(self.counts / mix)
        order = order[self.wanted[order]]
        levels = (self.money + np.cumsum((self.prices * self.counts)[order])) / np.cumsum((self.prices * mix)[order])
        return _whole(np.maximum(levels.min() * mix - self.counts, 0) * self.wanted, self.prices, self.money)


def _whole(rows: Floats, prices: Floats, money: float) -> Ints:
    """Rounds down, and spends what is left on the largest remainders."""
    bought = np.floor(rows * (1 + _ROUNDING)).astype(np.int64)
    left = money * (1 + 2 * _ROUNDING) - bought @ prices
    for label in np.argsort(bought - rows, kind="stable"):
        if rows[label] > 0 and prices[label] <= left:
            bought[label] += 1
            left -= prices[label]
    return bought


def prices_of(labels: Sequence[Any], costs: Mapping[Any, float] | None) -> Floats:
    """A label that `costs` leaves out costs 1. Labels may be spelled as people type them."""
    if costs is not None and not hasattr(costs, "items"):
        raise ValueError(f"costs must give the price of one row by segment, such as {{{labels[0]!r}: 2.5}}.")
    prices = np.full(len(labels), np.nan)
    for label, price in () if costs is None else costs.items():
        position = _position(labels, label)
        if not is_number(price) or not 0 < float(price) < math.inf:
            raise ValueError(f"The cost of a row of {label!r} must be a positive number, not {price!r}.")
        if not np.isnan(prices[position]):
            raise ValueError(f"The segment {labels[position]!r} has two costs. Give it one.")
        prices[position] = price
    prices = np.nan_to_num(prices, nan=1.0)
    if not 1 / _DEAREST <= prices.min() <= prices.max() <= _DEAREST:
        raise ValueError(f"The costs must be from {1 / _DEAREST:g} to {_DEAREST:g}. Give them in another unit.")
    if prices.max() > _WIDEST_PRICES * prices.min():
        raise ValueError(f"The costs may differ by a factor of at most {_WIDEST_PRICES:,.0f}.")
    return prices


def labels_to_set_aside(segments: Segments, costs: Mapping[Any, float] | None) -> tuple[Any, ...]:
    """Nobody can order rows without a label. A stray label is taken for real if it has a price, or is the largest."""
    labels, rows = segments.original_labels, segments.original_rows
    named = np.array([label != NO_LABEL for label in labels])
    real = rows >= min(MOST_STRAY_ROWS + 1, rows[named].max())
    for label, _ in () if costs is None else costs.items():
        real[_position(labels, label)] = True
    return tuple(labels[i] for i in np.flatnonzero(~(named & real)))


def _position(labels: Sequence[Any], label: Any) -> int:
    known = np.fromiter(labels, object, len(labels))
    position = list(labels).index(label) if label in labels else label_position(known, label)
    if position is None:
        raise ValueError(f"There is no segment {label!r} to price. {nearest(str(label), list(map(str, labels)))}")
    return position
