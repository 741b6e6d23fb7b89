"""Plans against closed forms, and on every kind of table."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from support.models import Mean, Spy, linear_rows, numbered

import samplewise as sw
from samplewise.questions.allocate.remixed import Remixed
from samplewise.show.pages import page_of
from samplewise.show.pages.allocation import allocation_section

DISTANCE = 2.0


def gaussians(seed=0, counts=(510, 90), labels=(0, 1)):
    y = np.repeat([0, 1], counts)
    X = np.random.default_rng(seed).normal(size=(len(y), 2)) + np.outer(y, [DISTANCE, 0])
    return sw.Table(X, y, segments=np.array(labels, dtype=object)[y])


def class_errors(rare_share):
    """Of Bayes' rule under this prior, on the common and the rare class."""
    cut = DISTANCE / 2 + np.log((1 - rare_share) / rare_share) / DISTANCE
    return np.array([norm.sf(cut), norm.cdf(cut - DISTANCE)])


def sites(counts, features, noise, seed=0):
    """Each site has features of its own, so least squares learns each from its own rows alone."""
    rng, site = np.random.default_rng(seed), np.repeat(range(len(counts)), counts)
    X = rng.normal(size=(len(site), sum(features))) * (np.repeat(range(len(counts)), features) == site[:, None])
    return sw.Table(X, X.sum(axis=1) + rng.normal(size=len(site)) * np.take(noise, site), segments=site)


def by_site(table, **asked):
    return sw.allocate(sw.LeastSquares(fit_intercept=False), table, repeats=10, **asked)


@cache
def for_classes(objective="balanced"):
    return sw.allocate(GaussianNB(), gaussians(), objective=objective, repeats=10)


def test_a_rare_class_is_topped_up_and_the_results_match_bayes_rule():
    plan = for_classes()
    assert (plan.rows, plan.strategy, plan.shown_better) == ({0: 90, 1: 510}, "top-up", False)
    assert plan.expected.low < class_errors(0.5).mean() < plan.expected.high
    assert plan.proportional.low < class_errors(0.15).mean() < plan.proportional.high
    assert plan.overall.low < class_errors(0.5) @ [0.85, 0.15] < plan.overall.high
    assert plan.overall.gain.share < 0 < plan.advantage.low


def test_the_interval_of_the_gain_covers_the_truth():
    gain = 1 - class_errors(0.5).mean() / class_errors(0.15).mean()
    found = [sw.allocate(LinearDiscriminantAnalysis(), gaussians(seed), repeats=10).expected for seed in range(12)]
    assert sum(each.gain.low < gain < each.gain.high for each in found) >= 10
    assert np.mean([each.gain.share for each in found]) == pytest.approx(gain, abs=0.06)


def test_reweighting_comes_first_where_only_the_prior_is_wrong():
    plan = for_classes()
    assert plan.reweighting_suffices
    assert plan.weights == pytest.approx({0: 300 / 510, 1: 300 / 90})
    assert page_of(plan).headline.startswith("Reweight")
    assert repr(plan).splitlines()[1].startswith("Reweight")


def test_weights_are_no_substitute_where_a_segment_lacks_rows():
    plan = by_site(sites((540, 60), (2, 30), (1, 1)))
    assert not plan.reweighting_suffices
    assert plan.reweighted.gain.share == pytest.approx(0, abs=1e-6)  # each site's fit is its own, whatever its weight
    assert page_of(plan).headline == "Get 600 rows: 540 of segment 1 and 60 of segment 0."


def test_the_overall_error_keeps_todays_proportions():
    plan = for_classes("overall")
    assert plan.rows == plan.proportional_rows == {0: 510, 1: 90}
    assert plan.expected == plan.proportional
    assert (plan.reweighted, plan.overall, plan.advantage.share) == (None, None, pytest.approx(0))


def test_a_site_that_cannot_be_scored_gets_no_rows():
    site = np.repeat(["a", "b", "quiet"], [300, 240, 60])
    X, signal = linear_rows(600)
    plan = sw.allocate(
        GaussianNB(), sw.Table(X, (signal > 1) & (site != "quiet"), segments=site), loss="auc", repeats=10
    )
    assert plan.rows == {"a": 270, "b": 330, "quiet": 0}
    assert any("'quiet' would buy" in note for note in plan.notes)


