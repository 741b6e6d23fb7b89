"""Rivals beside the given model, and the answer that they lead to."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor
from support.models import Mean, Spy, class_rows, linear_rows, watched

import samplewise as sw
from samplewise.cli.main import main
from samplewise.core.losses import scale_of
from samplewise.insight.advice.decision import advise
from samplewise.insight.advice.standing import standing_of
from samplewise.insight.gain import risk_at
from samplewise.insight.goals import read_goal
from samplewise.learners.named import USUAL_RIVALS
from samplewise.measure.resuming.checkpoint import CheckpointError
from samplewise.questions.analyze.follow_up import Explained, conclude
from samplewise.show.pages import page_of
from samplewise.show.terminal import print_answer

ONCE = {"follow_up": False}
ALONE = ONCE | {"rivals": False}


def bent_rows(rows=500, seed=0):
    """A line explains none of it, and trees go on learning it."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (rows, 4))
    return X, X[:, 0] * X[:, 1] + X[:, 2] ** 2 + 0.1 * rng.normal(size=rows)


def words(analysis):
    page = page_of(analysis)
    return " ".join([page.headline, page.lead, page.sureness, *page.points, *map(str, page.notes)])


@pytest.fixture(scope="module")
def bent():
    return sw.analyze(Ridge(), *bent_rows(), rivals=True, add=2000, cost_per_row=1.5, goal="RMSE 0.17", **ONCE)


def test_a_wrong_model_is_told_to_switch_and_collect(bent):
    advice = bent.advice
    assert (advice.action, advice.size) == ("switch-and-collect", 2500) and advice.model in USUAL_RIVALS[1:]
    measured = 1 - np.sqrt(bent.rivals[advice.model].risk[-1] / bent.curve.risk[-1])
    assert advice.switch_gain.low < measured < advice.switch_gain.high
    X, y = bent_rows(7500, seed=1)
    model = advice.estimator
    now, later = (np.mean((model.fit(X[:n], y[:n]).predict(X[2500:]) - y[2500:]) ** 2) for n in (500, 2500))
    assert advice.rows_gain.low < 1 - np.sqrt(later / now) < advice.rows_gain.high
    assert page_of(bent).headline == f"Collect more rows. Switch to {advice.model}."


def test_rivals_leave_the_given_models_own_results_alone(bent):
    alone = sw.analyze(Ridge(), *bent_rows(), **ALONE)
    assert alone.rivals == {} and alone.verdict == bent.verdict
    np.testing.assert_array_equal(alone.forecast.risk, bent.forecast.risk)


def test_rows_and_goals_get_their_price(bent):
    bought = bent.purchase
    assert (bought.rows, bought.cost, bought.goal_cost) == (2000, 3000, 1.5 * bought.goal_rows)
    assert bought.goal_low < bought.goal_rows < bought.goal_high and bent.goal.risk == pytest.approx(0.17**2)
    assert "2,000 new rows pay if one unit of typical error is worth more than" in words(bent)
    cheap, dear = (bent.priced(cost_per_row=1.5, value_per_point=bought.break_even * factor) for factor in (3, 0.3))
    assert (cheap.advice.action, dear.advice.action) == ("switch-and-collect", "switch")
    assert cheap.purchase.net == pytest.approx(6000) and page_of(cheap).headline.startswith(
        "Buy 2,000 new rows for 3,000"
    )
    slim = bent.priced(cost_per_row=1.5, value_per_point=bought.break_even * 1.02)
    assert page_of(slim).headline.startswith("It is a toss-up: 2,000 new rows for 3,000 would barely pay.")
    assert cheap.advice.estimator is bent.advice.estimator and bent.purchase.net is None


def test_the_advice_has_a_repr_json_a_plot_and_a_report(bent, tmp_path):
    saved = json.loads(json.dumps(bent.to_dict(), allow_nan=False))
    assert set(saved["rivals"]) == set(USUAL_RIVALS)
    assert set(saved["advice"]["rows_gain"]) >= {"share", "low", "high"} and bent.advice.model in repr(bent)
    assert {"Ridge", "boosting"} <= set(sw.plot(bent.advice, panel="models").get_legend_handles_labels()[1])
    sw.report(bent, tmp_path / "report.html")
    assert "Each model, as measured" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_right_model_on_a_noisy_table_is_kept():
    X, y = linear_rows(1500, 3)
    advice = sw.analyze(Ridge(), X, y + 3 * np.random.default_rng(1).normal(size=1500), rivals=True, **ONCE).advice
    assert (advice.action, advice.model, advice.switch_gain.share) == ("stop", "Ridge", 0)


