"""Intervals, the split and the noise floor against known truth. benchmarks/ has the same at a larger scale."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.dummy import DummyRegressor
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from support.models import Mean, class_rows, linear_rows

import samplewise as sw
from samplewise.measure import run

TABLES = 150


def plain(seed):
    sizes = np.array([15, 60, 160])
    return (sw.LeastSquares(fit_intercept=False), sw.Table(*linear_rows(200, 4, seed)), sizes, 1 + 4 / (sizes - 5))


def grouped(seed):
    rng, groups, sizes = np.random.default_rng(seed), np.arange(300) // 5, np.array([20, 100, 240])
    y = rng.normal(size=60)[groups] + rng.normal(size=300)
    return Mean(), sw.Table(np.zeros((300, 1)), y, groups=groups), sizes, 2 + 6 / sizes


def unequal_groups(seed):
    """A third of the groups have ten times the rows, and larger errors."""
    rng = np.random.default_rng(seed)
    large = rng.random(90) < 1 / 3
    groups = np.repeat(np.arange(90), np.where(large, 20, 2))
    y = rng.normal(size=len(groups)) * np.where(large, 2, 1)[groups]
    table = sw.Table(np.zeros((len(y), 1)), y, groups=groups)
    return DummyRegressor(strategy="constant", constant=0), table, np.array([100]), (20 * 4 + 2 * 2) / 24


def noisy_labels(seed):
    rng = np.random.default_rng(seed)
    table = sw.Table(rng.normal(size=(200, 2)), rng.random(200) < 0.3)
    return KNeighborsClassifier(1), table, np.array([30, 80, 160]), np.full(3, 2 * 0.3 * 0.7)


@pytest.mark.parametrize("setting", [plain, grouped, unequal_groups, noisy_labels])
def test_the_interval_covers_the_truth_and_is_not_wasteful(setting):
    curves = []
    for seed in range(TABLES):
        model, table, sizes, truth = setting(seed)
        curves.append(sw.learning_curve(model, table, sizes=sizes, repeats=12, random_state=seed))
    risk, low, high = (np.array([getattr(curve, name) for curve in curves]) for name in ("risk", "low", "high"))
    assert ((low <= truth) & (truth <= high)).mean() >= 0.91
    assert ((high - low).mean(axis=0) / (2 * 1.96 * risk.std(axis=0))).max() <= 1.6


@pytest.mark.parametrize("repeats", [4, 6])
def test_few_repeats_cover_a_size_at_which_the_training_set_is_all_the_luck(repeats):
    model, sizes = sw.LeastSquares(fit_intercept=False), np.array([25, 50])
    curves = [
        sw.learning_curve(model, *linear_rows(3000, 4, seed), sizes=sizes, repeats=repeats, random_state=seed)
        for seed in range(300)
    ]
    risk, low, high = (np.array([getattr(curve, name) for curve in curves]) for name in ("risk", "low", "high"))
    truth = 1 + 4 / (sizes - 5)
    assert ((low <= truth) & (truth <= high)).mean(axis=0).min() >= 0.91
    assert (np.median(high - low, axis=0) / (2 * 1.96 * risk.std(axis=0))).max() <= 1.6


def test_the_variance_is_unbiased_and_its_bracket_holds():
    model, sizes = sw.LeastSquares(fit_intercept=False), np.array([40, 80, 120, 160])
    curves = [sw.learning_curve(model, *linear_rows(200, 5, seed), sizes=sizes, repeats=10) for seed in range(60)]
    variance, low, high = (
        np.mean([getattr(curve, name) for curve in curves], axis=0)
        for name in ("variance", "variance_low", "variance_high")
    )
    truth = 5 / (sizes - 6)
    np.testing.assert_allclose(variance[:2], truth[:2], rtol=0.1)
    assert np.isnan(variance[2:]).all()
    assert low[2] < 0.5 * truth[2] and high[2] == pytest.approx(truth[2], rel=0.15)
    assert low[3] < truth[3] < high[3]


@given(st.integers(0, 1000), st.sampled_from(["zero-one", "brier", "log", "auc"]), st.integers(2, 7))
def test_the_columns_of_a_curve_are_consistent(seed, loss, repeats):
    curve = sw.learning_curve(
        KNeighborsClassifier(3), *class_rows(60, seed=seed), sizes=[6, 24, 40], repeats=repeats, loss=loss
    )
    assert ((curve.low >= 0) & (curve.low <= curve.risk) & (curve.risk <= curve.high)).all()
    assert len(curve.evidence.repeat_risks) == repeats
    if loss in ("log", "auc"):
        assert curve.variance is None
    else:
        np.testing.assert_allclose((curve.variance + curve.bias_plus_noise)[:2], curve.risk[:2])
        assert (curve.variance_low <= curve.variance_high).all() and (curve.variance_high <= curve.risk).all()


def test_no_error_seen_still_leaves_room_for_one():
    X, y = np.repeat([[0.0], [9.0]], 50, axis=0), np.repeat([0, 1], 50)
    curve = sw.learning_curve(KNeighborsClassifier(1), X, y, sizes=[40])
    assert curve.risk[0] == 0 and curve.high[0] == pytest.approx(0.036, abs=0.001)


def test_heavy_tails_are_flagged_at_the_peak_alone():
    curve = sw.learning_curve(sw.LeastSquares(), *linear_rows(300, 20), sizes=[5, 21, 100])
    assert curve.heavy_tail.tolist() == [False, True, False] and curve.median[1] < curve.risk[1] / 2


def test_cutting_sizes_into_blocks_changes_nothing(monkeypatch):
    def measured():
        return (
            sw.learning_curve(Mean(), *linear_rows(100), sizes=range(1, 81), repeats=4)
            .to_frame()
            .drop(columns="fit_time")
        )

    whole = measured()
    monkeypatch.setattr(run, "_CELLS_PER_BLOCK", 300)
    np.testing.assert_allclose(measured().astype(float), whole.astype(float), rtol=1e-12)


@pytest.mark.parametrize(("repeating", "method"), [(True, "repeat"), (False, "neighbours")])
def test_the_noise_floor_is_near_the_true_noise(repeating, method):
    rng = np.random.default_rng(0)
    X = rng.integers(8, size=(3000, 2)) if repeating else rng.uniform(0, 7, size=(3000, 2))
    y = 3 * np.sin(X[:, 0]) + X[:, 1] + rng.normal(scale=0.5, size=3000)
    floor = sw.learning_curve(Mean(), X, y, sizes=[10], repeats=2).noise_floor
    assert floor.value == pytest.approx(0.25, rel=0.12) and method in floor.method


def test_there_is_no_noise_floor_where_no_rows_are_near():
    assert sw.learning_curve(KNeighborsRegressor(), *linear_rows(500, 30), sizes=[10], repeats=2).noise_floor is None
