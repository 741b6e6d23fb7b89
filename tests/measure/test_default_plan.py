"""The default draws, sizes and repeats."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

import samplewise as sw
from samplewise.core.sizes import filled_in, halvings
from samplewise.core.uncertainty import estimate
from samplewise.measure import twins
from samplewise.measure.options import Options
from samplewise.measure.prepare import prepare


def rows(count, features=3, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, features))
    return X, X[:, 0] + rng.normal(size=count)


def plan(model, table, sizes=None, **options):
    return prepare([model], table, sizes, [None], Options(**options))


@pytest.mark.parametrize("design", [{}, {"groups": np.arange(100) // 4}, {"stratify": True}], ids=str)
def test_ten_repeats_test_every_row_once_and_the_next_ten_deal_them_anew(design):
    table = sw.Table(rows(100)[0], np.arange(100) % 4 == 0, **design)
    request = plan(sw.named_model("tree", classify=True), table, [80], repeats=20).request
    draws = [table.draw(request, number) for number in range(10)]
    for cycle in (draws[:5], draws[5:]):
        assert sorted(np.concatenate([draw.test.index for draw in cycle])) == list(range(100))
    assert len({frozenset(draw.test.index) for draw in draws}) == 10
    for draw in draws:
        assert sorted([*draw.test.index, *draw.trainings[0].rows.index]) == list(range(100))
        if "groups" in design:
            assert not set(draw.test.index // 4) & set(draw.trainings[0].rows.index // 4)
        if "stratify" in design:
            assert draw.test.y.sum() == draw.trainings[0].rows.y[:20].sum() == 5


def test_the_draws_of_a_cycle_shuffle_their_pools_apart():
    table = sw.Table(*rows(1000))
    request = plan(Ridge(), table, [100]).request
    starts = [set(table.draw(request, number).trainings[0].rows.index) for number in range(5)]
    assert max(len(starts[i] & starts[j]) for i in range(5) for j in range(i)) < 25  # 10 by chance


def test_the_test_rows_noise_is_counted_about_once():
    """A constant's risk is a mean over rows, whose standard error is known."""
    ratios = []
    for seed in range(20):
        X, y = rows(300, seed=seed)
        curve = sw.learning_curve(DummyRegressor(strategy="constant", constant=0), X, y, sizes=[9], repeats=10)
        assert curve.risk[0] == pytest.approx(np.mean(y**2))
        ratios.append(estimate(curve.evidence).error[0] ** 2 / (np.var(y**2) / 300))
    assert 1 < np.mean(ratios) < 1.65  # counted twice, it would be 2


def test_the_shared_variance_is_saved(tmp_path):
    curve = sw.learning_curve(Ridge(), *rows(60), sizes=[9], repeats=10)
    curve.save(tmp_path / "curve.json")
    assert sw.load(tmp_path / "curve.json").evidence.shared_row_variance == curve.evidence.shared_row_variance > 0


def test_a_slow_model_gets_the_halvings_which_other_models_have_too():
    table = sw.Table(*rows(3000, features=20))
    slow, refitted, quick = (
        plan(model, table).request for model in (RandomForestRegressor(2), DecisionTreeRegressor(), Ridge())
    )
    assert (slow.sizes.tolist(), slow.repeats) == ([2, 4, 18, 75, 150, 300, 600, 1200, 2400], 10)
    assert {*slow.sizes, 20} <= set(refitted.sizes) and {*slow.sizes, 21} <= set(quick.sizes)


@pytest.mark.parametrize(("count", "repeats"), [(3_000, 10), (8_000, 6), (8_001, 4)])
def test_a_slow_model_gets_fewer_repeats_on_a_large_table(count, repeats):
    assert plan(RandomForestRegressor(2), sw.Table(*rows(count)), [9], fast=False).request.repeats == repeats


@given(st.integers(1, 100), st.integers(0, 10**7), st.integers(1, 20))
def test_a_grid_spans_its_range_with_the_points_asked_for(smallest, span, points):
    largest = smallest + span
    marks = halvings(smallest, largest)
    grid = filled_in(marks, points, largest)
    assert (grid[0], grid[-1]) == (smallest, largest) and (np.diff(grid) > 0).all() and set(marks) <= set(grid)
    assert len(grid) == max(len(marks), min(points, span + 1))


@pytest.mark.parametrize("sizes", [[48], [10, 24, 48]])
def test_a_pair_shares_its_fit_on_the_whole_pool(sizes, monkeypatch):
    fitted, fit = [], SVR.fit
    monkeypatch.setattr(SVR, "fit", lambda model, X, y: fitted.append(len(y)) or fit(model, X, y))
    once = sw.learning_curve(SVR(tol=1e-9), *rows(60), sizes=sizes, repeats=4)
    assert fitted.count(48) == 2
    monkeypatch.setattr(twins, "end_alike", lambda jobs: False)
    twice = sw.learning_curve(SVR(tol=1e-9), *rows(60), sizes=sizes, repeats=4)
    assert fitted.count(48) == 2 + 4
    for column in ("risk", "train_risk", "high"):
        np.testing.assert_allclose(getattr(once, column), getattr(twice, column), rtol=1e-5)


@pytest.mark.parametrize(
    ("model", "size", "rotate", "shared"),
    [
        (HistGradientBoostingRegressor(early_stopping=False), 48, True, True),
        (HistGradientBoostingRegressor(early_stopping=False, max_features=0.5), 48, True, False),
        (HistGradientBoostingRegressor(early_stopping=True), 48, True, False),
        (RandomForestRegressor(), 48, True, False),
        (make_pipeline(Nystroem(n_components=5), SVR()), 48, True, False),
        (SVR(), 47, True, False),
        (SVR(), 48, False, False),
    ],
)
def test_only_the_same_fit_is_shared(model, size, rotate, shared):
    run = plan(model, sw.Table(*rows(60)), [size], fast=False)
    run = replace(run, request=replace(run.request, rotate=rotate))
    assert run._shares_last_fit(run.jobs(run.source.draw(run.request, 0), 0)) == shared


@pytest.mark.parametrize(("classes", "apart"), [(2, False), (200, True)])
def test_with_many_classes_each_fit_shows_the_pace(classes, apart):
    table = sw.Table(rows(1000, features=5)[0], np.arange(1000) % classes)
    run = plan(sw.named_model("tree", classify=True), table, [400, 500, 600])
    assert len(run.jobs(table.draw(run.request, 0), 0)[0].blocks) == (3 if apart else 1)