@pytest.mark.parametrize("design", [{}, {"groups": np.arange(200) // 4}, {"time": np.arange(200)}])
def test_a_copy_of_the_model_gets_the_same_draws_in_both_of_its_stages(design):
    model = DecisionTreeRegressor(max_depth=3)
    found = sw.analyze(model, sw.Table(*bent_rows(200), **design), rivals={"copy": model}, repeats=4, **ONCE)
    copy, own = found.rivals["copy"], found.curve
    assert copy.last_size == own.last_size and len(copy.sizes) >= 5
    shared = own.evidence.repeat_risks[:, np.isin(own.sizes, copy.sizes)]
    np.testing.assert_allclose(copy.evidence.repeat_risks, shared, 1e-12)
    assert found.advice.model == "DecisionTreeRegressor"


def test_a_hopeless_rival_is_never_fitted_on_the_large_sizes():
    X, _ = linear_rows(2000, 3)
    y = X.sum(axis=1) + 0.1 * np.random.default_rng(1).normal(size=2000)
    found = sw.analyze(Ridge(), X, y, rivals={"constant": DummyRegressor()}, repeats=4, **ONCE)
    assert found.rivals["constant"].sizes[-1] < 500 and "constant was dropped" in words(found)
    assert found.advice.model == found.advice.model_later == "Ridge"


def test_trees_that_tie_on_a_wide_table_are_dropped_beside_the_blend_alone_and_leave_a_firm_answer():
    X = (rng := np.random.default_rng(1)).normal(size=(1300, 200)).round()
    y = (X[:, 0] + rng.normal(size=1300)).round()
    found = sw.analyze(None, X, y, loss="squared", **ONCE)
    assert "boosting was dropped at 260 rows: it was not ahead there, nor at the largest size" in words(found)
    assert (found.advice.action, found.advice.unfinished) == ("stop", [])
    assert "The next of those measured to the end" in words(found)
    twin = sw.named_model("boosting", classify=False).set_params(histgradientboostingregressor__max_iter=9)
    assert sw.analyze(twin, X, y, rivals={"twin": clone(twin)}, repeats=2, **ONCE).rivals["twin"].last_size == 1040


def test_trees_that_tie_on_many_classes_are_dropped_after_their_trial():
    X, y = (rng := np.random.default_rng(0)).normal(size=(600, 3)), rng.integers(20, size=600).astype(str)
    assert "forest was dropped at 120 rows: it was not ahead, and is very slow" in words(sw.analyze(None, X, y, **ONCE))


def test_boosting_is_advised_where_it_finds_late_what_the_blend_cannot_see():
    X = (rng := np.random.default_rng(4)).normal(size=(2500, 200)).round(1)
    y = 1.5 * X[:, 5] * X[:, 150] + X[:, 7:11].sum(axis=1) + 0.5 * rng.normal(size=2500)
    advice = sw.analyze(None, X, y, repeats=2, **ONCE).advice
    assert risk_at(advice.curves["boosting"], 500) > 0.98 * risk_at(advice.curves["blend"], 500)
    assert (advice.action, advice.model) == ("collect", "boosting")


def test_a_glimpse_of_a_long_table_advises_neither_rows_nor_a_model():
    def run(sizes):
        models = {name: sw.named_model(name, classify=False) for name in ("linear", "tree")}
        return sw.analyze(models["tree"], *bent_rows(5000), rivals=models, sizes=sizes, repeats=4, **ONCE)

    assert run([40, 80, 160, 320]).advice.action == "collect"
    assert run([30, 60, 120, 240]).advice.reason == "cut-short"
    said = words(run([120, 240]))
    assert "another may be better on all" in said and "today's figure may be far better" in said


def test_a_glimpse_of_a_long_table_is_no_ground_to_switch():
    found = sw.analyze(Mean(), *linear_rows(5000), rivals={"ridge": Ridge()}, sizes=[30, 60, 120, 240], **ONCE)
    assert (found.advice.action, found.advice.model) == ("unsure", "ridge")
    assert "another may be better on all" in words(found) and "should cut" not in words(found)


def test_a_glimpse_is_no_ground_to_stop_where_a_faint_signal_shows_only_later():
    X = (rng := np.random.default_rng(0)).normal(size=(20_000, 40))
    y = 0.04 * X.sum(axis=1) + rng.normal(size=20_000)
    early, whole = (
        sw.analyze(Ridge(), X, y, rivals=False, sizes=s, **ONCE).advice for s in ([60, 120, 240, 480], None)
    )
    assert early.reason == "cut-short" and whole.standing.signal > 2


def test_a_rival_that_fails_is_named_and_never_advised():
    rivals = {"broken": KNeighborsRegressor(10_000)}
    found = sw.analyze(Mean(), *linear_rows(100), rivals=rivals, repeats=4, **ONCE)
    assert found.rivals == {} and found.advice.model == "Mean" and "broken failed" in words(found)
    assert found.advice.action == "unsure"


def test_the_usual_rivals_take_a_frame_with_categories_and_gaps():
    X, y = bent_rows(120)
    frame = pd.DataFrame({"a": np.where(X[:, 0] > 1.8, np.nan, X[:, 0]), "kind": np.where(X[:, 2] > 0, "up", "down")})
    found = sw.analyze(
        DummyRegressor(), frame, y + 9 * (X[:, 2] > 0), rivals=True, sizes=[10, 20, 40, 80], repeats=2, **ONCE
    )
    assert len(found.rivals) == len(USUAL_RIVALS) and found.advice.switch_gain.share > 0.4


def test_a_checkpoint_keeps_the_rivals_fits_and_notices_another_rival(tmp_path):
    def run(rival):
        return sw.analyze(Ridge(), *linear_rows(100), rivals={"r": rival}, repeats=4, checkpoint=tmp_path / "c", **ONCE)

    first = run(watched())
    fits = len(Spy.fits)
    again = run(watched())
    assert len(Spy.fits) < fits / 4 and again.advice.to_dict() == first.advice.to_dict()
    with pytest.raises(CheckpointError):
        run(Mean())


def test_rivals_past_the_budget_are_left_out_and_named():
    found = sw.analyze(Ridge(), *linear_rows(100), rivals=True, budget=1e-6, **ONCE)
    assert found.rivals == {} and "boosting was left out to keep to the budget" in words(found)


def test_a_score_is_shown_in_its_own_direction():
    found = sw.analyze(LogisticRegression(), *class_rows(300), loss="auc", add=500, goal="AUC 0.99", **ALONE)
    assert "improve the AUC by 0.0" in words(found) and "goal of AUC 0.99" in words(found)
    assert sw.plot(found).yaxis_inverted()


def test_few_events_leave_the_answer_open_and_say_how_many_rows_would_tell():
    X = np.random.default_rng(0).normal(size=(400, 3))
    found = sw.analyze(LogisticRegression(), X, np.arange(400) < 8, add=400, **ALONE)
    assert found.advice.action == "unsure" and found.advice.rows_to_tell > 400
    assert "only 8 rows" in words(found)


def test_with_time_the_best_window_is_named_and_the_horizon_is_short():
    X, _ = linear_rows(1000, 2)
    y = np.where(np.arange(1000) < 650, -1, 1) * X[:, 0] + 0.3 * np.random.default_rng(1).normal(size=1000)
    days = pd.date_range("2020-01-01", periods=1000)
    found = sw.analyze(Ridge(), sw.Table(X, y, time=days), rivals={"tree": DecisionTreeRegressor()}, **ONCE)
    assert found.window.older_rows_hurt and found.window.rows < 350 and found.advice.size == 2000
    assert f"from {days[-found.window.rows].date()} on" in words(found) and "collect" not in found.advice.action


@pytest.mark.parametrize(
    ("goal", "loss", "risk"),
    [
        ("F1 0.8", "1 − f1", 0.2),
        ("accuracy = 95%", "zero-one", 0.05),
        ("error rate 5%", "zero-one", 0.05),
        ("rmse:3", "squared", 9),
        ("Average precision 0.4", "1 − average_precision", 0.6),
        (0.8, "1 − f1", 0.8),
    ],
)
def test_a_goal_is_read_in_the_users_measure(goal, loss, risk):
    assert read_goal(goal).risk(scale_of(loss)) == pytest.approx(risk)


@given(st.floats(1e-6, 1e6), st.floats(-2, 0.99), st.sampled_from(["squared", "absolute", "log"]))
def test_a_gain_and_the_risk_after_it_agree(risk, share, loss):
    scale = scale_of(loss)
    assert scale.gain(risk, scale.after(risk, share)) == pytest.approx(share, abs=1e-9)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"add": 0}, "add must be"),
        ({"cost_per_row": -1}, "cost per row"),
        ({"rivals": ["forest"]}, "rivals must be"),
        ({"goal": "F1 0.8", "loss": "squared"}, "measure of the curve"),
    ],
)
def test_a_mistake_is_refused_before_any_fit(mistake, message):
    with pytest.raises(ValueError, match=message):
        sw.analyze(watched(), *linear_rows(50), **mistake)
    assert Spy.fits == []


