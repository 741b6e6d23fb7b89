"""The advice on curves whose continuation is known."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor

import samplewise as sw
from samplewise.core.evidence import Evidence
from samplewise.core.setup import Setup
from samplewise.insight.advice import Saving, advise, best_history, can_catch_up
from samplewise.insight.advice.decision import _reason

SIZES = np.array([25, 50, 100, 200, 400])


def curve(floor, excess, rate=0.5, *, noise=0.01, sizes=SIZES, loss="zero-one", seed=0, **setup):
    """A power law that is `excess` above its floor at 400 rows, with a relative standard error of `noise`."""
    risk = floor + excess * (sizes / 400) ** -rate
    effects = np.random.default_rng(seed).normal(size=(50, 1)) * noise * risk / 50**0.5
    return replace(
        sw.Curve.from_points(sizes, abs(risk), train_risk=np.full(len(sizes), np.abs(floor).min()), loss=loss),
        risk=risk,
        median=risk,
        low=risk - 2 * noise * abs(risk),
        high=risk + 2 * noise * abs(risk),
        evidence=Evidence(np.tile(risk, (4, 1)), 2, effects, effects, effects[:0]),
        setup=Setup(**{"rows": 500, "features": 10} | setup),
    )


def level(risk=0.2, **options):
    return curve(risk, 0.002, 1, **options)


def test_level_curves_say_stop():
    advice = advise({"linear": level(), "forest": level(0.23), "boosting": level(0.24)}, "linear", 4000)
    assert (advice.action, advice.reason, advice.model) == ("stop", "levelled-off", "linear")
    assert advice.switch_gain == Saving(0, 0, 0)
    assert advice.rows_gain.share < 0.04


def test_a_steep_rival_that_is_level_today_calls_for_rows_but_no_switch():
    advice = advise({"linear": level(), "boosting": curve(0.05, 0.152, 0.4, seed=1)}, "linear", 4000)
    assert (advice.action, advice.model, advice.model_later) == ("collect", "linear", "boosting")
    assert advice.risk_later["boosting"] == pytest.approx(advice.risk_today * (1 - advice.rows_gain.share), rel=1e-3)
    assert [fan.risk[0] for fan in advice.fans.values()] == pytest.approx([0.202, 0.202])
    assert advice.risk_later["linear"] > advice.risk_later["boosting"]


@pytest.mark.parametrize(("noise", "model"), [(0.005, "forest"), (0.15, "linear")])
def test_a_switch_needs_a_gap_that_stands_out_from_its_noise(noise, model):
    advice = advise({"linear": level(noise=noise), "forest": level(0.18, noise=noise, seed=1)}, "linear", 4000)
    assert advice.model == model
    assert advice.rival_gains["forest"].low < 1 - 0.182 / 0.202 < advice.rival_gains["forest"].high


def test_noise_that_both_models_share_does_not_hide_a_gap():
    assert advise({"linear": level(noise=0.15), "forest": level(0.18, noise=0.15)}, "linear", 4000).model == "forest"


def test_squared_loss_is_judged_by_its_root_in_any_unit():
    def advice(unit):
        curves = {"mine": curve(4 * unit, 0, loss="squared"), "forest": curve(0, unit, loss="squared")}
        return advise(curves, "mine", 4000)

    assert advice(1).switch_gain.share == pytest.approx(0.5, abs=0.01)
    assert advice(1e-9).rows_gain.share == pytest.approx(advice(1e9).rows_gain.share)
    assert advice(1).fan.at([4000])[0] == pytest.approx((1 - advice(1).rows_gain.share) ** 2, rel=1e-3)


def test_a_rival_that_was_dropped_is_never_recommended():
    advice = advise({"linear": level(), "forest": level(0.1, sizes=SIZES[:-1])}, "linear", 4000)
    assert advice.model == advice.model_later == "linear"
    assert list(advice.risk_later) == ["linear"]


def test_few_events_cannot_tell():
    advice = advise({"linear": curve(0.2, 0.1, loss="auc", rarest_class_rows=6)}, "linear", 4000)
    assert (advice.action, advice.reason) == ("unsure", "few-events")
    assert advice.rows_to_tell > 2000


def test_a_dozen_events_tell_only_of_a_gain_that_is_sure():
    def reason(*shape):
        return advise({"linear": curve(*shape, loss="auc", rarest_class_rows=12)}, "linear", 4000).reason

    assert (reason(0.02, 0.15), reason(0.2, 0)) == ("rows-help", "few-events")


def test_an_error_rate_that_only_matches_the_constant_on_a_rare_class_is_the_wrong_measure():
    assert advise({"linear": curve(0.05, 0, baseline=0.05)}, "linear", 4000).reason == "wrong-measure"
    assert advise({"linear": curve(0.05, 0, baseline=0.4)}, "linear", 4000).reason == "levelled-off"


def test_an_error_rate_that_only_matches_the_constant_needs_a_sure_gain_to_collect():
    def reason(baseline, low):
        flat = curve(0.05, 0, baseline=baseline)
        return _reason(flat, flat, flat, 0.05, Saving(0.08, low, 0.25), math.log2(10))[0]

    assert [reason(0.05, -0.01), reason(0.05, 0.01), reason(0.4, -0.01)] == ["wrong-measure", "rows-help", "rows-help"]


def test_no_error_leaves_nothing_to_gain():
    advice = advise({"linear": curve(0, 0), "forest": curve(0, 0)}, "linear", 4000)
    assert (advice.action, advice.reason, advice.rows_gain) == ("stop", "no-error", Saving(0, 0, 0))


def test_rows_for_a_goal_invert_the_line():
    advice = advise({"boosting": curve(0.05, 0.15)}, "boosting", 4000)
    size, low, high = advice.rows_for(advice.risk_later["boosting"])
    assert low < size == pytest.approx(4000, rel=0.01) and size < high
    assert advice.rows_for(0.0)[0] == math.inf
    assert advice.gain_at(4000) == advice.rows_gain
    assert 0 < advice.gain_at(440).share < advice.gain_at(800).share < advice.rows_gain.share


def test_bad_questions_are_refused():
    with pytest.raises(ValueError, match="given model"):
        advise({"linear": level()}, "mine", 4000)
    with pytest.raises(ValueError, match="more rows than today's 400"):
        advise({"linear": level()}, "linear", 100)
    with pytest.raises(ValueError, match="negative values"):
        advise({"linear": level(-0.2, loss="custom")}, "linear", 4000)


def test_a_rise_in_order_of_time_says_that_older_rows_hurt():
    advice = advise({"linear": curve(0.1, 0.1, -0.5, time=True)}, "linear", 800)
    assert (advice.action, advice.reason) == ("stop", "older-rows-hurt")


def test_measured_curves_with_other_grids_and_repeats():
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, (300, 2))
    table = sw.Table(X, X.prod(axis=1) + 0.1 * rng.normal(size=300))
    curves = {
        "linear": sw.learning_curve(Ridge(), table, repeats=20),
        "near": sw.learning_curve(KNeighborsRegressor(), table, sizes=[30, 60, 120, 240], repeats=10),
    }
    advice = advise(curves, "linear", 2400)
    assert (advice.action, advice.model) == ("switch-and-collect", "near")
    assert json.loads(json.dumps(advice.to_dict(), allow_nan=False))["switch_gain"]["low"] > 0.7


def test_only_a_rival_that_is_far_behind_and_no_steeper_is_dropped():
    leader = curve(0.05, 0.05, family="boosting")
    assert not can_catch_up(level(family="linear"), leader, 40_000)
    assert can_catch_up(curve(0.0, 0.13, family="forest"), leader, 40_000)
    assert can_catch_up(level(sizes=SIZES[:3], family="boosting"), leader, 40_000)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.floats(0, 5), st.floats(0, 5), st.floats(-0.3, 2)), min_size=1, max_size=4),
    st.integers(0, 4),
    st.integers(400, 10**9),
)
def test_any_curves_get_ordered_finite_numbers(shapes, first, size):
    curves = {str(i): curve(*shape, sizes=SIZES[first:], loss="custom", seed=i) for i, shape in enumerate(shapes)}
    advice = advise(curves, "0", size)
    for gain in (advice.rows_gain, advice.switch_gain):
        assert -math.inf < gain.low <= gain.share <= gain.high <= 1
    assert (advice.fan.low <= advice.fan.risk).all() and (advice.fan.risk <= advice.fan.high).all()
    assert np.isfinite(list(advice.risk_later.values())).all()


def test_rows_that_are_there_but_were_not_measured_are_no_gain_from_new_ones():
    curves = {"boosting": curve(0.05, 0.15)}
    whole, rest = advise(curves, "boosting", 4000), advise(curves, "boosting", 4000, pool=3200)
    in_two_steps = (1 - whole.gain_at(3200).share) * (1 - rest.rows_gain.share)
    assert 1 - whole.rows_gain.share == pytest.approx(in_two_steps, rel=1e-3)
    assert rest.risk_today * (1 - rest.rows_gain.share) == pytest.approx(rest.risk_later["boosting"], rel=1e-3)
    assert (rest.size_measured, rest.size_today) == (400, 3200)


def test_a_run_that_was_cut_short_never_says_stop():
    def answer(pool=None, **rivals):
        advice = advise({"linear": level(), **rivals}, "linear", 40_000, pool)
        return advice.action, advice.unfinished

    assert answer(pool=4000) == ("unsure", [])
    assert answer(forest=level(0.1, sizes=SIZES[:-1])) == ("unsure", ["forest"])
    assert answer(forest=level(0.45, sizes=SIZES[:-1])) == ("stop", [])


@pytest.mark.parametrize(
    ("risks", "reason", "window"),
    [([0.4, 0.3, 0.2, 0.2, 0.2], "older-rows-idle", 100), ([0.6, 0.45, 0.33, 0.25, 0.2], "rows-help", 400)],
)
def test_a_longer_history_is_advised_only_if_all_of_todays_is_of_use(risks, reason, window):
    measured = curve(np.array(risks), 0, noise=0.2, time=True)
    assert (advise({"linear": measured}, "linear", 800).reason, best_history(measured)[0]) == (reason, window)


def test_a_model_that_needs_no_older_rows_does_not_speak_for_one_that_does():
    curves = {"linear": curve(0.2, 0, time=True), "boosting": curve(0.05, 0.152, 0.4, seed=1, time=True)}
    assert advise(curves, "linear", 800).action == "collect"
