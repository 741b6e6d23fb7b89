import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support.exact import through_origin, two_points

import samplewise as sw

NOISY = sw.Discrete([0, 0, 1], [1, 3, -2], [0.2, 0.3, 0.5])
LABELS = sw.Discrete([0, 0, 1], ["cat", "dog", "dog"], [0.3, 0.1, 0.6])


class Jitter(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.mean_ = np.mean(y) + np.random.default_rng().normal()
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)


def test_the_mean_has_its_closed_form():
    curve = sw.exact_curve(DummyRegressor(), NOISY, sizes=range(1, 7))
    spread, n = NOISY.p @ (NOISY.y - NOISY.p @ NOISY.y) ** 2, curve.sizes
    np.testing.assert_allclose(curve.risk, spread * (1 + 1 / n))
    np.testing.assert_allclose(curve.train_risk, spread * (1 - 1 / n), atol=1e-15)
    np.testing.assert_allclose(curve.variance, spread / n)
    np.testing.assert_allclose(curve.noise, 0.48)
    np.testing.assert_allclose(curve.bias, spread - 0.48)
    assert (curve.step_signs == -1).all()
    assert len(curve.notes) == 1
    assert "floating point" in curve.notes[0]


@pytest.mark.parametrize("loss", ["squared", "absolute", "zero-one", lambda y, h: np.abs(y - h) ** 3])
def test_fitting_agrees_with_evaluating_from_counts(loss):
    estimator = sw.LeastSquares(alpha=0.37)
    counted, fitted = (sw.exact_curve(e, NOISY, sizes=[2, 4], loss=loss) for e in (estimator, make_pipeline(estimator)))
    pd.testing.assert_frame_equal(counted.to_frame(), fitted.to_frame(), rtol=1e-7)


@pytest.mark.parametrize("loss", [None, "brier"])
def test_classification_against_every_ordered_training_set(loss):
    tree, truth = DecisionTreeClassifier(random_state=0), (LABELS.y == "dog") * 1.0
    weights, says = [], []
    for rows in map(list, product(range(3), repeat=3)):
        model = clone(tree).fit(LABELS.X[rows], LABELS.y[rows])
        dog = model.predict_proba(LABELS.X) @ (model.classes_ == "dog")
        says.append(dog if loss else model.predict(LABELS.X) == "dog")
        weights.append(LABELS.p[rows].prod())
    says = np.array(says, dtype=float)
    curve = sw.exact_curve(tree, LABELS, sizes=[3], loss=loss)
    assert curve.loss == (loss or "zero-one")
    assert curve.risk == pytest.approx(weights @ (says - truth) ** 2 @ LABELS.p)
    assert curve.variance == pytest.approx(weights @ (says - weights @ says) ** 2 @ LABELS.p)
    assert curve.noise == pytest.approx(0.075)
    assert curve.bias + curve.variance + curve.noise == pytest.approx(curve.risk)


def test_losses_without_a_split():
    auc = sw.exact_curve(DummyClassifier(), LABELS, sizes=[1, 3], loss="auc")
    assert auc.risk == pytest.approx([0.5, 0.5])
    assert (auc.variance, auc.bias) == (None, None)
    assert np.isnan(auc.step_signs).all()
    log = sw.exact_curve(DummyClassifier(strategy="uniform", random_state=0), LABELS, sizes=[1], loss="log")
    assert log.risk == pytest.approx(0.42 * -np.log(np.finfo(float).eps))


def test_a_bounded_loss_is_pruned():
    points = sw.Discrete([0, 1], [0, 1], [0.999, 0.001])
    curve = sw.exact_curve(KNeighborsClassifier(1), points, sizes=[300])
    assert curve.low <= 0.001 * 0.999**300 <= curve.high < 1.001 * curve.low


def test_a_regressor_that_averages_targets_is_pruned(monkeypatch):
    fits, fit = [], DummyRegressor.fit
    monkeypatch.setattr(DummyRegressor, "fit", lambda *arguments: fits.append(1) or fit(*arguments))
    curve = sw.exact_curve(DummyRegressor(), sw.Discrete([0, 1], [0, 1], [0.999, 0.001]), sizes=[1_000])
    assert curve.low <= 0.001 * 0.999 * 1.001 <= curve.high < (1 + 1e-8) * curve.low
    assert len(fits) < 40