@pytest.mark.parametrize("seed", range(4))
def test_segments_that_are_alike_get_the_simple_plan(seed):
    plan = by_site(sites((250, 200, 150), (5, 5, 5), (1, 1, 1), seed))
    assert (plan.rows, plan.strategy) == ({0: 150, 1: 200, 2: 250}, "top-up")


def test_a_segment_that_is_clearly_the_worst_gets_more():
    plan = by_site(sites((300, 300), (25, 25), (3, 1)), objective="worst")
    assert (plan.rows, plan.strategy) == ({0: 450, 1: 150}, "worst-first")
    assert plan.expected.low < 9 * (1 + 25 / (300 + 450 - 26)) < plan.expected.high


def test_dear_rows_are_bought_less_for_the_same_money():
    plan = by_site(sites((300, 300), (5, 5), (1, 1)), costs={1: 4})
    assert plan.strategy == "by-cost"
    assert plan.rows == {0: 700, 1: 200}  # 1,000 and 500 in all: as one over the root of the price
    assert plan.cost == 300 + 4 * 300


def test_cheap_rows_do_not_tilt_the_classes():
    plan = sw.allocate(GaussianNB(), gaussians(counts=(300, 300)), costs={1: 9}, repeats=10)
    assert plan.rows == {0: 300, 1: 300}


def test_tiny_segments_get_rows_under_their_own_labels():
    labels = np.repeat(["big", "large", "x", "y", "z"], [90, 84, 12, 10, 4])
    plan = sw.allocate(sw.LeastSquares(), sw.Table(*linear_rows(200), segments=labels), add=50, repeats=6)
    assert plan.rows == {"big": 0, "large": 0, "x": 24, "y": 26, "z": 0}
    assert any("counts as much" in note for note in plan.notes)


def with_odd_rows(odd, **design):
    """Two sites, and rows whose labels are `odd` and whose noise is far the largest."""
    labels = np.array(["big"] * 200 + ["small"] * 60 + odd, dtype=object)
    X, y = linear_rows(len(labels))
    y[260:] += 6 * (-1) ** np.arange(len(odd))
    return sw.Table(X, y, segments=labels, **design)


@pytest.mark.parametrize("objective", ["balanced", "worst"])
@pytest.mark.parametrize("odd", [[None] * 2, [None] * 40, ["smal"] * 4, [None, "smal", "Big"]], ids=str)
def test_missing_and_stray_labels_are_neither_bought_nor_counted(odd, objective):
    plan = sw.allocate(sw.LeastSquares(), with_odd_rows(odd), 200, objective, repeats=10)
    assert plan.rows["big"] + plan.rows["small"] == sum(plan.rows.values()) == 200
    risks = [sw.forecast(plan.curve.segments[label], 260 + len(odd)).risk[0] for label in ("big", "small")]
    assert plan.risk_today == pytest.approx(np.mean(risks) if objective == "balanced" else max(risks), rel=0.01)
    assert plan.expected.low < plan.expected.risk < plan.expected.high < 2
    assert plan.weights == pytest.approx(dict.fromkeys(plan.rows, 1) | {"big": 130 / 200, "small": 130 / 60})
    points = " ".join(page_of(plan).points)
    assert ("without a label" in points, "'smal'" in points) == (None in odd, "smal" in odd)


def test_missing_labels_in_a_pool_take_no_share_of_it():
    plan = sw.allocate(sw.LeastSquares(), with_odd_rows([None] * 8 + ["rare"] * 10), 50, repeats=10)
    assert plan.rows == {"big": 0, "rare": 50, "small": 0, "(missing)": 0}
    assert (plan.weights["rare"], plan.weights["(missing)"]) == pytest.approx((90 / 10, 1))
    assert plan.risk_today == pytest.approx(
        np.mean([each.last_risk for each in plan.curve.segments.values()]), rel=0.01
    )


def test_a_stray_label_with_a_price_is_planned_for():
    plan = sw.allocate(sw.LeastSquares(), with_odd_rows(["east"] * 2), 50, costs={"East": 1}, repeats=10)
    assert plan.rows == {"big": 0, "east": 50, "small": 0}


