"""pick, recheck and review, against tables whose truth is known."""

import json

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import samplewise as sw
from samplewise.questions.labels.contrast import contrast
from samplewise.questions.labels.opinion import Opinion, flat
from samplewise.questions.labels.wrong import wrong_share
from samplewise.show.pages import page_of

MARK = "samplewise_pick"


def classes(rows, seed=0, apart=4.0):
    """Two normal classes, `apart` standard deviations from each other in the first of four columns."""
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=rows)
    return rng.normal(size=(rows, 4)) + np.outer(y - 0.5, [apart, 0, 0, 0]), y


def quantity(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (rows, 3))
    return X, 10 + X[:, 0] ** 3 + X[:, 1] + 0.2 * rng.normal(size=rows)


def flipped(y, share, seed=0):
    return np.where(np.random.default_rng([seed, 1]).random(len(y)) < share, 1 - y, y)


def quick(X, y):
    return Opinion.of(sw.Table(X, y).rows, 0, classify=True)


def kinds(result):
    return {finding.kind for finding in result.findings}


def test_picked_rows_lie_near_the_boundary_and_every_tenth_is_random():
    offered = classes(2000, 1)[0]
    found = sw.pick(LogisticRegression(), classes(200, apart=3), offered, add=100)
    is_random, near = np.array(found.marks) == "random", np.abs(offered[found.rows, 0])
    assert len(set(found.rows)) == 100
    assert np.flatnonzero(is_random).tolist() == list(range(9, 100, 10))
    assert near[~is_random].mean() < 0.7 < 1.2 < near[is_random].mean()
    assert found.gain.low < found.gain.share < found.gain.high
    assert found.gain.share > found.random_gain.share
    assert found.worth > 100


