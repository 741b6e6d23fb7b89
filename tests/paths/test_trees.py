"""The quick forests and boosting are the very fits that scikit-learn makes."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import HistGradientBoostingClassifier as BoostedClasses
from sklearn.ensemble import HistGradientBoostingRegressor as Boosted
from sklearn.ensemble import RandomForestClassifier as ForestOfClasses
from sklearn.ensemble import RandomForestRegressor as Forest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support.models import behind_encoder
from support.path_cases import assert_matches_refit, make_job, table

import samplewise as sw
from samplewise.measure.options import Options
from samplewise.measure.prepare import prepare
from samplewise.paths.choose import choose_path
from samplewise.paths.refit import REFIT
from samplewise.paths.trees import boosting, forest, method

SIZES = [1, 2, 9, 9, 60, 150]
MODELS = {
    "forest": Forest(3, max_features=1 / 3),
    "shallow forest": Forest(3, max_depth=4, min_samples_leaf=3, min_samples_split=9),
    "forest of classes": ForestOfClasses(3),
    "forest by entropy": ForestOfClasses(3, criterion="entropy", max_leaf_nodes=9, min_samples_leaf=0.02),
    "boosting": Boosted(max_iter=4, min_samples_leaf=3, max_leaf_nodes=7, max_bins=30),
    "boosting of classes": BoostedClasses(max_iter=3, min_samples_leaf=4, max_depth=3, l2_regularization=2),
}


@pytest.fixture
def refitted(monkeypatch):
    """The sizes that were left to the estimator itself."""
    sizes, answers = [], method._answers
    monkeypatch.setattr(method, "_answers", lambda *call: answers(*call) or sizes.append(call[-1]))
    return sizes


def check(estimator, job):
    path = choose_path([estimator], job)
    if path is REFIT and job.train.weights is not None:
        pytest.skip("This scikit-learn uses weights in another way.")
    assert path is not REFIT
    assert_matches_refit(path, [estimator], job)


@pytest.mark.parametrize("kind", ["plain", "collinear", "badly scaled", "constant", "one-hot frame", "zero weights"])
@pytest.mark.parametrize("name", MODELS)
def test_the_fits_are_those_of_refitting(name, kind, refitted):
    X, signal, weights = table(kind)
    # Whole targets take the compiled forest, and others scikit-learn's trees.
    y = signal if kind in ("plain", "constant") else np.round(3 * signal)
    check(MODELS[name], make_job(MODELS[name], X, y, weights, sizes=SIZES))
    assert max(refitted) <= 2


@pytest.mark.parametrize("classes", [2, 7])
@pytest.mark.parametrize("name", ["forest of classes", "boosting of classes"])
def test_gaps_are_imputed_and_a_class_may_be_missing(name, classes, refitted):
    model = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler(), MODELS[name])
    check(model, make_job(model, *table("gaps"), sizes=[6, 30, 150], classes=classes))
    assert not refitted


@pytest.mark.parametrize("name", ["forest", "boosting"])
def test_rows_with_a_time_are_fitted_oldest_first(name, refitted):
    job = make_job(MODELS[name], *table("plain"), sizes=[30, 150])
    check(MODELS[name], replace(job, time=np.arange(150)[::-1]))
    assert not refitted


@pytest.mark.parametrize("classify", [False, True])
@pytest.mark.parametrize("name", ["forest", "boosting"])
def test_the_named_models_agree_to_the_last_tree(name, classify, refitted):
    """A hundred rounds on many distinct values, where one tie broken otherwise would show."""
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=(360, 2)), rng.integers(3, size=(360, 4))])
    model = behind_encoder(name, classify=classify)
    check(model, make_job(model, X, np.round(5 * X[:, 0] * X[:, 2] + rng.normal(size=360)), sizes=[320]))
    assert not refitted


def test_a_forest_orders_thousands_of_distinct_values(refitted):
    X = np.random.default_rng(0).normal(size=(4400, 2))
    check(ForestOfClasses(1), make_job(ForestOfClasses(), X, np.sin(9 * X).sum(axis=1), sizes=[4360]))
    assert not refitted


@pytest.mark.parametrize("weighted", [False, True])
def test_boosting_bins_a_long_table_by_the_same_sample(weighted, refitted):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(200_100, 1)), rng.uniform(0.5, 2, 200_100) if weighted else None
    model = Boosted(max_iter=2, early_stopping=False)
    check(model, make_job(model, X, np.sin(X[:, 0]), weights, sizes=[200_050]))
    assert not refitted


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 10**6), st.integers(2, 12), st.integers(1, 6), st.integers(2, 4), st.booleans())
def test_tables_full_of_ties_agree(seed, levels, fewest, classes, boost):
    rng = np.random.default_rng(seed)
    X = rng.integers(levels, size=(90, 5)).astype(float)
    model = BoostedClasses(max_iter=2, max_leaf_nodes=levels) if boost else ForestOfClasses(2)
    model.set_params(min_samples_leaf=fewest)
    check(model, make_job(model, X, X[:, 0] + rng.normal(size=90), sizes=[50], classes=classes))


@pytest.mark.parametrize(
    "model",
    [
        Forest(2, bootstrap=False),
        Forest(2, max_samples=0.5),
        ForestOfClasses(2, class_weight="balanced"),
        Boosted(max_iter=2, loss="absolute_error"),
        Boosted(max_iter=2, max_features=0.5),
        Boosted(max_iter=2, monotonic_cst=np.ones(6, dtype=int)),
        Boosted(max_iter=-1),
    ],
    ids=repr,
)
def test_other_settings_are_refitted(model):
    assert choose_path([model], make_job(model, *table("plain"))) is REFIT


@pytest.mark.parametrize("model", [Boosted(max_iter=2, early_stopping=True), Forest(2)], ids=repr)
def test_a_fit_that_cannot_be_vouched_for_is_left_to_the_estimator(model, refitted):
    X, signal, _ = table("plain")
    X[100, 0] = 1e60  # too large for a forest, which says so
    check(model, make_job(model, X, signal, sizes=[150]))
    assert refitted == [150]


def test_a_scikit_learn_that_fits_otherwise_is_noticed(monkeypatch):
    job, thresholds = make_job(Boosted(), *table("plain")), boosting._thresholds
    monkeypatch.setattr(method, "_agrees_with_library", method._passes_trial)
    assert choose_path([Boosted(max_iter=2)], job) is not REFIT
    monkeypatch.setattr(boosting, "_thresholds", lambda values, weights, bins: thresholds(values, weights, bins - 1))
    assert choose_path([Boosted(max_iter=2)], job) is REFIT


def test_only_a_passed_trial_is_kept_and_only_for_its_versions(tmp_path, monkeypatch):
    outcomes, agrees = [False, True, False], method._agrees_with_library.__wrapped__
    monkeypatch.setattr(method, "_KEPT_KERNELS", tmp_path)
    monkeypatch.setattr(method, "_passes_trial", lambda *_: outcomes.pop(0))
    assert [agrees(Forest, 0, False, 150) for _ in range(3)] == [False, True, True]
    monkeypatch.setattr(method, "version", lambda _: "99")
    assert not agrees(Forest, 0, False, 150)


@pytest.mark.parametrize("kind", ["spread", "two values", "far from zero"])
def test_large_whole_targets_are_compiled_unless_rounding_could_decide(kind, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 4)).round(2)
    prices = np.rint(3e6 * np.exp(X[:, 0] / 2 + rng.normal(size=1500) / 4))
    y = {"spread": prices, "two values": 1e9 * (X[:, 0] > 0) + 123456789, "far from zero": prices // 1e5 + 1e11}[kind]
    job = make_job(Forest(5), X, y, sizes=[1400])
    choose_path([Forest(5)], job)
    left, grow = [], forest._library_trees
    monkeypatch.setattr(forest, "_library_trees", lambda *call: left.append(call) or grow(*call))
    check(Forest(5), job)
    assert bool(left) == (kind != "spread")


def test_a_default_curve_uses_the_quick_fits_and_equals_the_refitted_one(refitted, monkeypatch):
    X, y, _ = table("plain")
    slow = sw.learning_curve(Forest(2), X, y, repeats=2, fast=False)
    grown, fit = [], Forest.fit
    monkeypatch.setattr(Forest, "fit", lambda model, X, y, **more: grown.append(len(y)) or fit(model, X, y, **more))
    quick = sw.learning_curve(Forest(2), X, y, repeats=2)
    assert quick.method == "refit" and quick.sizes[-1] not in grown and not refitted
    np.testing.assert_allclose([quick.risk, quick.train_risk], [slow.risk, slow.train_risk], rtol=1e-12)
    assert np.ptp(quick.fit_time) > 0


def test_numba_is_not_imported_until_it_is_needed():
    program = "import sys, samplewise.paths.choose; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize(("kind", "rounds"), [(ForestOfClasses, "n_estimators"), (BoostedClasses, "max_iter")])
def test_trial_fits_stop_after_one_round(kind, rounds, monkeypatch):
    fits, fit = [], kind.fit

    def watched_fit(model, X, y, **options):
        fits.append((getattr(model, rounds), len(set(y))))
        return fit(model, X, y, **options)

    monkeypatch.setattr(kind, "fit", watched_fit)
    model, rows = kind(**{rounds: 50}), sw.Table(np.arange(200.0)[:, None], np.arange(200) % 10)
    prepare([model], rows, None, [None], Options())
    assert {(1, 10), (1, 3)} <= set(fits) and max(fits)[0] < getattr(model, rounds) == 50
    with pytest.raises(ValueError, match=rounds):
        sw.learning_curve(kind(**{rounds: 0}), rows, repeats=2)


@pytest.mark.parametrize(("budget", "kept", "quick"), [(3, "boosting", False), (3, "forest", True), (60, "", True)])
def test_a_short_budget_is_not_spent_on_compiling(budget, kept, quick, tmp_path, monkeypatch):
    (tmp_path / f"{kept}_kernel._grow-1.nbi").touch()
    monkeypatch.setattr(method, "_KEPT_KERNELS", tmp_path)
    run = prepare([Forest(3)], sw.Table(np.arange(50.0)[:, None], np.arange(50)), [9], [None], Options(budget=budget))
    assert (run.path is not REFIT) == quick
