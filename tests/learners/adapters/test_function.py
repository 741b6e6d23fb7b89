import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support.models import class_rows, linear_rows
from support.running import assert_close, assert_identical

import samplewise as sw

X, y = linear_rows(120)
FEW = {"sizes": [12, 30, 90], "repeats": 4}


def ridge(X_train, y_train, X_new, weights=None, alpha=1.0):
    return Ridge(alpha).fit(X_train, y_train, weights).predict(X_new)


def probabilities(X_train, y_train, X_new):
    return LogisticRegression().fit(X_train, y_train).predict_proba(X_new)


def labels(X_train, y_train, X_new):
    return LogisticRegression().fit(X_train, y_train).predict(X_new)


def named_backwards(X_train, y_train, X_new):
    return pd.DataFrame(probabilities(X_train, y_train, X_new), columns=np.unique(y_train)).iloc[:, ::-1]


@pytest.mark.parametrize(
    "data",
    [
        sw.Table(X, y),
        sw.Table(pd.DataFrame(X, columns=list("abc")), y, weights=np.linspace(0.5, 2, 120)),
        sw.Table(X, y, groups=np.arange(120) // 2),
        sw.Table(X, y, time=np.arange(120)),
        sw.Table(X[:100], y[:100], test=(X[100:], y[100:])),
        sw.noisy_sine(),
    ],
    ids=["plain", "weights", "groups", "time", "own test", "distribution"],
)
def test_a_function_gives_the_curve_of_the_estimator_that_it_wraps(data):
    options = {"sizes": [12, 24, 48], "repeats": 4}
    wrapped = sw.learning_curve(sw.FunctionModel(ridge, classify=False), data, **options)
    assert_close(wrapped, sw.learning_curve(Ridge(), data, **options))


@pytest.mark.parametrize("names", [[0, 1], [2, 5], ["no", "yes"], ["c", "a", "b"], [False, True]], ids=str)
@pytest.mark.parametrize(
    ("function", "loss"), [(labels, None), (probabilities, None), (probabilities, "log"), (named_backwards, "brier")]
)
def test_labels_and_probabilities_of_any_classes(function, loss, names):
    features, codes = class_rows(120, classes=len(names))
    data = sw.Table(features, np.array(names)[codes])
    expected = sw.learning_curve(LogisticRegression(), data, loss=loss, fast=False, **FEW)
    assert_close(sw.learning_curve(sw.FunctionModel(function), data, loss=loss, **FEW), expected)


def test_one_column_is_the_probability_of_class_one():
    data, model = sw.Table(*class_rows(120)), sw.FunctionModel(lambda *rows: probabilities(*rows)[:, 1])
    expected = sw.learning_curve(LogisticRegression(), data, loss="auc", fast=False, **FEW)
    assert_close(sw.learning_curve(model, data, loss="auc", **FEW), expected)


def test_it_is_called_once_per_fit_whatever_the_losses_and_with_each_repeats_seed():
    calls = []

    def logged(X_train, y_train, X_new, seed):
        calls.append((len(y_train), seed))
        return probabilities(X_train, y_train, X_new)

    for _ in range(2):
        sw.learning_curves(sw.FunctionModel(logged), *class_rows(120), losses=["zero-one", "log", "f1"], **FEW)
    assert sorted(size for size, _ in calls[:12]) == [12] * 4 + [30] * 4 + [90] * 4
    assert calls[:12] == calls[12:] and len({seed for _, seed in calls}) > 1


def test_it_can_end_a_pipeline():
    wrapped, plain = (make_pipeline(StandardScaler(), last) for last in (sw.FunctionModel(ridge, False), Ridge()))
    assert_close(sw.learning_curve(wrapped, X, y, **FEW), sw.learning_curve(plain, X, y, **FEW))


def test_a_failure_at_one_size_is_a_failed_fit():
    def fussy(X_train, y_train, X_new):
        if len(y_train) < 20:
            raise RuntimeError("a batch needs 20 rows")
        return ridge(X_train, y_train, X_new)

    curve = sw.learning_curve(sw.FunctionModel(fussy, classify=False), X, y, **FEW)
    assert np.isnan(curve.risk).tolist() == [True, False, False]
    assert any("a batch needs 20 rows" in note for note in curve.notes)


@pytest.mark.parametrize(
    ("answer", "loss", "message"),
    [
        (lambda rows: None, None, "but got None"),
        (lambda rows: np.zeros(rows - 1), None, "rows of predictions for"),
        (lambda rows: np.full(rows, 7), None, "7 is none of the classes"),
        (lambda rows: np.full((rows, 2), 3.0), None, "softmax"),
        (lambda rows: np.full((rows, 3), 1 / 3), None, "3 columns of probabilities"),
        (lambda rows: np.full(rows, np.nan), None, "missing"),
        (lambda rows: np.zeros(rows), "log", "gave labels"),
    ],
)
def test_an_answer_that_cannot_be_read_is_refused(answer, loss, message):
    with pytest.raises(ValueError, match=message):
        sw.learning_curve(sw.FunctionModel(lambda X, y, new: answer(len(new))), *class_rows(120), loss=loss, **FEW)


def test_weights_that_would_be_lost_are_refused():
    with pytest.raises(ValueError, match="argument named weights"):
        sw.learning_curve(sw.FunctionModel(labels), sw.Table(*class_rows(120), weights=np.arange(1.0, 121)), **FEW)


def test_a_quantity_is_not_taken_for_classes():
    with pytest.raises(ValueError, match="classify=False"):
        sw.learning_curve(sw.FunctionModel(ridge), X, y, **FEW)


def test_a_sweep_varies_an_argument():
    options = {"param": "alpha", "values": [0.1, 100.0], "size": 30, "repeats": 4}
    swept = sw.complexity_curve(sw.FunctionModel(ridge, classify=False), X, y, **options)
    assert_close(swept, sw.complexity_curve(Ridge(), X, y, **options))


def test_workers_give_the_same_curve():
    model = sw.FunctionModel(lambda X, y, new, seed: np.random.default_rng(seed).normal(size=len(new)), False)
    assert_identical(sw.learning_curve(model, X, y, n_jobs=2, **FEW), sw.learning_curve(model, X, y, **FEW))


def test_a_checkpoint_notices_another_function(tmp_path):
    def measured(function):
        return sw.learning_curve(sw.FunctionModel(function, False), X, y, checkpoint=tmp_path / "run", **FEW)

    assert_identical(measured(ridge), again := measured(ridge))
    assert any("Resumed" in note for note in again.notes)
    with pytest.raises(ValueError, match="differs in its model"):
        measured(lambda X, y, new: ridge(X, y, new, alpha=2.0))


def test_it_races_rivals_and_is_named_in_the_report(tmp_path):
    found = sw.analyze(sw.FunctionModel(ridge, classify=False), X, y, rivals=True, repeats=4)
    assert found.advice.model == "ridge" and found.advice.rival_gains["boosting"].share < 0
    sw.report(found, tmp_path / "report.html")
    assert "FunctionModel(ridge, classify=False)" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("form", ["array", "frame", "seen only"])
def test_a_class_that_a_subset_lacks_may_have_a_column_or_not(form):
    def all_columns(X_train, y_train, X_new):
        seen = pd.DataFrame(probabilities(X_train, y_train, X_new), columns=np.unique(y_train))
        whole = seen.reindex(columns=list("abc"), fill_value=0)
        return {"array": whole.to_numpy(), "frame": whole.iloc[:, ::-1], "seen only": seen.to_numpy()}[form]

    features, codes = class_rows(120)
    data = sw.Table(features, [*np.array(["a", "c"])[codes[:-1]], "b"], time=np.arange(120))
    options = {"loss": "brier", "sizes": [20, 40], "repeats": 4}
    expected = sw.learning_curve(LogisticRegression(), data, fast=False, **options)
    assert_close(sw.learning_curve(sw.FunctionModel(all_columns), data, **options), expected)


def test_fit_params_reach_the_function():
    def weighted(X_train, y_train, X_new, trust):
        return ridge(X_train, y_train, X_new, trust)

    trust = np.linspace(0.1, 3, 120)
    found = sw.learning_curve(sw.FunctionModel(weighted, False), X, y, fit_params={"trust": trust}, **FEW)
    assert_close(found, sw.learning_curve(Ridge(), X, y, fit_params={"sample_weight": trust}, **FEW))


def test_a_function_that_never_works_is_reported_after_a_few_calls():
    calls = []
    with pytest.raises(ValueError, match="but got None"):
        sw.learning_curve(sw.FunctionModel(lambda X, y, new: calls.append(len(y))), *class_rows(1500))
    assert len(calls) <= 12
