"""Forecasts against continuations that are known."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from support.forecasts import SIZES, clean, law, says

import samplewise as sw

GRIDS = {
    "doubling": SIZES,
    "four points": np.array([50, 160, 500, 1600]),
    "linear": np.linspace(160, 1600, 5).round(),
    "uneven": np.array([30, 33, 400, 410, 420, 900, 1600]),
    "every size": np.arange(10, 1601),
}
LOSSES = pytest.mark.parametrize("loss", ["zero-one", "squared"])


@LOSSES
@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("shape", [{}, {"floor": 0.0, "rate": 0.3}, {"floor": 0.02, "rate": 0.8}])
def test_a_power_law_is_continued_on_any_grid(loss, grid, shape):
    at = [6400, 25600]
    ahead, truth = sw.forecast(clean(GRIDS[grid], loss, **shape), at), law(at, **shape)
    assert (np.abs(ahead.risk - truth) < 0.3 * (law(1600, **shape) - truth)).all()
    assert ((ahead.low < truth) & (truth < ahead.high)).all()


@LOSSES
def test_a_falling_curve_keeps_falling_smoothly(loss):
    ahead = sw.forecast(clean(loss=loss), np.geomspace(1600, 1600 * 256, 65))
    steps = np.diff(ahead.risk)
    assert (steps < 0).all()
    assert np.abs(np.diff(steps)).max() < 0.2 * np.abs(steps).max()
    assert not says(ahead, "curve")


@LOSSES
def test_a_flat_curve_stays_flat(loss):
    curve = sw.Curve.from_points(SIZES, np.full(7, 0.3), loss=loss)
    assert sw.forecast(curve, 25600).risk[0] == pytest.approx(0.3, rel=0.01)


@LOSSES
def test_a_dense_noisy_grid_is_averaged_not_followed(loss):
    sizes = np.arange(10, 801, 2)
    misses = []
    for seed in range(10):
        noisy = law(sizes) * np.random.default_rng(seed).normal(1, 0.03, len(sizes))
        noisy[-1] = law(800) * 1.06
        misses.append(sw.forecast(sw.Curve.from_points(sizes, noisy, loss=loss), 3200).risk[0] - law(3200))
    assert np.abs(misses).mean() < 0.3 * (law(800) - law(3200))


@LOSSES
def test_points_before_a_peak_have_no_say(loss):
    descent = clean(loss=loss)
    for before in ([0.3, 0.25, 0.35], [0.12, 0.2, 0.45]):
        peaked = sw.Curve.from_points([3, 6, 12, *SIZES], [*before, *descent.risk], loss=loss)
        ahead, alone = sw.forecast(peaked, 6400), sw.forecast(descent, 6400)
        assert (ahead.risk, ahead.low, ahead.high) == (alone.risk, alone.low, alone.high)
        assert says(ahead, "peak at 25 rows")


def test_least_squares_after_its_peak_meets_the_closed_form():
    features, noise = 20, 0.25
    truth = noise * (1 + features / (600 - features - 1))
    covered = []
    for seed in range(8):
        curve = sw.learning_curve(
            sw.LeastSquares(fit_intercept=False),
            sw.gaussian_linear(features),
            sizes=range(2, 151, 2),
            repeats=20,
            random_state=seed,
        )
        ahead = sw.forecast(curve, 600)
        assert says(ahead, "peak")
        assert abs(ahead.risk[0] - truth) < 0.5 * (curve.risk[-1] - truth)
        covered.append(ahead.low[0] < truth < ahead.high[0])
    assert sum(covered) >= 7


def test_a_measured_error_rate_heads_for_the_bayes_rate():
    sizes, bayes_rate = [20, 28, 40, 57, 80, 113], 0.1587
    curve = sw.learning_curve(LinearDiscriminantAnalysis(), sw.two_gaussians(10), sizes=sizes, repeats=40)
    ahead = sw.forecast(curve, 1800)
    assert abs(ahead.risk[0] - bayes_rate) < 0.5 * (curve.risk[-1] - bayes_rate)


@LOSSES
def test_a_closed_gap_to_the_training_risk_lowers_hopes(loss):
    risk = np.array([0.41, 0.37, 0.345, 0.31, 0.292, 0.268, 0.255])
    closed, open_ = (
        sw.forecast(sw.Curve.from_points(SIZES, risk, train_risk=train, loss=loss), 25600).risk[0]
        for train in (0.25 - 100 / SIZES**1.2 / 10, np.zeros(7))
    )
    assert closed > open_ + 0.005


def test_the_curves_own_interval_widens_the_forecast():
    sure = clean()
    unsure = replace(sure, low=sure.risk - 0.04, high=sure.risk + 0.04, method="refit")
    narrow, wide = (sw.forecast(curve, [1600, 3200]) for curve in (sure, unsure))
    assert wide.high[0] - wide.low[0] == pytest.approx(0.08 * 1.645 / 1.96, rel=1e-3)
    assert wide.high[1] - wide.low[1] > narrow.high[1] - narrow.low[1] + 0.02


def test_more_variance_left_promises_more():
    curve = sw.Curve.from_points(SIZES, [4.1, 3.7, 3.45, 3.1, 2.92, 2.68, 2.55], loss="squared")
    little, much = (sw.forecast(replace(curve, variance=share * curve.risk), 25600) for share in (0.01, 0.4))
    assert much.risk[0] < little.risk[0]


@LOSSES
def test_rows_needed_finds_the_size_and_the_floor(loss):
    curve = clean(loss=loss)
    needed = sw.rows_needed(curve, float(law(6400)))
    assert needed.size == pytest.approx(6400, rel=0.3)
    assert needed.low < 6400 < needed.high
    hopeless = sw.rows_needed(curve, 0.05)
    assert hopeless.size == hopeless.high == np.inf
    assert hopeless.floor == pytest.approx(0.1, abs=0.015)
    assert "out of reach" in repr(hopeless)


def test_a_forecast_stays_above_noise_that_is_known():
    points = sw.Discrete([1, 1, "1/10"], [21, -19, "1/10"], [0.0005, 0.0005, 0.999])
    curve = sw.exact_curve(sw.LeastSquares(fit_intercept=False), points, sizes=[100, 150, 250, 400, 650, 1_000])
    ahead = sw.forecast(curve, [10_000, 1_000_000])
    assert curve.noise[-1] == pytest.approx(0.4)
    assert (ahead.low >= 0.4 - 1e-9).all()
    assert sw.rows_needed(curve, 0.399).size == np.inf
