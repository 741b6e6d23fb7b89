import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR
from support.models import ClassSpy, Mean, Spy, linear_rows, numbered, watched

import samplewise as sw
from samplewise.measure import defaults


@given(st.integers(10, 80), st.integers(0, 1000))
def test_subsets_are_nested_and_a_pair_is_disjoint_up_to_half_the_pool(rows, seed):
    table = sw.Table(numbered(rows), np.zeros(rows))
    sizes = [2, table.pool // 2, table.pool]
    sw.learning_curve(watched(), table, sizes=sizes, repeats=2, random_state=seed)
    by_size = sorted(Spy.splits(), key=lambda split: len(split[0]))
    (small, test), _, (half, _), (other_half, other_test), (whole, _), _ = by_size
    assert set(small) < set(half) < set(whole) and not set(half) & set(other_half)
    assert sorted([*whole, *test]) == list(range(rows)) and set(test) == set(other_test)


@given(st.lists(st.integers(0, 3), min_size=30, max_size=60), st.integers(0, 1000))
def test_swapping_keeps_subsets_nested_and_complete(labels, seed):
    y = np.array([0, 0, 1, 1, *labels])
    sw.learning_curve(
        watched(ClassSpy), numbered(len(y)), y, sizes=[4, 9, 1.0], repeats=1, loss="zero-one", random_state=seed
    )
    small, medium, whole = (train for train, _ in ClassSpy.splits())
    assert set(small) < set(medium) < set(whole) and set(y[small]) == set(y[whole])


def test_stratified_subsets_keep_the_class_shares():
    table = sw.Table(numbered(200), np.arange(200) < 40, stratify=True)
    sw.learning_curve(watched(ClassSpy), table, sizes=[10, 50], repeats=10)
    assert all(abs(fit["y"].sum() - len(fit["y"]) / 5) <= 1 for fit in ClassSpy.fits)


def test_with_time_and_groups_no_group_is_on_both_sides():
    time = np.arange(300)
    sw.learning_curve(watched(), sw.Table(numbered(300), np.zeros(300), time=time, groups=time // 7), repeats=5)
    assert all(train.max() // 7 < test.min() // 7 for train, test in Spy.splits())


def test_dates_numbers_and_iso_text_give_the_same_order():
    X, y = linear_rows(100)
    days = np.random.default_rng(0).permutation(100)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")
    risks = [sw.learning_curve(Mean(), sw.Table(X, y, time=t)).risk for t in (days, dates, list(dates.astype(str)))]
    np.testing.assert_array_equal(risks[1:], [risks[0]] * 2)


def test_an_own_test_set_leaves_all_rows_to_the_pool():
    table = sw.Table(numbered(30), np.zeros(30), test=(numbered(5) + 100, np.ones(5)))
    assert sw.learning_curve(watched(), table, repeats=2).sizes[-1] == 30
    assert all(set(test) == set(range(100, 105)) for _, test in Spy.splits())


def test_the_default_grid_starts_where_the_model_works():
    curve = sw.learning_curve(KNeighborsRegressor(7), *linear_rows(100), repeats=2)
    assert (curve.sizes[0], curve.sizes[-1]) == (7, 80) and 40 in curve.sizes and np.isfinite(curve.risk).all()


def test_the_default_grid_starts_where_scaling_is_stable():
    X = np.random.default_rng(0).normal(size=(40, 2))
    models = (sw.LeastSquares(), sw.named_model("least-squares", classify=False))
    assert [sw.learning_curve(model, X, X[:, 0], repeats=2).sizes[0] for model in models] == [2, 4]


def test_the_default_grid_of_a_kernel_model_stops_early_and_says_so(monkeypatch):
    monkeypatch.setattr(defaults, "KERNEL_ROWS", 50)
    curve = sw.learning_curve(SVR(), *linear_rows(100), repeats=2)
    assert curve.sizes[-1] == 50 and "50 of 80 rows" in curve.notes[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": np.zeros(49)}, "49 values but X has 50 rows"),
        ({"y": np.zeros((50, 2))}, "one column"),
        ({"y": [np.inf] * 50}, "infinite"),
        ({"weights": -np.ones(50)}, "at least 0"),
        ({"groups": [1] * 50}, "Too few groups"),
        ({"groups": [None, *range(49)]}, "groups is missing"),
        ({"time": ["01/02/2024"] * 50}, "ambiguous"),
        ({"time": np.zeros(50)}, "one value"),
        ({"test_size": 1.5}, "test_size"),
        ({"test": (np.zeros((5, 2)), np.zeros(5))}, "2 columns but X has 3"),
        ({"stratify": True, "time": range(50)}, "cannot be combined"),
    ],
)
def test_a_bad_table_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        sw.Table(**{"X": np.zeros((50, 3)), "y": np.zeros(50)} | options)
