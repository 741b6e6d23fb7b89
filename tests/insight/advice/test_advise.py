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
from samplewise.core.findings import Finding
from samplewise.core.setup import Setup
from samplewise.insight.advice import decision
from samplewise.insight.advice.choice import can_catch_up
from samplewise.insight.advice.money import Prices, purchase
from samplewise.insight.advice.standing import standing_of
from samplewise.insight.advice.window import best_history
from samplewise.insight.gain import Gain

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


def advise(curves, given=None, add=None, prices=None, **more):
    return decision.advise(standing_of(curves, given, **more), add, prices)


def steep(**options):
    return curve(0.05, 0.15, **options)


def test_level_curves_say_stop():
    advice = advise({"linear": level(), "forest": level(0.23), "boosting": level(0.24)}, "linear")
    assert (advice.action, advice.reason, advice.model) == ("stop", "levelled-off", "linear")
    assert advice.switch_gain == Gain(0, 0, 0) and advice.rows_gain.share < 0.06


def test_today_is_the_whole_table_and_new_rows_count_from_there():
    advice = advise({"own": steep()}, "own", add=1000)
    assert (advice.size_measured, advice.size_today, advice.size) == (400, 500, 1500)
    assert advice.later.risk < advice.risk_today < 0.2 and advise({"own": steep()}).size == 5000
    assert advice.later.risk == pytest.approx(advice.risk_today * (1 - advice.rows_gain.share))


def test_the_range_of_the_later_risk_holds_the_doubt_about_todays():
    sure, unsure = (advise({"own": steep(noise=noise)}, add=5) for noise in (0.001, 0.1))
    assert unsure.rows_gain.high - unsure.rows_gain.low < 0.02
    assert unsure.later.high - unsure.later.low == pytest.approx(2 * 1.645 * 0.02, rel=0.2)
    assert sure.later.high - sure.later.low < 0.005


def test_a_steep_rival_that_is_level_today_calls_for_rows_but_no_switch():
    advice = advise({"linear": level(), "boosting": curve(0.05, 0.151, 0.4, seed=1)}, "linear")
    assert (advice.action, advice.model, advice.model_later) == ("collect", "linear", "boosting")
    assert advice.risk_later["linear"] > advice.risk_later["boosting"] == advice.later.risk


@pytest.mark.parametrize(("noise", "model"), [(0.005, "forest"), (0.15, "linear")])
def test_a_switch_needs_a_gap_that_stands_out_from_its_noise(noise, model):
    advice = advise({"linear": level(noise=noise), "forest": level(0.18, noise=noise, seed=1)}, "linear")
    assert advice.model == model
    assert advice.rival_gains["forest"].low < 1 - 0.182 / 0.202 < advice.rival_gains["forest"].high


def test_noise_that_both_models_share_does_not_hide_a_gap():
    assert advise({"linear": level(noise=0.15), "forest": level(0.18, noise=0.15)}, "linear").model == "forest"


@pytest.mark.parametrize(("risk", "model"), [(0.199, "linear"), (0.19, "blend")])
def test_without_a_given_model_the_simplest_that_is_as_good_wins_and_that_is_no_switch(risk, model):
    advice = advise({"linear": level(), "blend": level(risk)})
    assert (advice.model, advice.leader, advice.action) == (model, "blend", "stop")


def test_squared_loss_is_judged_by_its_root_in_any_unit():
    def advice(unit):
        return advise({"mine": curve(4 * unit, 0, loss="squared"), "forest": curve(0, unit, loss="squared")}, "mine")

    assert advice(1).switch_gain.share == pytest.approx(0.5, abs=0.01)
    assert advice(1e-9).rows_gain.share == pytest.approx(advice(1e9).rows_gain.share)
    assert advice(1).later.risk == pytest.approx(advice(1).risk_today * (1 - advice(1).rows_gain.share) ** 2)


def test_few_events_cannot_tell_but_one_stray_label_changes_nothing():
    advice = advise({"linear": curve(0.2, 0.1, loss="auc", minority_rows=6)}, "linear")
    assert (advice.action, advice.reason) == ("unsure", "few-events") and advice.rows_to_tell > 2000
    assert advise({"linear": steep(rarest_class_rows=1, minority_rows=200)}).action == "collect"


@pytest.mark.parametrize(("baseline", "reason"), [(0.05, "wrong-measure"), (0.4, "levelled-off")])
def test_an_error_rate_that_only_matches_the_constant_on_a_rare_class_is_the_wrong_measure(baseline, reason):
    assert advise({"linear": curve(0.05, 0, baseline=baseline)}).reason == reason


def test_falling_towards_the_constant_is_no_gain():
    advice = advise({"own": curve(1, 0.3, 1, loss="squared", baseline=1.0)}, prices=Prices(1e-6, 1e6))
    assert (advice.action, advice.reason, advice.risk_today) == ("stop", "no-signal", 1) and advice.rows_gain.low <= 0


