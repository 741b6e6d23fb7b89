import numpy as np
import pytest
from scipy.sparse import csr_array, csr_matrix
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support.path_cases import CONVERGED, assert_matches_refit, make_job, table

import samplewise as sw
from samplewise.paths import refit
from samplewise.paths.choose import choose_path
from samplewise.paths.logistic import objective
from samplewise.paths.logistic.method import LOGISTIC

SIZES = [2, 9, 30, 31, 150]


def assert_one_pass(model, job):
    path = choose_path([model], job)
    assert path.name == "logistic"
    assert_matches_refit(path, [model], job)


@pytest.mark.parametrize("classes", [2, 6])
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("wide", {}),
        ("constant", {"fit_intercept": False}),
        ("zero weights", {"class_weight": "balanced"}),
        ("weights", {"class_weight": {"a": 0.2, "b": 3}, "C": 0.1}),
    ],
)
def test_unscaled_rows(kind, options, classes):
    model = LogisticRegression(**options, **CONVERGED)
    assert_one_pass(model, make_job(model, *table(kind), sizes=SIZES, classes=classes))


@pytest.mark.parametrize(("form", "classes"), [(csr_array, 2), (csr_matrix, 3)])
def test_sparse_rows_with_gaps(form, classes):
    X, signal, weights = table("gaps and weights")
    model = make_pipeline(SimpleImputer(), StandardScaler(with_mean=False), LogisticRegression(**CONVERGED))
    assert_one_pass(model, make_job(model, form(X), signal, weights, sizes=SIZES, classes=classes))


def test_too_many_coefficients_for_a_hessian(monkeypatch):
    monkeypatch.setattr(objective, "MOST_FACTORED", 0)
    model = make_pipeline(StandardScaler(), LogisticRegression(**CONVERGED))
    assert_one_pass(model, make_job(model, *table("wide"), sizes=SIZES))


def test_a_new_row_far_on_the_wrong_side(monkeypatch):
    X, signal, _ = table("plain")
    X[60] = X[np.argmax(signal)] * 1e4 - X[np.argmin(signal)] * 1e4
    signal[60] = signal.min()
    model = LogisticRegression(**CONVERGED)
    job = make_job(model, X, signal, sizes=[60, 61], classes=2)
    assert_matches_refit(LOGISTIC, [model], job)


@pytest.mark.parametrize("load", [load_breast_cancer, load_iris])
def test_the_default_classifier_gives_the_refitted_curve_without_refitting(load, monkeypatch):
    def curves(fast):
        model, (X, y) = sw.named_model("linear", classify=True), load(return_X_y=True)
        return sw.learning_curves(model, X, y, losses=["zero-one", "log"], sizes=[8, 30, 1.0], repeats=4, fast=fast)

    slow = curves(False)
    monkeypatch.setattr(refit, "refit_block", lambda *_: pytest.fail("a size was refitted"))
    fast = curves(True)
    assert fast["log"].method == "logistic"
    np.testing.assert_allclose(fast["log"].risk, slow["log"].risk, rtol=0.01)
    np.testing.assert_allclose(fast["zero-one"].risk, slow["zero-one"].risk, atol=0.003)


def test_a_solver_that_runs_out_of_iterations_is_refitted_and_noted():
    curve = sw.learning_curve(LogisticRegression(), *load_breast_cancer(return_X_y=True), sizes=[400], repeats=2)
    assert curve.method == "refit"
    assert any("ConvergenceWarning" in note for note in curve.notes)


def test_separable_sizes_under_a_weak_penalty_are_the_estimators_own():
    """The optimum's scores are several times those at which the estimator stops."""
    model = make_pipeline(StandardScaler(), LogisticRegression(C=1e6))
    assert_matches_refit(LOGISTIC, [model], make_job(model, *table("wide"), sizes=[20, 25, 30], classes=2))


@pytest.mark.parametrize(
    "options", [{"solver": "liblinear"}, {"solver": "saga", "l1_ratio": 1}, {"C": np.inf}, {"max_iter": 2}, {"tol": 1}]
)
def test_other_objectives_and_early_stops_are_refitted(options):
    model = LogisticRegression(**options)
    assert choose_path([model], make_job(model, *table("plain"), classes=2)).name == "refit"
