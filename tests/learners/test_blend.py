"""The blend: scikit-learn's conventions, any table, and held-out judgements that are honest."""

import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import Ridge
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import parametrize_with_checks

import samplewise as sw
from samplewise.learners.blend import folds, linear
from samplewise.learners.blend.loops import mix_with_ranks
from samplewise.learners.compiled import decay
from samplewise.learners.named import name_of
from samplewise.paths import quick as quick_path

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
both = pytest.mark.parametrize("classify", [False, True])


def blend(classify=False, **columns):
    return sw.named_model("blend", classify=classify, **columns).set_params(random_state=0)


def answers(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


def rmse(guess, truth):
    return np.mean((guess - truth) ** 2) ** 0.5


def frame(rows, seed=0):
    """Each column adds a variance of about 1 to the signal."""
    rng = np.random.default_rng(seed)
    shop, day, hours, gap, glad = (rng.integers(most, size=rows) for most in (60, 900, 48, 2, 2))
    filler = [" ".join(f"w{i}" for i in rng.integers(900, size=6)) for _ in range(rows)]
    X = pd.DataFrame(
        {
            "shop": [f"shop {i}" for i in shop],
            "day": pd.Timestamp("2020") + pd.to_timedelta(day, "D"),
            "wait": pd.to_timedelta(hours, "h"),
            "size": np.where(gap, np.nan, rng.normal(size=rows)),
            "note": [f"{('awful', 'great')[i]} {words}" for i, words in zip(glad, filler, strict=True)],
        }
    )
    return X, 2 * (shop % 2 + gap + glad) + day / 260 + hours / 14


@parametrize_with_checks([blend(False), blend(True)])
def test_passes_scikit_learns_check(estimator, check):
    check(estimator)


@pytest.mark.parametrize("form", [lambda X: X, pl.from_pandas], ids=["pandas", "polars"])
def test_learns_from_every_kind_of_column(form):
    (X, y), (new, truth) = frame(900), frame(500, seed=1)
    model = pickle.loads(pickle.dumps(blend().fit(form(X), y)))
    assert rmse(model.predict(form(new)), truth) < 0.6
    assert sum(model.weights_.values()) == pytest.approx(1) and name_of(model) == "blend"


def test_learns_the_hour_and_the_weekday_of_a_date():
    times = pd.Timestamp("2020") + pd.to_timedelta(np.random.default_rng(0).integers(30_000, size=900), "h")
    X, y = pd.DataFrame({"time": times}), (times.day_of_week < 5) & (times.hour >= 9) & (times.hour < 17)
    assert blend(True).fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.97


def test_dropped_columns_and_new_levels_and_gaps():
    X, y = frame(300)
    model = blend(drop=["note"]).fit(X, y)
    np.testing.assert_array_equal(model.predict(X), model.predict(X.assign(note="")))
    assert abs(model.predict(X.assign(shop="new", day=pd.NaT)).mean() - y.mean()) < 0.5


@both
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_finds_a_few_columns_among_many(classify, form):
    rng = np.random.default_rng(0)
    X = (rng.random((900, 1000)) < 0.2) * 1.0
    y = X[:, 3] + X[:, 650] > 0
    assert blend(classify).fit(form(X[:400]), y[:400]).score(form(X[400:]), y[400:]) > 0.8


@both
@pytest.mark.parametrize(("rows", "columns"), [(100, 5), (400, 5), (150, 300)])
def test_without_signal_it_is_within_a_hundredth_of_the_constant(classify, rows, columns):
    ratios = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(rows + 1000, columns)), rng.exponential(size=rows + 1000)
        y, loss = (y > 1.5, lambda said, y: log_loss(y, said)) if classify else (y, rmse)
        said = answers(blend(classify).fit(X[:rows], y[:rows]), X[rows:])
        ratios.append(loss(said, y[rows:]) / loss(np.full(1000, y[:rows].mean()), y[rows:]))
    assert np.mean(ratios) < 1.01


def test_probabilities_are_near_the_true_ones():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5000, 4))
    truth = expit(1.5 * X[:, 0] + X[:, 1] * X[:, 2] - 1)
    said = blend(True).fit(X[:2000], rng.random(2000) < truth[:2000]).predict_proba(X[2000:])[:, 1]
    by_fifth = pd.Series(said - truth[2000:]).groupby(pd.qcut(said, 5), observed=True).mean()
    assert by_fifth.abs().max() < 0.04


def test_near_copies_in_a_group_flatter_no_member():
    rng, groups, shares = np.random.default_rng(0), np.repeat(np.arange(100), 5), []
    for _ in range(8):  # one table of a hundred groups can show a signal by chance
        X, y = rng.normal(size=(100, 4))[groups] + rng.normal(size=(500, 4)) / 1000, rng.normal(size=100)[groups]
        shares.append([rmse(blend().fit(X, y, groups=each).out_of_fold_, y) / y.std() for each in (None, groups)])
    parted, kept = np.mean(shares, axis=0)
    assert parted < 0.5 and kept > 0.98