@pytest.mark.parametrize(
    ("own", "reason"),
    [(steep(), "rows-help"), (level(), "no-signal"), (steep(loss="auc"), "no-signal")],
    ids=["steep", "level", "score"],
)
def test_a_faint_signal_counts_only_beside_a_gain_and_where_fitting_noise_costs(own, reason):
    # Without the constant's draws, a lead of 1.5% counts as 1.5 standard errors.
    assert advise({"own": replace(own, setup=replace(own.setup, baseline=1.015 * own.last_risk))}).reason == reason


def test_a_close_call_asks_for_repeats_and_is_unsure_until_it_has_many():
    def standing(repeats, wobbles):
        found = standing_of({"own": steep(repeats=repeats)})
        return replace(found, wobble=found.prospect.margin / wobbles)

    assert decision.is_unsteady(standing(10, 2.9)) and not decision.is_unsteady(standing(10, 3.1))
    assert [decision.advise(standing(repeats, 0.3)).action for repeats in (10, 40)] == ["unsure", "collect"]


def test_no_error_leaves_nothing_to_gain():
    advice = advise({"linear": curve(0, 0), "forest": curve(0, 0)}, "linear")
    assert (advice.action, advice.reason, advice.rows_gain.high) == ("stop", "no-error", 0)


def test_a_critical_finding_leaves_no_firm_answer_even_beside_a_clear_switch():
    curves, leak = {"own": level(), "forest": curve(0, 0.05)}, Finding("leak", "It leaks.", "critical")
    assert advise(curves, "own").action == "switch-and-collect"
    assert advise(curves, "own", findings=[leak]).action == "unsure"
    assert advise(curves | {"forest": curves["forest"].noting(leak)}, "own").reason == "distrusted"


def test_a_score_in_money_is_judged_by_what_it_lacks_of_perfect():
    plain, profit = advise({"own": steep(loss="custom")}), steep(loss="custom", perfect_risk=-5)
    columns = {name: getattr(profit, name) - 5 for name in ("risk", "low", "high", "train_risk", "median")}
    profit = replace(
        profit, **columns, evidence=replace(profit.evidence, repeat_risks=profit.evidence.repeat_risks - 5)
    )
    advice = advise({"own": profit})
    assert advice.rows_gain.share == pytest.approx(plain.rows_gain.share) and advice.action == "collect"
    assert advice.later.high == pytest.approx(plain.later.high - 5)
    assert standing_of({"own": level(-0.2, loss="custom")}) is None


def test_a_rise_in_order_of_time_says_that_older_rows_hurt():
    advice = advise({"linear": curve(0.1, 0.1, -0.5, time=True)}, "linear")
    assert (advice.action, advice.reason, advice.size) == ("stop", "older-rows-hurt", 1000)


def test_measured_curves_with_other_grids_and_repeats():
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, (300, 2))
    table = sw.Table(X, X.prod(axis=1) + 0.1 * rng.normal(size=300))
    curves = {
        "linear": sw.learning_curve(Ridge(), table, repeats=20),
        "near": sw.learning_curve(KNeighborsRegressor(), table, sizes=[30, 60, 120, 240], repeats=10),
    }
    advice = advise(curves, "linear")
    assert (advice.action, advice.model) == ("switch-and-collect", "near")
    assert json.loads(json.dumps(advice.to_dict(), allow_nan=False))["switch_gain"]["low"] > 0.7


def test_only_a_rival_that_is_behind_and_not_closing_in_is_dropped():
    leader = curve(0.05, 0.05, sizes=4 * SIZES)
    assert not can_catch_up(level(), leader)
    assert can_catch_up(curve(0.0, 0.13, 1, sizes=SIZES[2:]), leader)
    assert can_catch_up(level(sizes=SIZES[:3]), leader)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.floats(0, 5), st.floats(0, 5), st.floats(-0.3, 2)), min_size=1, max_size=4),
    st.integers(0, 1),
    st.integers(1, 10**9),
)
def test_any_curves_get_ordered_finite_numbers(shapes, first, add):
    curves = {str(i): curve(*shape, sizes=SIZES[first:], loss="custom", seed=i) for i, shape in enumerate(shapes)}
    advice = advise(curves, "0", add)
    for gain in (advice.rows_gain, advice.switch_gain):
        assert -math.inf < gain.low <= gain.share <= gain.high <= 1
    assert (advice.fan.low <= advice.fan.risk).all() and (advice.fan.risk <= advice.fan.high).all()
    assert np.isfinite(list(advice.risk_later.values())).all()


def test_too_few_sizes_give_no_forecast():
    advice = advise({"own": steep(sizes=SIZES[2:])})
    assert (advice.action, advice.reason) == ("unsure", "too-few-sizes") and math.isnan(advice.rows_gain.share)


