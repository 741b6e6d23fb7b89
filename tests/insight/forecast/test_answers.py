"""Arguments, warnings and the back-test."""

from dataclasses import replace
from importlib import resources

import numpy as np
import pytest
from support.forecasts import SIZES, clean, law, says

import samplewise as sw
from samplewise.core.setup import Setup


def test_sizes_keep_their_order_and_interpolate_inside_the_curve():
    ahead = sw.forecast(clean(), [6400, 141, 3200.0, 141])
    assert ahead.sizes.tolist() == [6400, 141, 3200, 141]
    assert ahead.risk[1] == pytest.approx(law([100, 200]).mean(), abs=1e-3)
    assert ahead.risk[0] == sw.forecast(clean(), 6400).risk[0]
    assert "curve" not in ahead.to_dict()


@pytest.mark.parametrize("at", [0, -5, 4, np.nan, np.inf, 1e30, [], "many", None, True, [[100]], [100, [2]]])
def test_a_bad_size_is_refused(at):
    with pytest.raises(ValueError, match="rows"):
        sw.forecast(clean(), at)


@pytest.mark.parametrize("goal", [-0.1, 5, np.nan, np.inf, "0.1", None, [0.1], True])
def test_a_bad_goal_is_refused(goal):
    with pytest.raises(ValueError, match="goal"):
        sw.rows_needed(clean(), goal)


@pytest.mark.parametrize(
    ("curve", "message"),
    [
        (clean(SIZES[:3]), "at least 4 sizes"),
        (replace(clean(), risk=np.where(SIZES > 200, 0.2, np.nan)), "has 3"),
        (replace(clean(), param="depth", values=np.arange(7)), "varies depth"),
        ([0.3, 0.2, 0.1, 0.1], "from_points"),
    ],
)
def test_an_unusable_curve_is_refused(curve, message):
    for ask in (lambda: sw.forecast(curve, 5000), lambda: sw.rows_needed(curve, 0.1)):
        with pytest.raises(ValueError, match=message):
            ask()


def test_failed_sizes_are_skipped():
    failed = np.isin(SIZES, [25, 1600])
    ahead = sw.forecast(replace(clean(), risk=np.where(failed, np.nan, law(SIZES))), 3200)
    assert ahead.risk == sw.forecast(clean(SIZES[~failed]), 3200).risk
    assert says(ahead, "no finite risk above 800")


def test_a_lone_training_risk_is_ignored():
    curve = sw.Curve.from_points(SIZES, law(SIZES), train_risk=[np.nan] * 6 + [0.05])
    assert sw.forecast(curve, 3200).risk == sw.forecast(clean(), 3200).risk


def test_an_infinite_risk_is_a_peak():
    risk = np.array([0.55, 0.52, np.inf, *law(SIZES)])
    curve = replace(clean([5, 10, 20, *SIZES], "squared"), risk=risk)
    assert sw.forecast(curve, 3200).risk == sw.forecast(clean(loss="squared"), 3200).risk


def test_a_loss_below_zero_is_forecast_with_a_warning():
    curve = clean(loss="custom (profit)")
    ahead = sw.forecast(replace(curve, risk=curve.risk - 2), 6400)
    assert ahead.risk[0] == pytest.approx(law(6400) - 2, abs=0.01)
    assert says(ahead, "negative")


def test_a_known_ceiling_is_kept():
    curve = sw.Curve.from_points(SIZES, [0.5, 0.6, 0.7, 0.8, 0.88, 0.94, 0.98], loss="1 − f1")
    assert sw.forecast(replace(curve, setup=Setup(ceiling=1.0)), 10**6).high[0] == 1


@pytest.mark.parametrize(
    ("risk", "words"),
    [
        ([0.2, 0.21, 0.23, 0.24, 0.26, 0.27, 0.29], "is rising"),
        ([0.2, 0.2001, 0.2003, 0.2004, 0.2006, 0.2007, 0.2009], "is rising"),
        ([0.4, 0.3, 0.24, 0.2, 0.19, 0.22, 0.25], "is dipping"),
        ([0.4, 0.3, 0.24, 0.2, 0.19, 0.45, 0.25], "too few sizes after it"),
    ],
)
def test_a_misbehaving_curve_is_named(risk, words):
    curve = sw.Curve.from_points(SIZES, risk)
    assert says(sw.forecast(curve, 3200), words)
    assert says(sw.rows_needed(curve, 0.1), words)


def test_a_periodic_curve_is_named():
    periodic = sw.Discrete([1, "1/10"], [1, 1], ["1/10", "9/10"])
    curve = sw.exact_curve(sw.LeastAbsolute(), periodic, sizes=range(1, 41), loss="absolute")
    assert says(sw.forecast(curve, 80), "periodic")


def test_a_far_reach_and_a_narrow_range_are_named():
    assert not sw.forecast(clean(), 16 * 1600).notes
    assert says(sw.forecast(clean(), 17 * 1600), "validated up to 16")
    assert says(sw.rows_needed(clean(), float(law(10**5))), "validated up to 16")
    assert says(sw.forecast(clean([100, 110, 120, 130]), 200), "too narrow")


def test_the_backtest_is_a_forecast_from_the_earlier_sizes():
    backtest = sw.forecast(clean(), 3200).backtest
    earlier = sw.forecast(clean(SIZES[:5]), [800, 1600])
    assert (backtest.shown_up_to, backtest.sizes.tolist()) == (400, [800, 1600])
    np.testing.assert_array_equal([backtest.risk, backtest.low], [earlier.risk, earlier.low])
    np.testing.assert_array_equal(backtest.measured, law([800, 1600]))
    assert sw.forecast(clean(SIZES[:4]), 3200).backtest is None


def test_a_missed_backtest_is_named():
    cliff = sw.Curve.from_points(SIZES, [0.5, 0.499, 0.498, 0.498, 0.497, 0.2, 0.1])
    assert says(sw.forecast(cliff, 3200), "back-test missed")


def test_a_goal_that_is_met_gives_the_size_that_met_it():
    needed = sw.rows_needed(clean(), float(law(400)))
    assert needed.size == 400
    assert says(needed, "already meets")
    assert sw.rows_needed(clean(), 0.9).size == 25


def test_the_learned_files_are_small_and_credited():
    files = {
        file.name: file.read_bytes() for file in (resources.files("samplewise.insight.forecast") / "learned").iterdir()
    }
    assert sum(map(len, files.values())) < 1_000_000
    assert b"Copyright (c) 2021 Felix Mohr" in files["NOTICE.txt"]
    assert all(b"LCDB" in content for content in files.values())