def test_a_few_rows_that_recur_are_learned_by_heart():
    X = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (25, 1))
    assert blend(True).fit(X, X[:, 0] ^ X[:, 1]).score(X, X[:, 0] ^ X[:, 1]) == 1


def test_weights_decide_between_rows_that_disagree():
    X, side = np.random.default_rng(0).normal(size=(600, 2)), np.tile([1, -1], 300)
    model = blend().fit(X, side * X[:, 0], sample_weight=np.where(side > 0, 9, 1))
    assert np.polyfit(X[:, 0], model.predict(X), 1)[0] == pytest.approx(0.8, abs=0.1)


def test_out_of_fold_probabilities_point_at_wrong_labels():
    X = np.random.default_rng(0).normal(size=(300, 3))
    wrong = np.argsort(-np.abs(X[:, 0]))[10:110:20]
    y = (X[:, 0] > 0) ^ np.isin(np.arange(300), wrong)
    own = blend(True).fit(X, y).out_of_fold_[np.arange(300), y.astype(int)]
    assert set(wrong) <= set(np.argsort(own)[:10])


def test_many_classes_and_one_of_a_single_row():
    rng = np.random.default_rng(0)
    y = np.r_[np.arange(900) % 30, 30]
    X = rng.normal(size=(31, 8))[y] + rng.normal(size=(901, 8)) / 4
    model = blend(True).fit(X[300:], y[300:])
    assert model.score(X[:300], y[:300]) > 0.95 and (model.predict_proba(X) > 0).all()


def test_a_long_table_is_fitted_on_one_fold(monkeypatch):
    monkeypatch.setattr(folds, "_FITTED", {})
    X = np.random.default_rng(0).uniform(-2, 2, size=(2500, 3))
    y = np.sin(X[:, 0] * X[:, 1])
    model = blend().fit(X[:2000], y[:2000])
    assert rmse(model.predict(X[2000:]), y[2000:]) < 0.1 and 0 < np.isfinite(model.out_of_fold_).mean() < 0.2


def test_predicting_more_rows_takes_no_more_working_memory():
    X = np.random.default_rng(0).normal(size=(40_000, 2))
    model, peaks = blend().fit(X[:100], X[:100, 0]), []
    for rows in (10_000, 40_000):
        tracemalloc.start()
        model.predict(X[:rows])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.integers(0, 10**6), st.integers(1, 40), st.integers(1, 5), st.sampled_from([1e-100, 1.0, 1e100]), st.booleans()
)
def test_any_small_table_gives_finite_answers_in_any_row_order(seed, rows, levels, unit, classify):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(levels, size=(rows, 3)) * unit, rng.integers(4, size=rows) * (1 if classify else unit)
    X[rng.random(X.shape) < 0.1] = np.nan
    said, backwards = (answers(blend(classify).fit(X[::step], y[::step]), 2 * X) for step in (1, -1))
    assert np.isfinite(said).all()
    np.testing.assert_array_equal(said, backwards)
    weighted = blend(classify).fit(X, y, rng.exponential(size=rows) ** 4, groups=rng.integers(levels, size=rows))
    assert np.isfinite(answers(weighted, X)).all()