def test_a_missing_label_among_the_test_rows_alone_stops_no_plan():
    labels = np.array(["a"] * 70 + ["b"] * 30 + ["a", "b"] * 20 + [None] * 10, dtype=object)
    table = sw.Table(*linear_rows(100), test=linear_rows(50, seed=1), segments=labels)
    plan = sw.allocate(sw.LeastSquares(), table, 40, repeats=6)
    assert plan.rows == {"a": 0, "b": 40, "(missing)": 0} and plan.expected


def test_one_label_beside_missing_ones_leaves_nothing_to_balance():
    table = sw.Table(*linear_rows(100), segments=["a"] * 60 + [None] * 40)
    with pytest.raises(ValueError, match=r"two segments\. Rows without a label"):
        sw.allocate(sw.LeastSquares(), table, repeats=4)


@pytest.mark.parametrize(
    "design",
    [
        {"groups": np.arange(200) // 4},
        {"time": np.arange(200)},
        {"weights": np.arange(200) % 3},
        {"test": linear_rows(60, seed=1)},
    ],
    ids=lambda design: next(iter(design)),
)
def test_every_design_gets_a_plan(design):
    X, y = linear_rows(200)
    labels = np.arange(260 if "test" in design else 200) % 4 == 0
    plan = sw.allocate(sw.LeastSquares(), sw.Table(pd.DataFrame(X), y, segments=labels, **design), 200, repeats=10)
    assert plan.rows == {False: 50, True: 150}
    assert plan.expected.low < 1.02 < plan.expected.high


def test_a_trial_has_the_mix_asked_for_and_never_trains_on_its_test_rows():
    table = sw.Table(numbered(200), np.zeros(200), segments=np.arange(200) < 50)
    Spy.fits.clear()
    sw.learning_curve(Spy(), Remixed(table, np.array([0.25, 0.75])), sizes=[20, 40], repeats=4)
    assert {(len(train), (train < 50).sum()) for train, _ in Spy.splits()} == {(20, 15), (40, 30)}
    assert not any(set(train) & set(test) for train, test in Spy.splits())


def test_one_pass_paths_agree_with_refitting():
    refitted = sw.allocate(GaussianNB(), gaussians(), repeats=10, fast=False)
    assert refitted.reweighted.gain.share == pytest.approx(for_classes().reweighted.gain.share, abs=0.01)
    assert refitted.expected.risk == pytest.approx(for_classes().expected.risk, rel=0.03)


def test_a_model_without_weights_is_told_so():
    plan = sw.allocate(KNeighborsClassifier(), gaussians(), repeats=6)
    assert (plan.reweighted, plan.weights, plan.reweighting_suffices) == (None, None, False)
    assert any("takes no row weights" in point for point in page_of(plan).points)


@pytest.mark.parametrize(("budget", "runs_out"), [(70, True), (100, True), (300, False)])
def test_a_budget_is_kept_and_still_gives_the_simple_plan(clock, budget, runs_out):
    table = sw.Table(*linear_rows(200), segments=np.arange(200) % 4 == 0)
    plan = sw.allocate(Mean(seconds=1), table, add=200, budget=budget)
    assert clock[0] <= budget
    assert plan.rows == {False: 50, True: 150}
    assert any("the budget ran out" in note for note in plan.notes) == runs_out
    assert "If you do collect, get 200 rows" in page_of(plan).headline  # a mean has nothing left to learn


def test_a_budget_too_small_for_a_forecast_is_named(clock):
    with pytest.raises(ValueError, match="at least 4 sizes"):
        sw.allocate(Mean(seconds=1), sw.Table(*linear_rows(200), segments=np.arange(200) % 2), budget=8)


@pytest.mark.parametrize("objective", ["balanced", "worst"])
def test_a_priced_segment_of_three_rows_gets_rows_but_no_interval(objective):
    plan = sw.allocate(LogisticRegression(), gaussians(counts=(197, 3)), 100, objective, {1: 1}, repeats=10)
    assert plan.rows == {0: 0, 1: 100}
    assert np.isnan([plan.expected.low, plan.expected.gain.high, plan.proportional.low]).all()
    page = page_of(plan)
    assert "nan" not in f"{plan!r} {page.lead} {page.points} {page.numbers}"
    assert any("fewer than 5 rows" in point for point in page.points)


def test_rows_that_would_buy_little_are_not_urged():
    assert page_of(by_site(sites((300, 300), (1, 1), (1, 1)))).headline.startswith("These new rows should buy little.")


def test_a_model_without_error_has_nothing_to_gain():
    y = np.repeat([0, 1], [150, 50])
    plan = sw.allocate(GaussianNB(), sw.Table(100.0 * y[:, None] + linear_rows(200)[0], y, segments=y), repeats=6)
    assert (plan.risk_today, plan.expected.gain.share, plan.reweighting_suffices) == (0, 0, False)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        *[({"add": add}, "add must be a whole number") for add in (0, -5, 2.5, True, "9", None, 10**10)],
        ({"objective": "balance"}, "Did you mean 'balanced'"),
        ({"table": sw.Table(*linear_rows(30))}, "needs a table with segments"),
        ({"table": np.zeros((30, 2))}, "needs a table with segments"),
        ({"loss": ["log", "brier"]}, "one loss"),
        ({"loss": "auc"}, "two segments. No curve .* two classes inside it"),
        ({"loss": lambda y, guess: -1.0 * (y == guess)}, "never negative"),
    ],
)
def test_bad_requests_are_named(asked, message):
    with pytest.raises(ValueError, match=message):
        sw.allocate(GaussianNB(), **{"table": gaussians(), "repeats": 2} | asked)


