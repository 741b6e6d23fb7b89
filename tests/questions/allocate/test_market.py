"""Whole numbers of rows for a sum of money."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samplewise.core.segments import Segments
from samplewise.questions.allocate.market import Market, prices_of

COUNTS = st.lists(st.integers(1, 300), min_size=1, max_size=7).map(lambda counts: np.array([50, *counts]))


def market(counts, add, prices=None):
    segments = Segments.pooling(list(range(len(counts))), np.repeat(range(len(counts)), counts), None, None)
    return Market(segments, np.ones(len(counts)) if prices is None else np.array(prices, dtype=float), add)


@given(COUNTS, st.integers(1, 900))
def test_topping_up_is_giving_each_row_to_the_smallest_segment(counts, add):
    expected = counts.copy()
    for _ in range(add):
        expected[expected.argmin()] += 1
    rows = market(counts, add).towards(np.ones(len(counts)))
    assert sorted(counts + rows) == sorted(expected)
    assert rows.min() >= 0


@given(COUNTS, st.integers(1, 10**9))
def test_proportional_rows_add_up_whatever_they_cost(counts, add):
    rows = market(counts, add, np.arange(len(counts)) + 0.3).proportional
    assert rows.sum() == add
    assert np.abs(rows - add * counts / counts.sum()).max() < 1


@given(COUNTS, st.integers(1, 5000), st.integers(0, 99))
def test_a_plan_spends_the_money_to_within_one_row(counts, add, seed):
    prices, mix = np.random.default_rng(seed).lognormal(size=(2, len(counts)))
    offer = market(counts, add, prices)
    assert -1e-6 <= offer.money - offer.towards(mix) @ prices < prices.max()


def test_pooled_labels_keep_their_own_counts():
    offer = market([100, 3, 80, 5], 10)
    assert offer.counts.tolist() == [100, 3, 80, 5]
    assert offer.after(np.array([1, 2, 3, 4])).tolist() == [101, 83, 14]


def test_prices_find_labels_as_people_type_them():
    assert prices_of([0, 1, 2], {"1": 2.5, 2: 4}).tolist() == [1, 2.5, 4]


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        ([1, 2], "by segment"),
        ({"nort": 2}, "Did you mean 'north'"),
        *[({"north": price}, "positive number") for price in (0, -1, np.nan, np.inf, "2", True, None)],
        ({"north": 1e9}, "differ by a factor"),
        *[({"north": price, "south": price}, "another unit") for price in (1e308, 1e-320)],
    ],
)
def test_bad_costs_are_named(costs, message):
    with pytest.raises(ValueError, match=message):
        prices_of(["north", "south"], costs)


def test_a_label_cannot_be_priced_in_two_spellings():
    with pytest.raises(ValueError, match="two costs"):
        prices_of([0, 1], {1: 2, "1": 3})