@pytest.mark.parametrize("loss", ["squared", "zero-one", "brier"])
@pytest.mark.parametrize("kind", ["frame", "prose", "groups and weights", "sparse"])
def test_a_curve_is_that_of_refitting(kind, loss, monkeypatch):
    X, y = frame(240)
    X = X if kind == "prose" else X.drop(columns="note").assign(shop=X["shop"].str[-1])
    X = sparse.csr_array(pd.get_dummies(X["shop"]).to_numpy(float)) if kind == "sparse" else X
    more = {"groups": np.arange(240) // 3, "weights": 1 + np.arange(240) % 4} if kind.startswith("groups") else {}
    table = sw.Table(
        X, y if loss == "squared" else np.array(["a", "b", "c"])[np.digitize(y, [6, 10])], time="none", **more
    )
    model, left, with_refits = sw.named_model("blend", classify=loss != "squared"), [], quick_path.with_refits
    monkeypatch.setattr(quick_path, "with_refits", lambda *call: left.extend(call[-1]) or with_refits(*call))
    quick, slow = (
        sw.learning_curve(model, table, sizes=[12, 80], repeats=2, loss=loss, fast=fast) for fast in (True, False)
    )
    assert bool(left) == (kind != "prose") and not any(left) and np.isfinite(quick.variance).all()
    np.testing.assert_allclose([quick.risk, quick.train_risk], [slow.risk, slow.train_risk], rtol=1e-9)


@pytest.mark.parametrize("dropped", [[], ["note"]])
def test_a_fit_on_expanded_rows_is_the_fit_on_the_users_own(dropped):
    X, y = frame(400)
    model = blend().set_params(drop=dropped)
    schema = model.encoder().schema_of(X)
    pairs = (model, X), (model.for_expanded_rows(schema), model.encoder().expand(X, schema))
    own, once = (each.fit(rows[:150], y[:150]).predict(rows[150:]) for each, rows in pairs)
    np.testing.assert_allclose(own, once, rtol=1e-9)


def test_words_that_no_training_row_had_do_not_sway_the_known_ones():
    rng = np.random.default_rng(0)
    glad = rng.random(300) < 0.5
    X = pd.DataFrame({"note": [f"a {('bad', 'good')[int(g)]} day for order n{i}" for i, g in enumerate(glad)]})
    y = glad ^ (rng.random(300) < 0.1)
    assert log_loss(y[200:], blend(True).fit(X[:200], y[:200]).predict_proba(X[200:])) < 0.5


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("cell", [np.nan, 1e6])
def test_a_new_gap_or_far_value_in_a_wide_table_does_little_harm(form, cell):
    X = np.random.default_rng(0).normal(size=(300, 120))
    y = X[:, :20].sum(axis=1)
    X[:, 0] += 2000
    X[250::5, 0] = cell
    assert rmse(blend().fit(form(X[:250]), y[:250]).predict(form(X[250:])), y[250:]) < y.std() / 2


def test_a_curve_without_a_column_of_a_matrix_lacks_just_that_one():
    X = np.random.default_rng(0).normal(size=(200, 3))
    y, model = X[:, 1] + X[:, 2], sw.named_model("blend", classify=False)
    dropped = sw.learning_curve(sw.named_model("blend", classify=False, drop=[0]), X, y, sizes=[80], repeats=2)
    assert dropped.risk == sw.learning_curve(model, X[:, 1:], y, sizes=[80], repeats=2).risk


def test_the_compiled_exponential_is_close_and_never_rises():
    x = np.geomspace(1e-4, 1e30, 2000, dtype=np.float32)
    found = np.array([decay(each) for each in x])
    assert np.abs(found - np.exp(-x)).max() < 1e-5 and (np.diff(found) <= 0).all() and found[-1] == 0


@given(st.integers(0, 10**6), st.integers(1, 40))
@settings(max_examples=25, deadline=None)
def test_ranks_between_knots_are_those_of_interpolation(seed, levels):
    rng = np.random.default_rng(seed)
    knots = np.sort([0, *rng.integers(levels + 1, size=31), levels]) / levels
    ranks, values = np.searchsorted(knots, knots) / 33, np.r_[knots, rng.random(50)]
    mix_with_ranks(positions := values[:, None].copy(), np.arange(1), knots[None], ranks[None])
    np.testing.assert_allclose(positions[:, 0], (values + np.interp(values, knots, ranks)) / 2)


@pytest.mark.parametrize(("categories", "form"), [([9], np.asarray), (["a"], np.asarray), ([0], pd.DataFrame)])
def test_categories_that_would_be_ignored_are_refused(categories, form):
    with pytest.raises(ValueError, match="positions in a matrix"):
        blend().set_params(categories=categories).fit(form(np.eye(5)), np.arange(5.0))


def test_an_advised_blend_has_the_noise_floor_of_a_table_with_categories():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=1500), "kind": rng.choice(list("abc"), 1500)})
    advice = sw.analyze(None, X, np.sin(3 * X.x) * (X.kind == "a") + rng.normal(0, 0.3, 1500), repeats=2).advice
    floors = {name: curve.noise_floor for name, curve in advice.curves.items()}
    assert floors["blend"] is None and floors["linear"].value == pytest.approx(0.09, rel=0.15)
    assert replace(advice, later=replace(advice.later, low=1.0)).noise_floor == floors["linear"]


def test_dropping_columns_of_a_sparse_matrix_is_refused():
    with pytest.raises(ValueError, match="sparse matrix"):
        blend().set_params(drop=[1]).fit(sparse.eye_array(9, format="csr"), np.arange(9.0))


@pytest.mark.parametrize("columns", [7, 60])
def test_the_additive_members_ridge_is_scikit_learns_on_long_and_on_wide_rows(columns):
    X, Y = (rng := np.random.default_rng(0)).normal(size=(30, columns)), rng.normal(size=(30, 2))
    expected = [Ridge(penalty, fit_intercept=False).fit(X, Y).coef_.T for penalty in linear._PENALTIES]
    np.testing.assert_allclose(linear._ridge(X, Y), expected, atol=1e-9)