def test_a_run_that_was_cut_short_never_says_stop():
    def answer(own, **rivals):
        advice = advise({"own": own, **rivals}, "own")
        return advice.action, advice.unfinished

    assert answer(level(rows=5000)) == ("unsure", [])
    assert answer(level(), forest=level(0.45, sizes=SIZES[:-1])) == ("stop", [])
    # The unfinished one is ahead at its own last size, though not of the other's last point.
    assert answer(steep(), forest=level(0.22, sizes=SIZES[:-1])) == ("unsure", ["forest"])


def test_a_rival_that_was_dropped_is_not_judged_again_against_a_later_leader():
    curves = {"forest": level(0.215, sizes=SIZES[:-1]), "boosting": curve(0.19, 0.011, 1.5), "blend": level()}
    dropped = Finding("rival-dropped", "It can't catch up.", "detail", values={"model": "forest"})
    assert not can_catch_up(curves["forest"], curves["blend"])
    assert [advise(curves, findings=said).unfinished for said in ([], [dropped])] == [["forest"], []]


def test_a_model_that_fails_on_the_largest_size_is_not_advised():
    broken = replace(level(0.1), risk=np.where(SIZES < 400, level(0.1).risk, np.nan))
    assert advise({"own": broken}, "own").action == "unsure"
    advice = advise({"own": broken, "linear": level()}, "own")
    assert (advice.action, advice.model, advice.model_later) == ("switch", "linear", "linear")


@pytest.mark.parametrize(
    ("risks", "reason", "window"),
    [([0.4, 0.3, 0.2, 0.2, 0.2], "older-rows-idle", 100), ([0.6, 0.45, 0.33, 0.25, 0.2], "rows-help", 400)],
)
def test_a_longer_history_is_advised_only_if_all_of_todays_is_of_use(risks, reason, window):
    measured = curve(np.array(risks), 0, noise=0.2, time=True)
    assert (advise({"linear": measured}, "linear").reason, best_history(measured)[0]) == (reason, window)


def test_a_model_that_needs_no_older_rows_does_not_speak_for_one_that_does():
    curves = {"linear": curve(0.2, 0, time=True), "boosting": curve(0.05, 0.149, 0.4, seed=1, time=True)}
    assert advise(curves, "linear").reason == "rows-help"


def bought(rows, *prices, goal=None, **options):
    return purchase(standing_of({"own": steep(**options)}).prospect, rows, Prices(*prices), goal, rows_help=True)


@pytest.mark.parametrize(("loss", "points"), [("zero-one", 100), ("auc", 100), ("absolute", 1)])
def test_the_chance_to_pay_is_read_off_the_gains_own_interval(loss, points):
    advice = advise({"own": steep(loss=loss)}, add=2000)
    for gain, chance in zip(
        (advice.rows_gain.low, advice.rows_gain.share, advice.rows_gain.high), (0.95, 0.5, 0.05), strict=True
    ):
        value = 2000 / (gain * advice.risk_today * points)
        assert bought(2000, 1, value, loss=loss).chance == pytest.approx(chance, abs=0.01)


@given(st.floats(0.01, 100), st.floats(1, 1e6), st.integers(10, 12_000))
def test_the_best_purchase_beats_every_other_and_the_net_is_zero_at_the_break_even(cost, value, rows):
    found = bought(rows, cost, value)
    nets = {offer.rows: offer.net for offer in found.ladder}
    assert max(0, *nets.values()) == pytest.approx(nets.get(found.best_rows, 0), rel=0.01)
    assert bought(rows, cost, bought(rows, cost).break_even).net == pytest.approx(0, abs=1e-6 * found.cost)


def test_the_price_decides():
    def action(cost, add=None):
        advice = advise({"own": steep()}, add=add, prices=Prices(cost, 1000))
        return advice.action, advice.size - 500

    assert action(400_000, add=1000) == ("stop", 1000) and action(400_000)[0] == "stop"
    assert action(0.01)[0] == action(1)[0] == "collect" and action(0.01)[1] > action(1)[1]
    assert advise({"own": level()}, prices=Prices(1e-6, 1e6)).action == "collect"


def test_a_first_batch_is_for_a_close_call_alone():
    even = bought(4000, 1).break_even
    assert [bought(4000, 1, even * factor).first_batch for factor in (0.1, 1, 10)] == [None, 500, None]


def test_a_goal_takes_the_rows_at_which_the_range_reaches_it():
    later = advise({"own": steep()}, add=2000).later
    assert bought(1, 2, goal=later.risk).goal_rows == pytest.approx(2000, rel=0.06)
    found = bought(1, 2, goal=later.high)
    assert found.goal_rows < found.goal_likely_rows < found.goal_high == pytest.approx(2000, rel=0.06)
    assert found.goal_cost == 2 * found.goal_rows and bought(1, goal=0.5).goal_high == 0
    assert bought(1, goal=0.0).goal_rows == math.inf and bought(1, goal=0.0).goal_best_chance < 0.05