@pytest.mark.parametrize(
    ("flags", "rivals"),
    [([], USUAL_RIVALS), (["--no-rivals"], []), (["--no-rivals", "--rival", "KNN"], ["knn"])],
)
def test_the_command_runs_the_rivals_that_its_flags_name(flags, rivals, capsys):
    assert main(["analyze", "--example", "iris", "--repeats", "2", "--no-follow-up", "--json", *flags]) == 0
    found = json.loads(capsys.readouterr().out)
    own = "linear" if flags else found["advice"]["model"]
    assert {own, *found["rivals"]} == {"linear", *rivals} and own not in found["rivals"]


def test_a_trap_comes_before_the_answer(tmp_path, capsys):
    X, y = linear_rows(100, 2)
    pd.DataFrame({"a": X[:, 0], "tax": 0.2 * y, "y": y}).to_csv(tmp_path / "t.csv", index=False)
    assert main(["analyze", str(tmp_path / "t.csv"), "--target", "y", "--repeats", "2", "--no-follow-up"]) == 0
    opening = capsys.readouterr().out.split("\n\n")[0]
    assert opening.startswith("Deal with this first") and "'tax'" in opening


def test_the_price_is_for_what_the_new_rows_buy_where_the_curve_ends_early():
    found = sw.analyze(Ridge(), *linear_rows(500, 8), sizes=[6, 12, 25, 50], repeats=4, add=10, cost_per_row=1, **ALONE)
    assert found.purchase.rows == 10 and found.advice.rows_gain.share < 0.005
    assert "up to 50 of today's 500" in words(found)


