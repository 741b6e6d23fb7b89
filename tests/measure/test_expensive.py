"""A budget that affords a dozen fits."""

import time

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from support.models import linear_rows
from support.running import assert_identical

import samplewise as sw

X, y = linear_rows(1000)
MINUTE = 60


class Slow:
    """Its fits are counted outside it, where no checkpoint looks."""

    fits, stop_after = [], None

    def __init__(self, seconds):
        self.seconds = seconds

    def __call__(self, X_train, y_train, X_new):
        if len(type(self).fits) == type(self).stop_after:
            raise KeyboardInterrupt
        time.sleep(self.seconds(len(y_train)))
        type(self).fits.append(len(y_train))
        return X_new @ np.linalg.lstsq(X_train, y_train)[0]


@pytest.fixture(autouse=True)
def fresh(clock, monkeypatch):
    monkeypatch.setattr(Slow, "fits", [])


def measured(seconds=lambda rows: MINUTE, **options):
    return sw.learning_curve(sw.FunctionModel(Slow(seconds), classify=False), X, y, **options)


@pytest.mark.parametrize("seconds", [lambda rows: MINUTE, lambda rows: rows / 6], ids=["fixed", "linear"])
def test_a_dozen_fits_go_to_the_halvings_that_a_forecast_reads(seconds, clock):
    curve = measured(seconds, budget=14 * MINUTE)
    assert {100, 200, 400, 800} <= set(curve.sizes.tolist()) and curve.setup.repeats >= 3
    assert 9 * MINUTE < clock[0] <= 14 * MINUTE
    assert np.isfinite(sw.forecast(curve, 3200).risk).all()


def test_a_budget_too_small_for_the_pool_stops_at_a_smaller_size(clock):
    curve = measured(lambda rows: rows**2 / 100, budget=20 * MINUTE)
    assert curve.sizes[-1] < 800 and clock[0] <= 20 * MINUTE


def test_the_plan_is_shown_before_most_fits(monkeypatch):
    shown = []
    monkeypatch.setattr("samplewise.measure.engine.tell", lambda text: shown.append((text, len(Slow.fits))))
    measured(budget=14 * MINUTE, progress=True)
    ((text, fits_before),) = shown
    assert "12 fits: 3 repeats" in text and fits_before <= 3


def test_a_stop_loses_no_finished_fit(tmp_path, monkeypatch):
    options = {"sizes": [100, 200, 400], "repeats": 4}
    whole, needed = measured(**options), len(Slow.fits)
    Slow.fits.clear()
    monkeypatch.setattr(Slow, "stop_after", 4)
    with pytest.raises(KeyboardInterrupt):
        measured(checkpoint=tmp_path / "run", **options)
    monkeypatch.setattr(Slow, "stop_after", None)
    assert_identical(measured(checkpoint=tmp_path / "run", **options), whole)
    assert len(Slow.fits) == needed and [path.name for path in tmp_path.iterdir()] == ["run"]


def test_a_stop_during_the_timing_does_not_spoil_the_plan(tmp_path, monkeypatch):
    monkeypatch.setattr(Slow, "stop_after", 1)
    with pytest.raises(KeyboardInterrupt):
        measured(budget=14 * MINUTE, checkpoint=tmp_path / "run")
    monkeypatch.setattr(Slow, "stop_after", None)
    assert measured(budget=14 * MINUTE, checkpoint=tmp_path / "run").sizes[-1] == 800


def test_named_sizes_outlast_the_repeats(clock):
    curve = measured(budget=14 * MINUTE, sizes=[50, 100, 200, 400, 800])
    assert len(curve.sizes) == 5 and clock[0] <= 14 * MINUTE


def test_a_fixed_cost_is_met_by_fewer_sizes_not_by_smaller_ones(clock):
    assert measured(budget=8 * MINUTE).sizes[-1] == 800 and clock[0] <= 8 * MINUTE


def test_a_comparison_spends_its_budget_on_the_slow_models_large_sizes(clock):
    models = {"quick": sw.LeastSquares(), "slow": sw.FunctionModel(Slow(lambda rows: MINUTE), classify=False)}
    curve = sw.compare(models, X, y, budget=14 * MINUTE).curves["slow"]
    assert curve.sizes.tolist() == [100, 200, 400, 800] and clock[0] <= 14 * MINUTE and len(Slow.fits) <= 11


def test_a_rival_on_a_long_table_keeps_to_a_budget_that_its_usual_sizes_would_break(clock):
    rivals = {"slow": sw.FunctionModel(Slow(lambda rows: rows / 6), classify=False)}
    found = sw.analyze(Ridge(), *linear_rows(16_000), rivals=rivals, budget=2 * MINUTE, follow_up=False)
    assert clock[0] <= 2 * MINUTE and len(found.rivals["slow"].sizes) >= 4 and found.curve.last_size == 12_800


def test_where_no_forecast_is_affordable_the_largest_size_that_is_gets_measured(clock):
    assert measured(lambda rows: MINUTE + rows / 20, budget=7 * MINUTE).last_size == 800 and clock[0] <= 7 * MINUTE


def test_rivals_of_a_model_that_a_budget_cut_short_get_sizes_to_forecast_from(clock):
    model = sw.FunctionModel(Slow(lambda rows: rows / 6), classify=False)
    found = sw.analyze(model, *linear_rows(16_000), rivals={"ridge": Ridge()}, budget=10 * MINUTE, follow_up=False)
    assert found.rivals["ridge"].last_size == found.curve.last_size < 1600 and len(found.rivals["ridge"].sizes) >= 4


def test_the_first_model_is_not_starved_by_the_number_of_its_rivals(clock):
    class Sleepy(Ridge):
        def fit(self, X, y):
            time.sleep(MINUTE)
            return super().fit(X, y)

    rivals = {f"ridge {alpha}": Ridge(alpha) for alpha in range(1, 9)}
    found = sw.analyze(Sleepy(), X, y, rivals=rivals, budget=40 * MINUTE, follow_up=False)
    assert {100, 200, 400, 800} <= set(found.curve.sizes.tolist())