@pytest.mark.parametrize("classifier", [LogisticRegression(), SVC()])
def test_a_single_class_is_predicted_when_the_estimator_refuses_it(classifier):
    curve = sw.exact_curve(classifier, LABELS, sizes=[1, 2])
    assert curve.risk[0] == pytest.approx(2 * 0.3 * 0.7)
    assert any("single class" in note for note in curve.notes)


def test_sizes_at_which_a_fit_fails_are_unknown():
    curve = sw.exact_curve(KNeighborsRegressor(3), two_points(0.5), sizes=range(1, 5))
    assert np.isnan(curve.risk).tolist() == np.isnan(curve.variance).tolist() == [True, True, False, False]
    assert "2 sizes (1 and 2)" in curve.notes[1]
    assert "n_neighbors" in curve.notes[1]
    json.dumps(curve.to_dict(), allow_nan=False)
    with pytest.raises(ValueError, match="every size"):
        sw.exact_curve(KNeighborsRegressor(9), NOISY, sizes=[1, 2])


def test_a_fit_that_depends_on_row_order_is_noted():
    assert "order" in sw.exact_curve(KNeighborsRegressor(1), NOISY, sizes=[2, 3]).notes[1]


@pytest.mark.parametrize(
    "estimator", [RandomForestRegressor(3), make_pipeline(DecisionTreeRegressor()), Ridge(solver="sag"), Jitter()]
)
def test_a_randomised_estimator_needs_a_seed(estimator):
    with pytest.raises(ValueError, match="random_state=0"):
        sw.exact_curve(estimator, NOISY, sizes=[3])


def test_columns_keep_their_names():
    points = sw.Discrete(pd.DataFrame({"junk": [5, 1, 2], "x": [0, 0, 1]}), NOISY.y, NOISY.p)
    model = make_pipeline(make_column_transformer(("passthrough", ["x"])), Ridge())
    assert sw.exact_curve(model, points, sizes=[2]).risk == pytest.approx(
        sw.exact_curve(Ridge(), NOISY, sizes=[2]).risk
    )


def test_linear_regression_is_fitted_where_its_rank_cutoff_matters():
    points = sw.Discrete([[1, 0], [0, 1e-9]], [1, 1], [0.5, 0.5])
    assert not sw.exact_curve(LinearRegression(fit_intercept=False), points, sizes=[2]).setup["proved"]


@pytest.mark.parametrize(
    ("estimator", "points", "loss"),
    [
        (sw.LeastAbsolute(), two_points(0.1), "absolute"),
        (through_origin(1), NOISY, "squared"),
        (DummyClassifier(), LABELS, "brier"),
    ],
)
def test_a_sampled_curve_agrees_with_the_exact_one(estimator, points, loss):
    exact = sw.exact_curve(estimator, points, sizes=[11, 12], loss=loss)
    sampled = sw.learning_curve(estimator, points, sizes=[11, 12], loss=loss, repeats=200)
    assert (np.abs(sampled.risk - exact.risk) <= sampled.high - sampled.low).all()
    assert sampled.variance == pytest.approx(exact.variance, rel=0.35)
    assert sampled.noise == pytest.approx(exact.noise)


def test_a_mean_that_cancels_is_not_taken_for_a_matter_of_row_order():
    points = sw.Discrete([1, 2, 3], [0.1, 0.2, -0.3], ["1/3"] * 3)
    curves = [sw.exact_curve(DummyRegressor(), points, sizes=sizes) for sizes in ([3], [6], range(1, 10))]
    assert not any(curve.setup["order_matters"] for curve in curves)


def test_a_function_may_predict_a_class_that_it_has_not_seen():
    always_no = sw.FunctionModel(lambda X, y, new: ["no"] * len(new), random_state=0)
    curve = sw.exact_curve(always_no, sw.Discrete([0, 1], ["no", "yes"], [0.3, 0.7]), sizes=[1, 2])
    assert curve.risk == pytest.approx([0.7, 0.7])