@pytest.mark.parametrize(
    ("goal", "headline", "said"),
    [
        (4.0, "Today's rows should meet the goal.", "is probably met"),
        (1e-6, "Collect more", "is unlikely to be met by more rows: at 25"),
    ],
)
def test_a_goal_that_is_met_or_out_of_reach_gets_no_price(bent, goal, headline, said):
    found = replace(bent, goal_risk=goal).priced(cost_per_row=1)
    assert page_of(found).headline.startswith(headline) and said in words(found)


@pytest.mark.parametrize(
    ("goal", "loss", "risk", "note"),
    [("95%", "zero-one", 0.05, "as the accuracy"), ("5%", "zero-one", 0.05, ""), ("4", "squared", 4, "'RMSE 4'")],
)
def test_a_bare_goal_says_how_it_was_read(goal, loss, risk, note):
    found, notes = read_goal(goal).on(sw.Curve.from_points([10, 100], [0.3, 0.1], loss=loss))
    assert found == risk and note in "".join(notes) and bool(notes) == bool(note)


def test_a_score_above_the_best_possible_is_refused_as_such():
    with pytest.raises(ValueError, match="accuracy is at most 1"):
        read_goal("accuracy 120%").risk(scale_of("zero-one"))


@pytest.mark.parametrize(("rare", "in_terminal"), [(300, False), (4, True)])
def test_a_note_on_tiny_subsets_alone_is_left_to_the_report(rare, in_terminal, capsys):
    X = np.random.default_rng(0).normal(size=(1000, 2))
    found = sw.analyze(GaussianNB(), X, np.arange(1000) < rare, sizes=[4, 100, 800], repeats=10, add=100, **ALONE)
    print_answer(page_of(found))
    assert "swapped" in words(found) and ("swapped" in capsys.readouterr().out) == in_terminal