def test_a_batch_is_not_of_twins():
    offered = classes(300, 1)[0].repeat(4, axis=0)
    found = sw.pick(LogisticRegression(), classes(200, apart=3), offered + 1e-6 * classes(1200, 2)[0], add=40)
    picked = found.rows[np.array(found.marks) == "picked"]
    assert len(set(picked // 4)) == len(picked) == 36


def test_picked_quantities_beat_random_ones():
    def lead(seed):
        (X, y), model = quantity(3100, seed), KNeighborsRegressor()
        rows = 100 + sw.pick(model, (X[:100], y[:100]), X[100:2100], add=100).rows
        picked, usual = (model.fit(X[k], y[k]).score(X[2100:], y[2100:]) for k in (np.r_[:100, rows], np.r_[:200]))
        return picked - usual

    assert np.median([lead(seed) for seed in range(5)]) > 0


def test_unlabelled_rows_do_not_make_a_class_look_rare():
    assert sw.pick(LogisticRegression(), classes(100), classes(2000, 1)[0], add=9).curve.setup.loss == "zero-one"


def test_a_linear_regression_gets_random_rows():
    found = sw.pick(Ridge(), quantity(100), quantity(500, 1)[0], add=20)
    assert (found.beats_chance, found.has_signal, found.gain, found.worth) == (False, True, found.random_gain, 20)


def test_without_signal_nothing_is_promised():
    table, model = sw.Table(*classes(300, apart=0)), LogisticRegression()
    picked, checked = sw.pick(model, table, classes(500, 1)[0], add=50), sw.recheck(model, table)
    assert "would not beat chance" in page_of(picked).headline
    assert set(picked.marks) == {"random"}
    assert (checked.has_signal, checked.wrong_low) == (False, 0)
    assert all(gain.low <= gain.share == 0 for gain in (picked.gain, checked.gain, checked.rows_gain))
    assert sw.review(model, table, classes(200, 1, apart=0)).batch == "unsure"


def test_picked_rows_are_trained_on_but_are_no_test_and_their_mark_is_no_feature():
    X, y = classes(300, apart=8)
    marks = np.where(np.arange(300) < 60, "picked", None)
    frame = pd.DataFrame(X).rename(columns=str).assign(**{MARK: marks})
    table = sw.Table(frame, np.where(np.arange(300) < 60, 1 - y, y))
    curve = sw.learning_curve(sw.named_model("linear", classify=True), table, sizes=[240], repeats=10)
    assert curve.risk[0] < 0.02 < 0.15 < curve.train_risk[0]
    assert table.rows.X[MARK].nunique() == 1
    assert "picked" in kinds(curve)
    assert len(sw.pick(sw.named_model("linear", classify=True), table, frame.drop(columns=MARK), add=5).rows) == 5


def test_recheck_finds_wrong_labels_and_their_share():
    X, y = classes(600)
    given = np.array(["no", "yes"], object)[noisy := flipped(y, 0.15)]
    given[:5] = None
    found = sw.recheck(sw.named_model("knn", classify=True), (X, given), count=60, cost_per_check=1, cost_per_row=3)
    assert np.mean(noisy[found.rows] != y[found.rows]) > 0.9
    assert np.mean((found.expected == "yes") == y[found.rows]) > 0.9
    assert found.wrong_low > 0.05 and found.wrong_low < np.mean(noisy != y) < found.wrong_high
    assert (found.new_rows, found.cost) == (20, 60)
    assert found.gain.share > 4 * found.rows_gain.share


def test_recheck_finds_slipped_decimal_points():
    X, y = quantity(300)
    slipped = np.flatnonzero(X[:, 0] < 1)[:8]
    found = sw.recheck(Ridge(), (X, np.where(np.isin(range(300), slipped), 100 * y, y)), count=8)
    assert set(found.rows) == set(slipped)
    assert np.abs(found.expected - y[found.rows]).max() < 3


def test_a_quantity_of_two_values_shows_no_wrong_labels():
    assert sw.recheck(Ridge(), classes(200, apart=3)).wrong_low == 0


def test_a_dozen_rows_give_answers_that_claim_little():
    (X, y), model = classes(300, apart=3), LogisticRegression()
    assert len(sw.pick(model, (X[:12], y[:12]), X[12:], add=20).rows) == 20
    found = sw.review(model, (X[:12], y[:12]), (X[12:], y[12:]))
    assert found.batch != "worse" and found.gain.low < 0.5


@pytest.mark.parametrize(("apart", "shares"), [(1.5, (0, 0)), (6, (0, 0)), (4, (0.1, 0.1)), (5, (0.25, 0.02))])
def test_the_range_of_the_wrong_share_holds_the_truth(apart, shares):
    held = []
    for seed in range(10):
        X, y = classes(800, seed, apart)
        noisy = flipped(y, np.take(shares, y), seed)
        found = wrong_share(quick(X, noisy))
        held.append(found.low <= np.mean(noisy != y) <= found.high)
    assert sum(held) >= 8


def test_sound_rows_are_seldom_called_worse_and_spoiled_ones_mostly():
    def is_worse(seed, share):
        X, y = classes(400, seed, apart=3)
        rows = sw.Table(X, flipped(y, share * (np.arange(400) >= 250), seed)).rows
        return contrast(rows, rows.index >= 250, classify=True, seed=0).is_worse

    assert sum(is_worse(seed, 0) for seed in range(40)) <= 4
    assert sum(is_worse(seed, 0.2) for seed in range(10)) >= 9


def test_review_tells_sound_rows_from_spoiled_ones_even_under_a_vendors_name():
    model, (X, y) = sw.named_model("tree", classify=True), classes(700)
    frame = pd.DataFrame(X).rename(columns=str).assign(vendor=pd.Categorical(["a", "b"] * 200 + ["c"] * 300))
    old = sw.Table(frame[:400], y[:400])
    sound, spoiled = (sw.review(model, old, (frame[400:], flipped(y[400:], share))) for share in (0, 0.25))
    assert (sound.batch, sound.as_forecast, spoiled.batch) == ("as-good", True, "worse")
    assert spoiled.more_wrong_low < 0.25 < spoiled.more_wrong_high
    # The tree can set a named vendor's rows apart. Without the name they do harm.
    unnamed = sw.review(model, (X[:400], y[:400]), (X[400:], flipped(y[400:], 0.25)))
    assert (unnamed.batch, unnamed.as_forecast, unnamed.gain.high < 0) == ("worse", False, True)


def test_a_new_city_with_its_own_prices_is_different_and_so_are_later_rows_of_a_trend():
    (X, y), is_new = quantity(600), np.arange(600) >= 400
    frame, model = pd.DataFrame(X).rename(columns=str), sw.named_model("linear", classify=False)
    city = frame.assign(city=pd.Categorical(np.where(is_new, "c", ["a", "b"] * 300))), y + 3 * is_new
    trend = frame.assign(day=pd.date_range("2020", periods=600)), y + np.arange(600) / 100
    for X, y in (city, trend):
        assert sw.review(model, (X[:400], y[:400]), (X[400:], y[400:])).batch == "different"


def test_a_shift_towards_hard_rows_or_one_class_is_no_alarm():
    X, y = classes(1500, 1, apart=2)
    hard, most = np.abs(X[:, 0]) < 0.6, (y == 1) | (np.arange(1500) % 8 == 0)
    first, second = (sw.review(LogisticRegression(), classes(600, apart=2), (X[k], y[k])) for k in (hard, most))
    assert (first.batch, first.columns, first.classes) == ("different", [0], [])
    assert (second.batch, sorted(second.classes)) == ("different", [0, 1])
    assert page_of(first).tone == "go"


def test_a_batch_in_another_unit_is_worse_and_a_new_class_is_named():
    X, y = quantity(200, 1)
    assert (found := sw.review(Ridge(), quantity(300), (X, 100 * y))).batch == "worse"
    assert found.columns == ["y"]
    X, y = classes(200, 1)
    assert 2 in sw.review(LogisticRegression(), classes(300), (X, np.where(X[:, 1] > 0.5, 2, y))).classes


def test_old_rows_and_old_groups_in_a_batch_pass_for_no_gain():
    rng, model = np.random.default_rng(0), KNeighborsRegressor(1)
    groups = np.arange(300) % 100
    X, y = rng.normal(size=(100, 3))[groups] + 0.01 * rng.normal(size=(300, 3)), rng.normal(size=100)[groups]
    old, batch = (sw.Table(X[k], y[k], groups=groups[k] + 1000) for k in (slice(200), slice(299, 199, -1)))
    assert sw.review(model, old, batch).gain.high < 0.15
    found = sw.review(model, (X[:70], y[:70]), (X[20:100], y[20:100]))
    assert (found.rows, "copies" in kinds(found)) == (30, True)


def labels_only(X, y, new):
    return LogisticRegression().fit(X, y).predict(new)


def prose(X, y):
    words = np.array([["dull", "slow", "poor"], ["fine", "quick", "good"]])
    said = words[(X[:, :1] + X[:, 1:] > 0).astype(int), range(3)]
    return [f"order {i} was {' and '.join(each)}" for i, each in enumerate(said)]


FORMS = {
    "the blend": (None, lambda X, y: X, {}, {}),
    "no probabilities": (RidgeClassifier(), lambda X, y: sparse.csr_matrix(X), {}, {"loss": "auc"}),
    "a function": (sw.FunctionModel(labels_only, True), lambda X, y: X.tolist(), {}, {"loss": "f1"}),
    "prose": (sw.named_model("linear", classify=True), prose, {}, {"loss": "log"}),
    "pictures": (make_pipeline(FunctionTransformer(flat), RidgeClassifier()), lambda X, y: X.reshape(-1, 2, 2), {}, {}),
    "groups": (LogisticRegression(), lambda X, y: X, {"groups": np.arange(150) // 3}, {"budget": 60}),
    "time": (LogisticRegression(), lambda X, y: X, {"time": np.arange(150), "weights": 1 + np.arange(150) % 3}, {}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_model_and_table_gets_an_answer_a_page_and_json(form, tmp_path):
    (model, shaped, design, options), (X, y) = FORMS[form], classes(250, apart=3)
    X = shaped(X, y)
    table = sw.Table(X[:150], y[:150], **design)
    picked, checked = sw.pick(model, table, X[150:], add=20, **options), sw.recheck(model, table, **options)
    reviewed = sw.review(model, table, (X[150:], flipped(y[150:], 0.5)), **options)
    assert (len(set(picked.rows)), len(set(checked.rows)), reviewed.batch) == (20, 15, "worse")
    for found in (picked, checked, reviewed):
        gain = json.loads(json.dumps(found.to_dict(), allow_nan=False))["gain"]
        assert gain["low"] <= gain["share"] <= gain["high"] < 1
        assert str(found.gain) in repr(found)
        assert form != "the blend" or "<svg" in found._repr_html_()


def test_a_cluster_changes_no_number():
    distributed = pytest.importorskip("distributed")

    def answers():
        table, (X, y) = sw.Table(*classes(100)), classes(60, 1)
        model = LogisticRegression()
        return sw.pick(model, table, X, add=10), sw.recheck(model, table), sw.review(model, table, (X, y))

    alone = [each.to_dict() for each in answers()]
    local = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    cluster = distributed.Client(**local, n_workers=1, threads_per_worker=2)
    with cluster, joblib.parallel_config(backend="dask"):
        assert [each.to_dict() for each in answers()] == alone


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda X, y: sw.pick(None, (X, y), X[:5], add=6), "from 1 to 5, the unlabelled rows"),
        (lambda X, y: sw.pick(None, (X, y), X[:0], add=1), "no unlabelled rows"),
        (lambda X, y: sw.pick(None, (X, y), X[:, :2], add=1), "has 2 columns"),
        (lambda X, y: sw.pick(None, X, X, add=1), "must be sw.Table"),
        (lambda X, y: sw.recheck(None, (X, y), count=51), "from 1 to 50"),
        (lambda X, y: sw.recheck(None, (X, y), cost_per_check=2), "both"),
        (lambda X, y: sw.review(None, (X, y), (X, y)), "in the table already"),
        (lambda X, y: sw.review(None, (pd.DataFrame(X), y), (pd.DataFrame(X[:, :3]), y)), "lacks 3"),
        (lambda X, y: sw.review(None, (X, y.astype(str)), (X + 1, (y + 2).astype(str))), "none of the table's classes"),
    ],
)
def test_bad_input_is_named(ask, message):
    with pytest.raises(ValueError, match=message):
        ask(*classes(50))


def test_analyze_leads_to_unlabelled_rows_and_wrong_labels_only_where_there_are_some():
    def leads(X, y):
        found = sw.analyze(None, X, y, repeats=4)
        return [step.code.split()[1] for step in page_of(found).steps if step.code.startswith("samplewise")]

    X, y = classes(600)
    assert leads(X, np.where(np.arange(600) < 500, flipped(y, 0.15), np.nan)) == ["recheck", "pick"]
    assert leads(*classes(500, apart=1.5)) == leads(*classes(500, apart=0)) == []


@pytest.mark.parametrize("objective", ["overall", "balanced", "worst"])
def test_a_plan_buys_nothing_from_a_vendor_with_wrong_labels(objective):
    (X, y), vendors = classes(900), np.array(["a", "b", "vendor"] * 300)
    table = sw.Table(X, flipped(y, 0.23 * (vendors == "vendor")), segments=vendors)
    plan = sw.allocate(sw.named_model("tree", classify=True), table, add=600, objective=objective, repeats=6)
    assert (plan.rows["vendor"], sum(plan.rows.values())) == (0, 600)
    assert any("nothing from 'vendor'" in note for note in plan.notes)


def test_a_segment_that_is_only_hard_is_still_bought_from():
    X, y = classes(900, apart=2)
    table = sw.Table(X, y, segments=np.where(np.abs(X[:, 0]) < 0.5, "hard", "easy"))
    assert sw.allocate(sw.named_model("tree", classify=True), table, add=600, repeats=6).rows["hard"] > 300


@pytest.mark.parametrize(("loss", "beats_chance"), [("zero-one", True), ("auc", False)])
def test_a_linear_classifier_picks_only_for_its_labels(loss, beats_chance):
    found = sw.pick(LogisticRegression(), classes(200, apart=3), classes(2000, 1)[0], add=100, loss=loss)
    assert found.beats_chance == beats_chance