def test_a_segment_among_the_test_rows_alone_is_named():
    table = sw.Table(*linear_rows(100), test=linear_rows(40), segments=np.repeat(["a", "b", "new"], [60, 40, 40]))
    with pytest.raises(ValueError, match="'new' has test rows alone"):
        sw.allocate(sw.LeastSquares(), table, repeats=2)


def test_the_overall_auc_needs_no_risk_by_class():
    assert sw.allocate(LogisticRegression(), gaussians(), 100, "overall", loss="auc", repeats=4).rows == {0: 85, 1: 15}


def test_the_result_is_strict_json_a_plot_and_a_page_that_keeps_labels_as_text(tmp_path):
    markup = "<img src=x> $x^$\x1b[2J"
    plan = sw.allocate(GaussianNB(), gaussians(labels=("plain", markup)), costs={markup: 2}, repeats=6)
    saved = json.loads(json.dumps(plan.to_dict(), allow_nan=False))
    assert (saved["rows"], saved["expected"]["gain"]["share"]) == (plan.rows, plan.expected.gain.share)
    assert sum(bar.get_width() for bar in sw.plot(plan).patches) == 600 + sum(plan.rows.values())
    sw.report(plan, tmp_path / "plan.html")
    page = (tmp_path / "plan.html").read_text(encoding="utf-8")
    assert "<img" not in page and "\x1b" not in page
    assert any("overall error rate worse" in text for text in allocation_section(plan).paragraphs)


def test_a_model_by_name_is_tried_on_a_table_with_categories():
    X, y = linear_rows(200)
    frame = pd.DataFrame(X).add_prefix("x").assign(site=np.where(np.arange(200) % 4, "town", "village"))
    plan = sw.allocate(sw.named_model("linear", classify=False), sw.Table(frame, y, segments=frame.site), repeats=4)
    assert plan.expected and plan.reweighted


@pytest.mark.parametrize("objective", ["overall", "balanced"])
def test_an_analysis_with_a_plan_has_one_today(objective):
    table, line = sites((100, 100), (20, 20), (1, 1)), sw.LeastSquares(fit_intercept=False)
    found = sw.analyze(line, table, add=60, objective=objective, rivals=False, follow_up=False, repeats=10)
    # Each site's 20 coefficients are learned from its 100 rows, of which the curve had 80.
    assert found.allocation.risk_today < 0.98 * found.curve.last_risk
    assert found.allocation.risk_today == pytest.approx(found.advice.risk_today, rel=0.03)
    segments, plan = page_of(found).further
    assert segments.grids[0].header[2:4] == ["at 160 (95%)", "forecast at 260 (90%)"]
    assert (" today. " in plan.paragraphs[0]) == (objective == "balanced")