def test_the_noise_of_an_error_rate_is_not_offered_as_room_to_improve():
    rng = np.random.default_rng(0)
    found = sw.analyze(GaussianNB(), rng.normal(size=(600, 2)), rng.random(600) < 0.5, repeats=4, add=600, **ALONE)
    assert found.curve.noise_floor.value < 0.3 and found.advice.noise_floor is None


def test_a_rise_is_told_in_the_direction_of_the_score():
    risk = np.array([0.3, 0.2, 0.1, 0.2, 0.4])
    curve = replace(sw.Curve.from_points([10, 20, 40, 80, 160], risk, loss="auc"), low=risk - 0.01, high=risk + 0.01)
    assert "the AUC falls from 0.900 to 0.600" in words(conclude(Explained(curve)))


def test_a_model_that_gets_worse_is_not_one_to_keep(bent):
    advice = replace(bent.advice, reason="rising", standing=replace(bent.advice.standing, given=bent.advice.model))
    assert page_of(advice).headline == f"More rows are making {advice.model} worse. Change the model."


def test_ten_lucky_repeats_do_not_advise_rows_that_forty_would_not():
    X = (rng := np.random.default_rng(0)).normal(size=(500, 6)).round(3)
    y = 0.5 * X[:, 0] + 0.4 * X[:, 1] * X[:, 2] + rng.normal(size=500) > 0.4
    actions = [sw.analyze(None, X, y, repeats=repeats, **ONCE).advice.action for repeats in (10, 40, None)]
    assert actions == ["collect", "stop", "stop"]


def test_added_repeats_are_announced_as_such(monkeypatch, capsys):
    doubts = iter([True])
    monkeypatch.setattr("samplewise.questions.analyze.race.is_unsteady", lambda standing: next(doubts, False))
    monkeypatch.setattr("samplewise.questions.analyze.race.most_repeats", lambda run: 1000)
    found = sw.analyze(Ridge(), *bent_rows(100), progress=True, **ALONE)
    lines = [line for line in capsys.readouterr().err.splitlines() if line.endswith("...")]
    assert lines == ["Measuring Ridge...", f"Measuring Ridge, up to {found.curve.setup.repeats} repeats..."]


def test_a_rival_that_fails_after_its_trial_is_left_out_altogether():
    class Small(DecisionTreeRegressor):
        def fit(self, X, y):
            if len(y) > 48:
                raise ValueError("too many rows")
            return super().fit(X, y)

    found = sw.analyze(Ridge(), *bent_rows(200), rivals={"small": Small()}, repeats=4, **ONCE)
    assert found.rivals == {} and "small failed and is left out" in words(found)


def test_a_rival_that_ends_early_but_ahead_is_not_passed_over(bent):
    few = sw.learning_curve(KNeighborsRegressor(), *bent_rows(), sizes=[25, 50, 100, 200], repeats=4)
    page = page_of(advise(standing_of({"Ridge": bent.curve, "near": few}, "Ridge")))
    assert page.headline.startswith("Too little was measured") and "near could still be better" in page.sureness


def test_a_large_lead_on_a_fifth_of_the_rows_is_no_reason_to_stop():
    reasons = set()
    for seed in range(12):
        X = (rng := np.random.default_rng(seed)).normal(size=(200, 3))
        found = sw.analyze(Ridge(), X, 0.6 * X[:, 0] + rng.normal(size=200), repeats=2, **ALONE)
        if found.curve.last_risk < 0.9 * found.curve.setup.baseline:
            reasons.add(found.advice.reason)
    assert "cut-short" in reasons and "no-signal" not in reasons


def test_a_close_call_repeats_the_rivals_and_the_constant_alike(monkeypatch):
    monkeypatch.setattr("samplewise.questions.analyze.race.is_unsteady", lambda found: found.curve.setup.repeats < 20)
    standing = sw.analyze(None, *bent_rows(60), **ONCE).advice.standing
    assert {curve.setup.repeats for curve in (*standing.curves.values(), standing.constant)} == {20}


def test_the_range_of_a_later_error_never_reaches_a_perfect_one():
    advice = sw.analyze(DecisionTreeRegressor(), *bent_rows(120), add=2500, **ALONE).advice
    assert (
        0 < advice.later.low < advice.later.risk * (1 - advice.rows_gain.high) ** 2 / (1 - advice.rows_gain.share) ** 2
    )
